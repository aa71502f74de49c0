package mailer_test

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/mayi/mayi/mailer"
)

const (
	code      = "mayi-k3v7q2xw5nfa6tzr4hdm"
	replyHead = "From: Alice Wu <alice@example.com>\nSubject: Re: [shop] Push [" + code + "]\n"
	request   = "Agent laptop asks for your approval\n\n│ Push\n\nReply “deny” to refuse.\n\nKeep this code: " + code + "\n"
	onWrote   = "On Thu, 4 Mar 2027 at 14:00, mayi <bridge@example.com> wrote:\n"
	marked    = onWrote + "> Agent laptop asks for your approval\n>\n> │ Push\n>\n> Keep this code: " + code + "\n"
	unmarked  = "From: mayi <bridge@example.com>\nSent: Thursday, March 4, 2027 2:00 PM\nTo: Alice Wu\nSubject: [shop] Push\n\n" + request
	htmlQuote = `<div class="gmail_attr">On Thu, mayi wrote:</div><blockquote>Agent laptop asks for your approval<br>│ Push</blockquote>`
)

func textPart(body string) string { return "Content-Type: text/plain; charset=utf-8\n\n" + body }
func htmlPart(body string) string { return "Content-Type: text/html; charset=utf-8\n\n" + body }

func multipart(kind string, parts ...string) string {
	boundary := "=_" + strings.Fields(kind + " ")[0][:3]
	return "Content-Type: multipart/" + kind + "; boundary=\"" + boundary + "\"\n\n--" + boundary + "\n" + strings.Join(parts, "\n--"+boundary+"\n") + "\n--" + boundary + "--\n"
}

func both(text, html string) string { return multipart("alternative", textPart(text), htmlPart(html)) }

func base64Part(contentType, data string) string {
	return "Content-Type: " + contentType + "\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(data)) + "\n"
}

func read(t *testing.T, raw string, banners ...*regexp.Regexp) mailer.Received {
	t.Helper()
	got, err := mailer.Read([]byte(raw), banners)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func doubtOf(got mailer.Received) string { return got.Doubts.OfYes.Code + got.Doubts.OfYes.Text }

// A bodyCase is a body under replyHead. Doubt is a word of the doubt that it must raise, if any.
type bodyCase struct{ name, body, typed, doubt string }

func checkBodies(t *testing.T, cases []bodyCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, raw := range []string{replyHead + c.body, strings.ReplaceAll(replyHead+c.body, "\n", "\r\n"), strings.ReplaceAll(replyHead+c.body, "\n", "\r")} {
				got := read(t, raw)
				if got.Class != mailer.ClassReply || got.Typed != c.typed || (doubtOf(got) == "") != (c.doubt == "") || !strings.Contains(doubtOf(got), c.doubt) {
					t.Fatalf("got a %s, typed %q, doubt %q (%s); want typed %q, doubt %q", got.Class, got.Typed, doubtOf(got), got.Layout, c.typed, c.doubt)
				}
			}
		})
	}
}

