package mailer_test

import (
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/mayi/mayi/mailer"
)

const sentReport = mailer.OwnMark + "Agent laptop reports\n\n│ Done, with two questions:\n│ 1. Keep the old table?\n│ 2. Remove the legacy flag, which nothing has\n│ ↳ read since March?\n\n" +
	"Reply with what it should do next.\n\nKeep this code: " + code + "\n"

func answering(t *testing.T, body string) mailer.Received {
	t.Helper()
	got, err := mailer.Read([]byte(replyHead+"To: bridge@example.com\n"+body), nil, mailer.Message{Text: sentReport}.Lines()...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestFreeTextIsAllButTheLetterAndASignature(t *testing.T) {
	const header = "________________________________\nFrom: mayi <bridge@example.com>\nSent: Thursday, March 4, 2027 2:00 PM\nTo: Alice\nSubject: [shop] Push [" + code + "]\n\n"
	quote := "\n\n" + onWrote + "> " + strings.ReplaceAll(sentReport, "\n", "\n> ")
	page := `<div class="gmail_attr">On Thu, 4 Mar 2027 at 14:00, mayi wrote:</div><blockquote>` + strings.ReplaceAll(sentReport, "\n", "<br>") + "</blockquote>"
	cases := map[string]string{
		textPart("> 2. Remove the legacy flag?\n\nYes, do that."):                                      "> 2. Remove the legacy flag?\n\nYes, do that.",
		textPart(onWrote + "> │ 1. Keep the old table?\n\nYes, do that."):                              "> │ 1. Keep the old table?\nYes, do that.",
		textPart(onWrote + "> Keep the old\n\nYes, do that."):                                          "> │ Keep the old\nYes, do that.",
		textPart("Yes, do that.\n\n" + onWrote + "> │ 1. Keep the old table?\n"):                       "Yes, do that.\n\n> │ 1. Keep the old table?",
		textPart(quote + "\n\n---\nname: build\n---"):                                                  "---\nname: build\n---",
		textPart("Go on.\n\n" + header + "I deleted the quote, and typed here."):                       "Go on.\n\nI deleted the quote, and typed here.",
		textPart("Go on.\n-- \nAlice Wu\nWizard" + quote):                                              "Go on.",
		textPart("Go on.\n-- \nAlice Wu\ndo not push\n\nAnd tag it." + quote):                          "Go on.\n\ndo not push\n\nAnd tag it.",
		textPart("Run:\n-- \nDELETE FROM carts;" + quote):                                              "Run:\n-- \nDELETE FROM carts;",
		textPart("Delete the old buckets.\n-- \nKeep:\nprod-assets" + quote):                           "Delete the old buckets.\n-- \nKeep:\nprod-assets",
		textPart("Go on.\n-- \nRegards,\nAlice\nLeave the logs alone" + quote):                         "Go on.\n\nLeave the logs alone",
		textPart("CAUTION: This email originated from outside. Do not click links.\n\nGo on." + quote): "Go on.",
		htmlPart(`Go on.<div id="Signature">Alice Wu<br>And tag it.</div>` + page):                     "Go on.\n\nAnd tag it.",

		textPart("My answers are below.\n\n" + header + strings.NewReplacer("table?\n", "table?\nYes\n", "March?\n", "March?\nNo\n").Replace(sentReport)): "My answers are below.\n\n" +
			"> │ 1. Keep the old table?\nYes\n\n> │ 2. Remove the legacy flag, which nothing has read since March?\nNo",
		textPart("Go on.\n\n" + header + "CAUTION: This email originated from outside of the organisation.\n\n" + sentReport): "Go on.",

		htmlPart(`Follow <a href="https://docs.example.com/v2">this guide</a>` + page):                               "Follow this guide <https://docs.example.com/v2>",
		htmlPart(`See <a href="https://example.com/">example.com</a>` + page):                                        "See example.com",
		htmlPart(`<ol start="2"><li>Yes<ul><li><p>soon</p></li></ul></li><li>No</li></ol>` + page):                   "2. Yes\n\n  - soon\n\n3. No",
		htmlPart(`<table><tr><td>a b</td><td>c</td></tr></table>` + page):                                            "a b\tc",
		htmlPart("<div>Fix this:</div><blockquote>disk full</blockquote>then push" + page):                           "Fix this:\n> disk full\nthen push",
		both("Run the tests and then\nthe linter.\n[image: a.png]"+quote, "Run the tests and then the linter."+page): "Run the tests and then the linter.",
		both("Deploy.\nNot to production."+quote, "Deploy."+page):                                                    "Deploy.\nNot to production.",
	}
	for _, typed := range []string{
		"Delete the old buckets.\n\n---\nKeep:\nprod-assets", "Backend\n-------\nRename OrderService\nAdd an index on email", "---\nname: build\n---\nPut that at the top of the file.",
		"Warning: do not click any links in the fixtures.\n\nGo on.", "NOTE: this email came from an external customer\n\nAnswer it.", "mayi · is the wrong prefix\nChange it.",
		"Export the orders\nFrom: 2026-01-01\nTo: 2026-03-31\nas q1.csv", "> TypeError: total is undefined\n\nFix this error.", ".\n├── cmd\n│   └── main.go\n└── go.mod",
		strings.Repeat("line of a log\n", 14_000) + "do not push",
	} {
		cases[textPart(typed+quote)], cases[textPart(typed+"\n"+header+sentReport)] = typed, typed
	}
	for body, want := range cases {
		if got := answering(t, body); got.Text != want || got.Doubts.OfText.Code != "" || got.Class != mailer.ClassReply {
			t.Errorf("%.200q gives %.300q and %v, want %.300q", body, got.Text, got.Doubts, want)
		}
	}
}

func TestWhatAYesMightOverlookIsSetAside(t *testing.T) {
	page := `<div class="gmail_attr">On Thu, 4 Mar 2027 at 14:00, mayi wrote:</div><blockquote>` + strings.ReplaceAll(sentReport, "\n", "<br>") + "</blockquote>"
	for body, want := range map[string]string{
		htmlPart("yes" + page):                                                              "",
		htmlPart("yes<blockquote>step 1</blockquote>"):                                      "step 1",
		htmlPart("yes<blockquote>on staging</blockquote>" + page):                           "on staging",
		htmlPart("yes" + strings.Replace(page, "old table?", "old table? Please do.", 1)):   "│ 1. Keep the old table? Please do.",
		textPart("yes\nFrom: 2026-01-01\nTo: 2026-03-31\n\n" + onWrote + "\n" + sentReport): "From: 2026-01-01\nTo: 2026-03-31",
		textPart("yes\n\n" + onWrote + "Push\n\n等等，先别执行"):                                   "Push\n\n等等，先别执行",

		// The button's reply quotes nothing, and a person may cut the quote down or away.
		textPart("yes\n\n" + onWrote + "> <https://staging.example.com>"): "<https://staging.example.com>",
		textPart("yes\n> 10 rows"):                                        "10 rows",
		textPart("yes\n│ staging"):                                        "│ staging",
		textPart("yes\nFrom: 2026-01-01\nTo: 2026-03-31"):                 "From: 2026-01-01\nTo: 2026-03-31",
		textPart("yes\n\n" + onWrote + "Use staging"):                     "Use staging",
		textPart("yes\n\n" + onWrote + "> Keep the new"):                  "Keep the new",
		textPart("yes\n\n" + onWrote + "> Keep the old"):                  "",
		textPart("yes\n\n" + onWrote + "> Done, with\n>\n> two"):          "",
	} {
		if got := answering(t, body); got.Typed != "yes" || got.Aside != want {
			t.Errorf("%q: typed %q, aside %q", body, got.Typed, got.Aside)
		}
	}
	for _, quote := range []string{
		strings.Replace(page, "Keep the old table?", "<s>Keep the old table?</s>", 1),
		"<div>" + html.EscapeString(onWrote) + "</div><blockquote>Keep the <s>old table</s></blockquote>",
		"<blockquote>│ Done, with two questions:<br><s>│ 1. Keep the old table?</s></blockquote>",
	} {
		if got := answering(t, htmlPart("yes"+quote)); got.Doubts.OfYes.Code != "doubt.hidden" {
			t.Errorf("%q: words that are struck out of the quote give %v", quote, got.Doubts)
		}
	}
}

func TestAQuoteThatOnlyProgramsChangedAddsNothing(t *testing.T) {
	const address, header = "https://ci.example.com/7?a=1", "发件人： mayi\n发送时间： 2027-03-04 14:00\n收件人： alice\n主题： [shop] Push [" + code + "]\n"
	sent := mailer.Message{
		Text:        strings.Replace(sentReport, "│ Done", "│ ⚠ It runs outside.\n│ See "+address+" first\n│ <https://example.com/doc>\n│ Done", 1),
		Attachments: []mailer.Attachment{{Name: "report.md"}},
	}
	quoted := func(from, to string) string {
		return textPart("yes\n\n" + onWrote + "> " + strings.ReplaceAll(strings.Replace(sent.Text, from, to, 1), "\n", "\n> "))
	}
	safeLink := "https://nam12.safelinks.protection.outlook.com/?url=" + url.QueryEscape(address) + "&data=05%7C02&sdata=Zx%3D&reserved=0"
	for body, adds := range map[string]bool{
		quoted("⚠", "?"):          false,
		quoted(address, safeLink): false,
		quoted(address, "https://urldefense.com/v3/__"+address+"__;!!AbC1!x-9_8$"):                                                             false,
		quoted(address, address+" [ci.example.com]"):                                                                                           false,
		quoted("/doc>", "/doc <"+safeLink+">>"):                                                                                                false,
		quoted(code, code+"\n<report.md>"):                                                                                                     false,
		textPart("yes\n\n" + header + "CAUTION: This email originated from outside of the organisation.\n\n" + sent.Text):                      false,
		htmlPart("yes<blockquote><div>&nbsp;</div>" + strings.ReplaceAll(html.EscapeString(header+sent.Text), "\n", "<br>") + "</blockquote>"): false,

		quoted("⚠", "❌"):         true,
		quoted("Done", "❌ Done"): true,
		quoted(address, strings.Replace(safeLink, "ci.", "staging.", 1)): true,
		quoted(address, safeLink+"测试环境"):                                 true,
		quoted(address, address+" [staging.example.com]"):                true,
		quoted(code, code+"\n<staging.md>"):                              true,
		quoted(code, code+"\n<https://staging.example.com>"):             true,
	} {
		got, err := mailer.Read([]byte(replyHead+"To: bridge@example.com\n"+body), nil, sent.Lines()...)
		if err != nil || got.Typed != "yes" || (got.Text != "yes") != adds || (got.Aside != "") != adds {
			t.Errorf("%q: typed %q, aside %q, text %q (%v)", body, got.Typed, got.Aside, got.Text, err)
		}
	}
}

func TestWordsInTheIntroductionAreSetAside(t *testing.T) {
	const subject = "Subject: [shop] Push [" + code + "]"
	for _, intro := range []string{
		"On Mar 4, 2027, at 2:00\u202fPM, mayi <bridge@example.com> wrote:", "On Thu, Mar 04, 2027 at 02:00:00PM +0000, mayi wrote:", "On Thu Mar 4 14:00:00 UTC 2027, mayi wrote:",
		"On Thursday, March 4th, 2027 at 2:00 PM, Approvals Desk <bridge@example.com> wrote:", "On March 4, 2027 2:00:00 PM GMT+01:00, mayi <bridge@example.com> wrote:",
		"In a message dated 3/4/2027 2:00:00 P.M. Eastern Time,\nbridge@example.com writes:", "mayi <bridge@example.com> writes:", "* mayi <bridge@example.com> [2027-03-04 14:00]:",
		"---- On Thu, 04 Mar 2027 14:00:00 +0000 mayi <bridge@example.com> wrote ---", "Am Do., 4. März 2027 um 14:00 Uhr schrieb mayi <\nbridge@example.com>:",
		"mayi <bridge@example.com> schrieb am Do., 4. März 2027,\n14:00:", "Le jeu. 4 mars 2027 à 14:00, mayi <bridge@example.com> a\nécrit :",
		"El jue, 4 mar 2027 a la(s) 2:00 p.m., mayi (<bridge@example.com>)\nescribió:", "Il giorno gio 4 mar 2027 alle ore 14:00 mayi <\nbridge@example.com> ha scritto:",
		"Em qui., 4 de mar. de 2027 às 14:00, mayi <bridge@example.com>\nescreveu:", "Op 4 mrt. 2027 om 14:00 heeft mayi <bridge@example.com> het volgende\ngeschreven:",
		"Den tors. 4. mar. 2027 kl. 14.00 skrev mayi <bridge@example.com>:", "to 4.3.2027 klo 14.00 mayi (bridge@example.com) kirjoitti:", "czw., 4 mar 2027 o 14:00 mayi <bridge@example.com> napisał(a):",
		"чт, 4 мар. 2027 г. в 14:00, mayi <\nbridge@example.com>:", "2027年3月4日(木) 14:00 mayi <bridge@example.com>:", "2027년 3월 4일 (목) 오후 2:00, mayi <bridge@example.com>님이 작성:",
		"mayi <bridge@example.com> 于2027年3月4日周四 14:00写道：", "在 2027年3月4日，下午2:00，mayi <bridge@example.com> 写道：", "בתאריך 4 במרץ 2027 ב-14:00 מאת mayi <bridge@example.com>:",
		"mayi <bridge@example.com>, 4 Mar 2027 Per, 14:00 tarihinde şunu\nyazdı:", "Vào Th 5, 4 thg 3, 2027 vào lúc 14:00 mayi <bridge@example.com> đã\nviết:",
		"Ar Iau, 4 Maw 2027 am 14:00 Ysgrifennodd mayi <bridge@example.com>:", "mayi <bridge@example.com>\n03/04/2027 02:00 PM",
		"-----Original Message-----\nFrom: mayi [mailto:bridge@example.com]\nSent: Thursday, March 4, 2027 2:00 PM\nTo: Wu, Alice\n" + subject,
		"From: mayi <bridge@example.com>\nSent: March-04-27 2:00 PM\nTo: Alice Wu\n" + subject,
		"De : mayi <bridge@example.com>\nEnvoyé : jeudi 4 mars 2027 14:00\nÀ : Équipe Ops <ops@example.com>\nObjet : [shop] Push",
		"Feladó: mayi <bridge@example.com>\nElküldve: 2027.03.04 14:00\nCímzett: Alice\nTárgy: [shop] Push",
	} {
		marks := func(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }
		for _, layout := range []func(string) string{
			func(intro string) string { return textPart("yes\n\n" + intro + "\n\n" + sentReport) },
			func(intro string) string { return textPart("yes\n\n" + marks(intro+"\n\n"+sentReport)) },
			func(intro string) string {
				return htmlPart(`yes<blockquote type="cite">` + strings.ReplaceAll(html.EscapeString(intro+"\n\n"+sentReport), "\n", "<br>") + "</blockquote>")
			},
		} {
			if got := answering(t, layout(intro)); got.Typed != "yes" || got.Aside != "" || got.Text != "yes" {
				t.Errorf("%q: typed %q, aside %q, text %q", layout(intro)[:150], got.Typed, got.Aside, got.Text)
			}
			for _, words := range []string{"staging", "on Monday", "at 18:00", "max 3", "测试环境", "Note: staging"} {
				for _, edited := range []string{intro + " " + words, intro + "\n" + words, strings.Replace(intro, "mayi", "mayi ("+words+")", 1)} {
					if got := answering(t, layout(edited)); edited != intro && (got.Typed+got.Aside == "yes" || !strings.Contains(got.Text, words)) {
						t.Errorf("%q: typed %q, aside %q, text %q", edited, got.Typed, got.Aside, got.Text)
					}
				}
			}
		}
	}
}

func TestAttachmentsComeWithTheirBytes(t *testing.T) {
	picture := func(id string) string {
		return "Content-ID: <" + id + ">\n" + base64Part("image/png; name="+id+".png", id)
	}
	got := answering(t, multipart("mixed",
		multipart("related", htmlPart(`See <img src="cid:shot"><img src="data:image/gif;base64,R0lG"><div class="gmail_signature"><img src="cid:logo"></div>`), picture("shot"), picture("logo")),
		"Content-Disposition: attachment; filename*=utf-8''..%2F%E6%97%A5%E5%BF%97%0A.txt\n"+textPart("log"),
		base64Part("video/mp4; name=long.mp4", strings.Repeat("v", mailer.MaxFiles)),
		base64Part("application/pkcs7-signature; name=smime.p7s", "x")))
	var files []string
	for _, file := range got.Files {
		files = append(files, fmt.Sprintf("%s %s %q %t", file.Name, file.Type, file.Data, file.Inline))
	}
	if want := `shot.png image/png "shot" true; 日志_.txt text/plain "log" false; long.mp4 video/mp4 "" false; attachment.gif image/gif "GIF" true`; strings.Join(files, "; ") != want || got.Text != "See" {
		t.Errorf("the text %q, and the files %.300q", got.Text, files)
	}
}

func TestWordsTypedIntoTheSubjectAreFound(t *testing.T) {
	const ours = "[node] Publishes: Push it, but not the 标签 [" + code + "]"
	for subject, want := range map[string]string{
		"Re: " + ours: "", "AW: Re[2]: [EXTERNAL] " + ours + " [Scanned]": "", "回复：回复：【外部邮件】" + ours: "", "***SPAM*** " + ours: "",
		"Re: " + strings.Replace(ours, "标签", "标 签", 1): "", "Re: [node] Publishes: Pu… [" + code + "]": "", "Re: your request": "", "": "",
		"Re: " + strings.Replace(ours, "标签", "??", 1): "",

		"Re: " + ours + " staging alone": "staging alone", "No: " + ours: "No:", "[only staging] Re: " + ours: "[only staging]",
		"Re: " + ours + "测试环境": "测试环境", "Re: " + strings.Replace(ours, " [mayi", " (staging) [mayi", 1): "(staging)", "only staging": "only staging",
		strings.Replace(ours, "Push", "Push staging,", 1): "[node] Publishes: Push staging, it, but not the 标签",
	} {
		raw := "From: alice@example.com\nSubject: " + subject + "\n\nyes"
		got, err := mailer.Read([]byte(raw), nil, mailer.Message{Subject: ours, Text: sentReport}.Lines()...)
		if err != nil || got.Aside != want || got.Text != strings.TrimSpace("yes\n\n"+want) {
			t.Errorf("%q gives %q and %q (%v), want %q", subject, got.Aside, got.Text, err, want)
		}
	}
}
