package daemon_test

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A layout is how a client writes a reply. In its templates {typed} is the person's words, {subject}
// that of the request, {quote} the request as it stands and {marked} the request behind "> ".
type layout struct {
	client, text, html string
	// charset is that of both parts, if not UTF-8.
	charset string
}

const (
	wroteLine  = "On Thu, Mar 4, 2027 at 2:00 PM, mayi <bridge@example.com> wrote:"
	wroteHTML  = "On Thu, Mar 4, 2027 at 2:00 PM, mayi &lt;bridge@example.com&gt; wrote:"
	headerText = "From: mayi <bridge@example.com>\nSent: Thursday, March 4, 2027 2:00 PM\nTo: Alice <alice@example.com>\nSubject: {subject}\n\n"
	headerHTML = "<b>From:</b> mayi &lt;bridge@example.com&gt;<br><b>Sent:</b> Thursday, March 4, 2027 2:00 PM<br><b>To:</b> Alice<br><b>Subject:</b> {subject}"
	headerZH   = "<div><b>发件人:</b>&nbsp;mayi&lt;bridge@example.com&gt;;</div><div><b>发送时间:</b>&nbsp;2027年3月4日(星期四) 下午2:00</div><div><b>主题:</b>&nbsp;{subject}</div>"
)

func layouts() []layout {
	return []layout{
		{client: "Gmail",
			text: "{typed}\n\nOn Thu, Mar 4, 2027 at 2:00\u202fPM mayi <\nbridge@example.com> wrote:\n\n{marked}\n\n-- \nYes Bank\n",
			html: `<div dir="ltr">{typed}</div><br><div class="gmail_quote"><div class="gmail_attr">` + wroteHTML + `<br></div><blockquote class="gmail_quote">{quote}</blockquote></div>` +
				`<span class="gmail_signature_prefix">-- </span><br><div class="gmail_signature">Yes Bank</div>`},
		{client: "Outlook desktop",
			text: "{typed}\n\n \n\n-----Original Message-----\n" + headerText + "{quote}",
			html: `<div class=WordSection1><p class=MsoNormal>{typed}<o:p></o:p></p><p class=MsoNormal>&nbsp;</p>` +
				`<div style='border:none;border-top:solid #E1E1E1 1.0pt'><p class=MsoNormal>` + headerHTML + `</p></div>{quote}</div>`},
		{client: "Outlook web",
			text: "{typed}\n________________________________\n" + headerText + "{quote}",
			html: `<div class="elementToProof">{typed}</div><div id="appendonsend"></div><hr><div id="divRplyFwdMsg">` + headerHTML + `</div><div>{quote}</div>`},
		{client: "Outlook mobile",
			text: "{typed}\n\nGet Outlook for iOS<https://aka.ms/o0ukef>\n________________________________\n" + headerText + "{quote}",
			html: `<div>{typed}</div><div id="ms-outlook-mobile-signature">Get <a href="https://aka.ms/o0ukef">Outlook for iOS</a></div>` +
				`<div id="mail-editor-reference-message-container"><hr>` + headerHTML + `{quote}</div>`},
		{client: "Apple Mail",
			text: "{typed}\n> " + wroteLine + "\n> \n{marked}",
			html: `{typed}<br><div><blockquote type="cite"><div>` + wroteHTML + `</div><br>{quote}</blockquote></div>`},
		{client: "iPhone",
			text: "{typed}\n发自我的iPhone\n\n在 2027年3月4日，14:00，mayi <bridge@example.com> 写道：\n\n\ufeff\n{quote}",
			html: `{typed}<br><div>发自我的iPhone</div><div><br><blockquote type="cite">在 2027年3月4日，14:00，mayi 写道：<br></blockquote></div><blockquote type="cite">&#xfeff;{quote}</blockquote>`},
		{client: "Thunderbird, below the quote",
			text: "On 3/4/27 14:00, mayi wrote:\n{marked}\n\n{typed}\n",
			html: `<div class="moz-cite-prefix">On 3/4/27 14:00, mayi wrote:<br></div><blockquote type="cite">{quote}</blockquote><p>{typed}</p><pre class="moz-signature">-- ` + "\nAlways</pre>"},
		{client: "Yahoo",
			text: " {typed}\n    " + wroteLine + "  \n \n {quote}",
			html: `<div>{typed}</div><div class="ydp1f0ayahoo_quoted"><div>` + wroteLine + `</div><div>{quote}</div></div>`},
		{client: "Proton",
			text: "{typed}\n\nSent with Proton Mail secure email.\n\n‐‐‐‐‐‐‐ Original Message ‐‐‐‐‐‐‐\n" + wroteLine + "\n\n{marked}",
			html: `<div>{typed}</div><div class="protonmail_signature_block">Sent with <a href="https://proton.me/">Proton Mail</a> secure email.</div>` +
				`<div class="protonmail_quote">` + wroteHTML + `<blockquote class="protonmail_quote" type="cite">{quote}</blockquote></div>`},
		{client: "Samsung",
			text: "{typed}Sent from my Galaxy\n-------- Original message --------From: mayi <bridge@example.com> Date: 3/4/27  14:00  (GMT+00:00) To: alice@example.com Subject: {subject} {quote}",
			html: `<div>{typed}</div><div id="composer_signature"><div>Sent from my Galaxy</div></div><div><br></div><div>-------- Original message --------</div><div>From: mayi</div><div>Subject: {subject}</div>{quote}`},
		{client: "QQ Mail", charset: "gb18030",
			text: "{typed}\n\n\n\n\n------------------&nbsp;原始邮件&nbsp;------------------\n发件人:  \"mayi\"  <bridge@example.com&gt;;\n发送时间:&nbsp;2027年3月4日(星期四) 下午2:00\n主题:&nbsp;{subject}\n\n\n\n{quote}",
			html: `<div>{typed}</div><div><br></div><div>------------------&nbsp;原始邮件&nbsp;------------------</div><div>` + headerZH + `</div><div><br></div>{quote}`},
		{client: "Foxmail", charset: "gb18030",
			text: "\n{typed}\n\n\n\nalice@example.com\n \n发件人： mayi\n发送时间： 2027-03-04 14:00\n收件人： alice\n主题： {subject}\n{quote}",
			html: `<div><span></span>{typed}</div><div><br></div><hr align="left"><div><span>alice@example.com</span></div><blockquote style="margin-Top:0px">` + headerZH + `<div class="FoxDiv2027">{quote}</div></blockquote>`},
		{client: "NetEase", charset: "gb18030",
			text: "{typed}\n\n\n\n\n在 2027-03-04 14:00:00，\"mayi\" <bridge@example.com> 写道：\n\n{quote}",
			html: `<div>{typed}</div><div id="divNeteaseMailCard"></div><p>在 2027-03-04 14:00:00，"mayi" &lt;bridge@example.com&gt; 写道：</p><blockquote id="isReplyContent">{quote}</blockquote>`},
		{client: "NetEase Mail Master",
			text: "{typed}\n\n---- 回复的原邮件 ----\n| 发件人 | mayi<bridge@example.com> |\n| 日期 | 2027年03月04日 14:00 |\n| 主题 | {subject} |\n{quote}",
			html: `<div>{typed}</div><div class="ntes-mailmaster-quote"><div>---- 回复的原邮件 ----</div><table><tr><td>主题</td><td>{subject}</td></tr></table>{quote}</div>`},
		{client: "Aliyun",
			text: "{typed}\n------------------------------------------------------------------\n发件人：mayi <bridge@example.com>\n发送时间：2027年3月4日(星期四) 14:00\n抄　送：\n主　题：{subject}\n{quote}",
			html: `<div class="__aliyun_email_body_block"><div>{typed}</div><blockquote><div>------------------------------------------------------------------</div>` + headerZH + `{quote}</blockquote></div>`},
		{client: "Feishu",
			text: "{typed}\n> From: \"mayi\"<bridge@example.com>\n> Date:  Thu, Mar 4, 2027, 14:00\n> Subject:  {subject}\n{marked}",
			html: `<div><div><span><span>{typed}</span></span></div></div><div class="history-quote-wrapper" id="lark-mail-quote-17">` + headerHTML + `{quote}</div>`},
		{client: "behind a gateway",
			text: "CAUTION: This email originated from outside of the organization. Do not click links\nunless you know the sender.\n\n{typed}\n\n" + wroteLine + "\n{marked}",
			html: `<table><tr><td>CAUTION: This email originated from outside of the organization.</td></tr></table><div>{typed}</div><blockquote>{quote}</blockquote>`},
	}
}