func TestReadLeavesOutAttributions(t *testing.T) {
	for _, intro := range []string{
		"On Thu, Mar 4, 2027 at 2:00 PM mayi <\nbridge@example.com> wrote:",
		"On Mar 4, 2027,\nat 14:00,\nmayi <bridge@example.com> wrote:",
		"On 04/03/27 14:00, mayi wrote:",
		"In a message dated 3/4/2027 2:00:00 P.M. Eastern Time,\nbridge@example.com writes:",
		"On Thursday, March 4, 2027, mayi <no-reply@example.com>\nwrote:",
		"mayi <bridge@example.com> writes:",
		"* mayi <bridge@example.com> [2027-03-04 14:00]:",
		"Am 04.03.2027 um 14:00 schrieb mayi <bridge@example.com>:",
		"mayi <bridge@example.com> schrieb am Do., 4. März 2027,\n14:00:",
		"Le jeu. 4 mars 2027 à 14:00, mayi <bridge@example.com> a\nécrit :",
		"El jue, 4 mar 2027 a las 14:00, mayi (<bridge@example.com>)\nescribió:",
		"Il giorno gio 4 mar 2027 alle ore 14:00 mayi <\nbridge@example.com> ha scritto:",
		"Em qui., 4 de mar. de 2027 às 14:00, mayi <bridge@example.com>\nescreveu:",
		"Op 4 mrt. 2027 om 14:00 heeft mayi <bridge@example.com> het volgende\ngeschreven:",
		"tors 4 mars 2027 kl. 14:00 skrev mayi <\nbridge@example.com>:",
		"чт, 4 мар. 2027 г. в 14:00, mayi <\nbridge@example.com>:",
		"2027年3月4日(木) 14:00 mayi <bridge@example.com>:",
		"2027년 3월 4일 (목) 오후 2:00, mayi <bridge@example.com>님이 작성:",
		"mayi <bridge@example.com> 于2027年3月4日周四 14:00写道：",
		"在 2027-03-04 14:00:00，\"mayi\" <bridge@example.com> 写道：",
		"Ar Iau, 4 Maw 2027 am 14:00 Ysgrifennodd mayi <bridge@example.com>:",
		"---- On Thu, 04 Mar 2027 14:00:00 +0000 mayi <bridge@example.com> wrote ---",
		"‐‐‐‐‐‐‐ Original Message ‐‐‐‐‐‐‐\nOn Thursday, March 4, 2027 2:00 PM, mayi <bridge@example.com> wrote:",
		">>> mayi <bridge@example.com> 3/4/2027 2:00 PM >>>",
		"\u202bבתאריך 4 במרץ 2027 ב-14:00 מאת \u202amayi\u202c <\u202abridge@example.com\u202c>:\u202c",
		"mayi <bridge@example.com>, 4 Mar 2027 Per, 14:00 tarihinde şunu\nyazdı:",
		"Vào Th 5, 4 thg 3, 2027 vào lúc 14:00 mayi <bridge@example.com> đã\nviết:",
		"mayi <bridge@example.com>\n03/04/2027 02:00 PM",
		"Feladó: mayi <bridge@example.com>\nElküldve: 2027.03.04 14:00\nCímzett: Alice\nTárgy: Push",
		"-----Alkuperäinen viesti-----",
		"----- Neges wreiddiol -----\nOddi wrth: mayi <bridge@example.com>\nAnfonwyd: 4 Mawrth 2027 14:00\nAt: Alice",
		"________________________________\nDe : mayi <bridge@example.com>\nEnvoyé : jeudi 4 mars 2027 14:00\nÀ : Alice",
		"*From:* mayi\n*Sent:* 2027-03-04\n*To:* Alice",
		"From: No Reply <bridge@example.com>\n\nSent: 4 March 2027\n\nTo: Alice",
		"Date: Thu, 4 Mar 2027 14:00:00 +0000\nSubject: Push\nFrom: bridge@example.com\nTo: alice@example.com",
		"差出人: mayi <bridge@example.com>\n送信日時: 2027年3月4日 14:00",
	} {
		var cases []bodyCase
		for _, typed := range []string{"", "yes", "yes\nOn Monday 8 March only", "yes\n2027-03-05 10:00 at the earliest"} {
			for _, rest := range []string{"\n\n" + intro + "\n\n" + request, "\n" + intro + "\n> Push\n"} {
				cases = append(cases, bodyCase{intro, textPart(typed + rest), typed, ""})
			}
		}
		checkBodies(t, cases)
	}
}

func signatureCases() []bodyCase {
	return []bodyCase{
		{"iPhone", textPart("同意\n发自我的iPhone\n\n" + marked), "同意", ""},
		{"run on in Chinese", textPart("同意发自我的小米手机\n" + marked), "同意", ""},
		{"run on by Samsung", textPart("yesSent from my Galaxy\n-------- Original message --------From: mayi Date: 3/4/27 Subject: Push yes"), "yes", ""},
		{"all on one line", textPart("yes Sent from Yahoo Mail on Android On Thu, Mar 4, 2027 at 2:00 PM, mayi<bridge@example.com> wrote: yes Push"), "yes", ""},
		{"Outlook for iOS", textPart("yes\nGet Outlook for iOS<https://aka.ms/o0ukef?x>\n______\n" + unmarked), "yes", ""},
		{"with an apology", textPart("yes\nSent from my phone, please excuse typos"), "yes", ""},
		{"Foxmail", textPart("\n同意\nalice@foxmail.com\n \n发件人： mayi\n发送时间： 2027-03-04 14:00\n" + request), "同意", ""},
		{"NetEase's card", textPart("同意\n| |\n吴丽\n|\n|\nalice@163.com\n|\n---- 回复的原邮件 ----\n" + request), "同意", ""},
		{"standard", textPart("yes\n-- \nAlice\nDon't panic\n\nIf this is not for you, delete it.\n\n" + marked), "yes", ""},
		{"without the space", textPart("yes\n--\nAlice Wu\nPlatform team\n"), "yes", ""},
		{"under the quote", textPart("yes\n\n" + marked + "\n-- \nAlice\n"), "yes", ""},
		{"a footer's wrapped tail", textPart("yes\n\n" + onWrote + "Push\n\nThis message is confidential. It is meant for the use of the addressee\nonly."), "yes", ""},
		{"PGP's armour", textPart("-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nyes\n-----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----"), "yes", ""},
		{"the sender's name", textPart("always\nAlice Wu\n\n" + marked), "always", ""},
		{"in markup", htmlPart(`<div>yes</div><div class="gmail_signature">Alice<br>Why not?</div>` + htmlQuote), "yes", ""},
		{"known only from the HTML", both("yes\nWhy not Acme?\n\n"+marked, `yes<div id="Signature">Why not Acme?</div>`+htmlQuote), "yes", ""},

		{"alone", textPart("\n-- \nAlways here to help\n\n" + marked), "", ""},
		{"alone under a rule", textPart("\n------------------\nYes\n\n" + unmarked), "", ""},
		{"alone in markup", both("Yes\n\n"+marked, `<div id="x_Signature">Yes</div>`+htmlQuote), "", ""},
		{"alone as an address", textPart("\n\n\nyes@foxmail.com\n \n发件人： mayi\n发送时间： 2027-03-04 14:00\n" + request), "", ""},
		{"alone and unmarked", textPart("\n\nYes Bank\n\n" + unmarked), "Yes Bank", "signature"},
		{"a motto alone", htmlPart("<div><br></div><div><br></div><div>Yes we can!</div>" + htmlQuote), "Yes we can!", "signature"},
		{"alone under a device's", textPart("Sent from my iPhone\nYes\n\n" + marked), "Yes", "signature"},
		{"a footer alone", textPart(marked + "\nYes Bank Ltd\nMumbai\n"), "Yes Bank Ltd\nMumbai", "signature"},
		{"a legal footer alone", textPart(marked + "\n同意接收本邮件即表示接受保密条款"), "同意接收本邮件即表示接受保密条款", "signature"},
		{"an answer under empty lines", textPart("\n\nyes please\n\n" + marked), "yes please", ""},
	}
}