// rewrap breaks lines longer than width at a space or, failing that, anywhere.
func rewrap(text string, width int) string {
	var out []string
	for line := range strings.SplitSeq(text, "\n") {
		rest := []rune(line)
		for len(rest) > width {
			end := width
			for end > 2 && rest[end] != ' ' {
				end--
			}
			if end == 2 {
				end = width
				if rest[end] == '>' { // a link's closing bracket alone would read as a quote mark
					end--
				}
			}
			out, rest = append(out, string(rest[:end])), []rune(strings.TrimLeft(string(rest[end:]), " "))
		}
		out = append(out, string(rest))
	}
	return strings.Join(out, "\n")
}

func behindMarks(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n> ")
}

// htmlAsText is the text that a client makes of the HTML that it quotes, with marks for bold and each link's address.
func htmlAsText(markup string) string {
	var out strings.Builder
	address := ""
	for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
			out.WriteString(token.Data)
		case token.Data == "br":
			out.WriteString("\n")
		case token.Data == "b":
			out.WriteString("*")
		case token.Data == "a" && token.Type == html.EndTagToken:
			out.WriteString(" <" + address + ">")
		case token.Data == "a":
			address = token.Attr[slices.IndexFunc(token.Attr, func(a html.Attribute) bool { return a.Key == "href" })].Val
		}
	}
	return strings.TrimSpace(out.String())
}