func qualifierCases() []bodyCase {
	return []bodyCase{
		{"under dashes", textPart("yes\n--\nbut wait"), "yes\n--\nbut wait", ""},
		{"under a rule", textPart("yes\n\n---\nUse staging instead"), "yes\n\n---\nUse staging instead", ""},
		{"a field under a rule", textPart("Use this:\n---\nName: Foo\nport: 1"), "Use this:\n---\nName: Foo\nport: 1", ""},
		{"a word that is also a label", textPart("Public\n\n" + marked), "Public", ""},
		{"such a word under a label", textPart("Internal\n\nexternal\n\nSent from my iPhone\n\n" + marked), "external", ""},
		{"an answer under a label", textPart("Internal\n\nyes\n\n" + marked), "yes", ""},
		{"under a rule in Chinese", textPart("同意\n--\n先备份"), "同意\n--\n先备份", ""},
		{"under a device's line", textPart("yes\nSent from my iPhone\nonly on staging"), "yes\nonly on staging", ""},
		{"behind a device's line", textPart("yes\nSent from my iPhone, use staging"), "yes\nSent from my iPhone, use staging", ""},
		{"like a device's line", textPart("yes\nSent with the wrong flag"), "yes\nSent with the wrong flag", ""},
		{"like a header", textPart("yes\n\nFrom: my side, no\n\n" + unmarked), "yes\n\nFrom: my side, no", ""},
		{"like two fields", textPart("yes\nFrom: my side, no\nTo: be clear, wait"), "yes\nFrom: my side, no\nTo: be clear, wait", ""},
		{"a field above the header", textPart("yes\nTo: bob@example.com\n" + unmarked), "yes\nTo: bob@example.com", ""},
		{"a note above the header", textPart("yes\nAsk: bob@example.com\n" + unmarked), "yes\nAsk: bob@example.com", ""},
		{"like an attribution", textPart("yes\nbut on 3 March 2027 you wrote:\n> Push"), "yes\nbut on 3 March 2027 you wrote:", ""},
		{"a sentence above the quote", textPart("yes\nask bob@example.com:\n> Push"), "yes\nask bob@example.com:", ""},
		{"citing somebody", textPart("yes\n\nOn 3 March 2027 Bob wrote:\nuse staging\n\n" + marked), "yes\n\nOn 3 March 2027 Bob wrote:\nuse staging", ""},
		{"like a rule", textPart("yes\n--- not yet ---\n" + unmarked), "yes\n--- not yet ---", ""},
		{"under a marked quote", textPart("yes\n\n" + marked + "\nNo, wait."), "yes\n\nNo, wait.", ""},
		{"under an unmarked quote", textPart("yes\n\n" + unmarked + "\nOn second thought, no."), "yes\n\nOn second thought, no.", ""},
		{"a remark under an unmarked quote", textPart("yes\n\n" + unmarked + "\nTell Bob."), "yes\n\nTell Bob.", ""},
		{"between quotes", textPart("yes\n\n> one\n\nskip this\n\n> two"), "yes\n\nskip this", ""},
		{"between blockquotes", htmlPart("<blockquote>one</blockquote>yes<blockquote>two</blockquote>"), "yes", "between"},
		{"indented", htmlPart(`yes<blockquote style="margin:0 0 0 40px;border:none">on staging</blockquote>`), "yes\non staging", ""},
		{"after a photo", multipart("mixed", textPart("yes\n"), base64Part("image/png", "PNG"), textPart("but not this")), "yes\n\nbut not this", ""},

		{"an answer under the quote", textPart(marked + "yes"), "yes", ""},
		{"an answer under an unmarked quote", textPart(unmarked + "\nyes"), "yes", "may_be_quote"},
		{"a wrapped quote", textPart("> " + strings.Repeat("word ", 14) + "say\nyes"), "yes", "may_be_quote"},
		{"a quote without any intro", textPart("│ say\nyes"), "yes", "may_be_quote"},
		{"above a forward", textPart("yes\n\n---------- Forwarded message ---------\n" + unmarked), "yes", "forwarded"},
	}
}

func markupCases() []bodyCase {
	return []bodyCase{
		{"entities and spaces", htmlPart("<p>\n yes,&nbsp;<b>go</b>\n ahead &amp; tell</p><p>Bob</p>"), "yes, go ahead & tell\n\nBob", ""},
		{"a title", htmlPart("<title>yes</title><script>yes</script><!-- yes -->no"), "no", ""},
		{"Word's settings", htmlPart("<head><xml><o:PixelsPerInch>96</o:PixelsPerInch></xml><body>yes"), "yes", ""},
		{"a hidden block", htmlPart(`<div style="DISPLAY: none !important">yes</div><div>no</div>`), "no", ""},
		{"a hidden preview", htmlPart(`<div hidden>Preview</div><div>yes</div>`), "yes", ""},
		{"hidden words", htmlPart(`yes<span style="visibility:hidden"> not</span>`), "yes", "hidden"},
		{"hidden by a class", htmlPart(`<style>div.a, b {display:none}</style><div class="a">yes</div>`), "yes", "hidden"},
		{"without size", htmlPart(`<span style="font-size:0">yes</span>`), "yes", "hidden"},
		{"white", htmlPart(`<font color="#FFF">yes</font>`), "yes", "hidden"},
		{"white on black", htmlPart(`<div style="background:#000;color:white">yes</div>`), "yes", ""},
		{"clipped", htmlPart(`<div style="max-height:0;overflow:hidden">yes</div>`), "yes", "hidden"},
		{"struck", htmlPart(`<s>yes</s> no`), "no", "hidden"},
		{"struck by style", both("yes\n\n"+marked, `<div style="text-decoration:line-through">yes</div>`+htmlQuote), "yes", "hidden"},
		{"stray end tags", htmlPart(`<body><b>no<blockquote></b></p></body>yes</blockquote>`), "no", ""},
		{"unclosed tags", htmlPart("<p>" + strings.Repeat("<b>", 400) + "yes</p>" + strings.Repeat("<p></p>", 50_000)), "yes", ""},
		{"endless nesting", htmlPart("yes" + strings.Repeat("<b>", 600) + " not"), "yes", "nested"},
		{"a pasted photo", htmlPart(`yes<img src="data:image/png;base64,` + strings.Repeat("AAAA", 1<<21) + `">`), "yes", ""},

		{"versions agree", both("*yes*, see the docs<https://example.com/?a>\n\n"+marked, `<b>yes</b>, see <a href="x">the docs</a>`+htmlQuote), "yes, see the docs", ""},
		{"bold, above signatures that differ", both("*yes*\n\nAl\n[logo]", "<b>yes</b><br><br>Al"), "yes\n\nAl\n\nAl\n[logo]", ""},
		{"the text has a logo's link", both("yes\n\n<https://example.com/>", `yes<p><a href="https://example.com/"><img src="x"></a>`), "yes", ""},
		{"the text names a picture", both("yes\nAl\n[A logo]", `yes<br>Al<img alt="A logo">`), "yes\nAl\n[A logo]", ""},
		{"the HTML has another line", both("yes\nAl", "yes<br>on staging<br>Al"), "yes\nAl\non staging\nAl", ""},
		{"the HTML's refusal is part of a word", both("yes\n\nNoted", "<p>yes<p>No."), "yes\n\nNoted\n\nNo.", ""},
		{"an emoji as a picture", htmlPart(`yes <img alt="❌" src="x">`), "yes ❌", ""},
		{"hidden words in a signature", htmlPart(`yes<br><br>Al<span style="display:none">id 7</span>`), "yes\n\nAl", ""},
		{"the HTML says no", both("yes", "no"), "yes", "differ"},
		{"the text says no", both("no", "yes"), "no", "differ"},
		{"the HTML has a condition", both("yes", "yes if it is safe"), "yes", "differ"},
		{"the text has a condition", both("yes if it is safe", "yes"), "yes if it is safe", "differ"},
		{"the HTML asks", both("yes", "yes?"), "yes", "differ"},
		{"the HTML goes on", both("yes", "<p>yes</p><p>But wait.</p>"), "yes\n\nBut wait.", ""},
		{"the HTML hides it", both("yes", `<div hidden>yes</div>`), "yes", "differ"},
		{"the text is empty", both("", "yes"), "yes", ""},
		{"the text lost its breaks", both("yesThanks", "yes<br><br>Thanks"), "yes\n\nThanks", ""},
		{"the text doubled its breaks", both("yes\n\nafter lunch", `<p class=MsoNormal>yes</p><p class=MsoNormal>after lunch</p>`), "yes\nafter lunch", ""},
	}
}

func encodingCases() []bodyCase {
	in := func(label, charset, text string) string {
		encoding, _ := htmlindex.Get(charset)
		data, _ := encoding.NewEncoder().String(text)
		return base64Part("text/plain; charset="+label, data)
	}
	return []bodyCase{
		{"GBK", in("GBK", "gbk", "同意"), "同意", ""},
		{"GB18030 as gb2312", in("gb2312", "gb18030", "同意👍"), "同意👍", ""},
		{"a written U+FFFD", in("gb18030", "gb18030", "同意\n> \ufffd"), "同意", ""},
		{"Big5", in("big5", "big5", "一直同意"), "一直同意", ""},
		{"ISO-2022-JP", in(`"ISO-2022-JP"`, "iso-2022-jp", "同意します"), "同意します", ""},
		{"a malformed type", in("gbk;;format", "gbk", "同意"), "同意", ""},
		{"no label", "\n同意", "同意", ""},
		{"a byte-order mark", textPart("\ufeffyes"), "yes", ""},
		{"8-bit", "Content-Transfer-Encoding: 8-bit\n\nyes", "yes", ""},
		{"quoted-printable", "Content-Transfer-Encoding: Quoted-Printable\n\ny=\nes =E2=9C=93", "yes ✓", ""},
		{"flowed", "Content-Type: text/plain; format=flowed\n\n> a \n> b\nyes, \ngo\n-- \nAlice", "yes, go", ""},
		{"flowed without spaces", "Content-Type: text/plain; format=Flowed; DelSp=Yes\n\n一直 \n同意", "一直同意", ""},
		{"a header line without a colon", "X-Broken: a\nb\n\nyes", "yes", ""},
		{"signed", multipart("signed", textPart("yes"), base64Part("application/pkcs7-signature", "x")), "yes", ""},

		{"cut base64", "Content-Transfer-Encoding: base64\n\neWVzIG5vdA", "yes no", "damaged"},
		{"an unknown encoding", "Content-Transfer-Encoding: rot13\n\nyes", "yes", "damaged"},
		{"an unknown charset", "Content-Type: text/plain; charset=utf-7\n\nyes +Tg0-", "yes +Tg0-", "charset"},
		{"bytes outside the charset", textPart("yes \xb2\xbb"), "yes \ufffd", "charset"},
		{"half a character", base64Part("text/plain; charset=gbk", "yes \xb2"), "yes \ufffd", "charset"},
		{"no last boundary", strings.TrimSuffix(multipart("mixed", textPart("yes")), "--=_mix--\n"), "yes", "damaged"},
		{"an attachment", multipart("mixed", textPart(""), "Content-Disposition: attachment\n\nyes"), "", ""},
		{"a named part", multipart("mixed", "Content-Type: text/plain; name=a.txt\n\nyes"), "", "no_text"},
		{"too much text", textPart("yes\n\n> " + strings.Repeat("x", 4<<20) + "\nno"), "yes", "MiB"},
		{"too many lines", textPart("yes" + strings.Repeat("\n", 50_001) + "no"), "yes", "lines"},
	}
}

func TestReadCutsSignatures(t *testing.T)             { checkBodies(t, signatureCases()) }
func TestReadKeepsWhatQualifiesAnAnswer(t *testing.T) { checkBodies(t, qualifierCases()) }
func TestReadSeesHTMLAsAPersonDoes(t *testing.T)      { checkBodies(t, markupCases()) }
func TestReadDecodes(t *testing.T)                    { checkBodies(t, encodingCases()) }

func TestWordsInASignatureAreHandedOn(t *testing.T) {
	for body, want := range map[string]string{
		textPart("yes\n-- \nif the tests pass"):                                      "if the tests pass",
		textPart("yes\n\n-- \nAlice\n\nActually, no."):                               "Actually, no.",
		htmlPart(`yes<div class="gmail_signature">but not today<br><br>Alice</div>`): "but not today",
		both("Yes\nAfter lunch.", `Yes<div id="Signature">After lunch.</div>`):       "After lunch.",
	} {
		if got := read(t, replyHead+body); !strings.Contains(got.Signature, want) {
			t.Errorf("%q: signature %q", body, got.Signature)
		}
	}
}

func TestReadSkipsBanners(t *testing.T) {
	for _, banner := range []string{
		"CAUTION: This email originated from outside of the organisation. Do not click\nlinks or open attachments unless you recognise the sender and know the content\nis safe.",
		"[You don't often get email from alice@example.com. Learn why this is important at\nhttps://aka.ms/LearnAboutSenderIdentification ]",
		"Warning: This message has had one or more attachments removed\nWarning: Please read the \"Site-Attachment-Warning.txt\" attachment(s) for more information.",
		"**********\nEXTERNAL EMAIL\nAlways verify the sender.\n**********",
		"This is an external email.\nAllow sender | Block sender",
		"Classification: Internal",
		"[Acme Official Use Only - General]",
		"EXTERNAL: Use caution with attachments and links.",
		"ACHTUNG: Diese E-Mail stammt von einem externen Absender.",
		"警告：此邮件来自公司外部，请勿点击可疑链接。",
	} {
		for _, typed := range []string{"", "yes", "no\n\nyes"} {
			checkBodies(t, []bodyCase{
				{banner, textPart(banner + "\n\n\n" + typed + "\n\n" + marked), typed, ""},
				{banner, textPart(banner + "\n" + typed + "\n\n" + marked), typed, ""},
				{banner, htmlPart("<table><tr><td>" + strings.ReplaceAll(banner, "\n", "<br>") + "</table>" + strings.ReplaceAll(typed, "\n", "<br>") + htmlQuote), typed, ""},
			})
		}
	}
	const warning = "Warning: external users would be cut off\n\nyes"
	checkBodies(t, []bodyCase{{"a typed warning", textPart(warning), warning, ""}})
	if got := read(t, replyHead+textPart("Yes Corp scanned this\nno\n\nYes Corp footer"), regexp.MustCompile(`^Yes Corp`)); got.Typed != "no" {
		t.Errorf("under a site's own banner: typed %q", got.Typed)
	}
}

func TestReadHeaders(t *testing.T) {
	got := read(t, "\ufeffFrom alice@example.com Thu Mar  4 14:00:00 2027\n"+
		"From: =?x-unknown?B?zuI=?= <Alice@Example.COM>\nFrom : Wu, Bob <bob@example.com>, eve@example.com\n"+
		"Subject: =?gb2312?B?u9i4tA==?=: [mayi-\n =?utf-8?q?a=0D=0Ab?=]\nMessage-ID: <r@example.com>\n"+
		"In-Reply-To: bare@example.com\nReferences: <one@example.com>,<two@\n example.com>, <one@example.com>\n\nyes")
	if want := []string{"alice@example.com", "bob@example.com", "eve@example.com"}; !slices.Equal(slices.Sorted(slices.Values(got.From)), want) {
		t.Errorf("from %q", got.From)
	}
	if want := []string{"bare@example.com", "one@example.com", "two@example.com"}; !slices.Equal(got.Refers, want) {
		t.Errorf("refers to %q", got.Refers)
	}
	if got.Subject != "回复: [mayi- a b]" || got.MessageID != "r@example.com" {
		t.Errorf("subject %q, id %q", got.Subject, got.MessageID)
	}
}

func TestSearchableHoldsTheCodeWhereverItSurvives(t *testing.T) {
	const person, daemon = "From: alice@example.com\n", "From: MAILER-DAEMON@example.com\n"
	encoded := base64.StdEncoding.EncodeToString([]byte(request))
	for name, raw := range map[string]string{
		"subject":            person + "Subject: =?utf-8?q?" + code[:9] + "?=\n =?utf-8?q?" + code[9:] + "?=\n\nyes",
		"references":         person + "References: <a@b>,<" + code + "@example.com>\n\nyes",
		"quote":              person + base64Part("text/plain", marked),
		"split HTML":         person + both("yes", "yes<blockquote>"+code[:9]+"<wbr>"+code[9:]),
		"returned message":   daemon + multipart("mixed", textPart("Failed"), "Content-Type: message/rfc822\n\n"+base64Part("text/plain", request)),
		"moved id":           daemon + multipart("mixed", textPart("Failed"), "Content-Type: message/rfc822\n\nX-OQ-MSGID: <"+code+"@example.com>\n\n"),
		"returned headers":   daemon + multipart("mixed", textPart("Failed"), "Content-Type: text/rfc822-headers\n\nSubject: =?utf-8?b?"+encoded+"?=\n"),
		"pasted base64":      daemon + "\nFailed\n\nContent-Transfer-Encoding: base64\n\n" + encoded[:76] + "\n" + encoded[76:] + "\n",
		"pasted soft breaks": daemon + "\nFailed\n\n" + code[:9] + "=\n" + code[9:],
	} {
		if got := read(t, raw); !strings.Contains(got.Searchable, code) {
			t.Errorf("%s: %q", name, got.Searchable)
		}
	}
}

func TestReadRefusesPastItsLimits(t *testing.T) {
	for cause, raw := range map[string]string{
		"larger than 32 MiB":     replyHead + "\n" + strings.Repeat("x", mailer.MaxMessageSize),
		"more than 20 deep":      replyHead + strings.Repeat("Content-Type: message/rfc822\n\n", 5000),
		"more than 1000 parts":   replyHead + multipart("mixed", make([]string, 1000)...),
		"headers are larger":     replyHead + multipart("mixed", strings.Repeat("X: y\n", 1<<18)),
		"does not begin with he": "yes: go ahead\n",
		"not a mail message":     "",
	} {
		if _, err := mailer.Read([]byte(raw), nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	photo := base64Part("image/jpeg", strings.Repeat("x", 23<<20))
	if got := read(t, replyHead+multipart("mixed", textPart("yes"), photo)); got.Typed != "yes" || doubtOf(got) != "" {
		t.Errorf("with a photo: typed %q, doubt %q", got.Typed, doubtOf(got))
	}
}
