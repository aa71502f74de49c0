package mailer_test

import (
	"fmt"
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
	page := `<div class="gmail_attr">On Thu, mayi wrote:</div><blockquote>` + strings.ReplaceAll(sentReport, "\n", "<br>") + "</blockquote>"
	cases := map[string]string{
		textPart("> 2. Remove the legacy flag?\n\nYes, do that."):                  "> 2. Remove the legacy flag?\n\nYes, do that.",
		textPart(onWrote + "> │ 1. Keep the old table?\n\nYes, do that."):          "> │ 1. Keep the old table?\nYes, do that.",
		textPart(onWrote + "> Keep the old\n\nYes, do that."):                      "> │ Keep the old\nYes, do that.",
		textPart("Yes, do that.\n\n" + onWrote + "> │ 1. Keep the old table?\n"):   "Yes, do that.\n\n> │ 1. Keep the old table?",
		textPart(quote + "\n\n---\nname: build\n---"):                              "---\nname: build\n---",
		textPart("Go on.\n\n" + header + "I deleted the quote, and typed here."):   "Go on.\n\nI deleted the quote, and typed here.",
		textPart("Go on.\n-- \nAlice Wu\nWizard" + quote):                          "Go on.",
		textPart("Go on.\n-- \nAlice Wu\ndo not push\n\nAnd tag it." + quote):      "Go on.\n\ndo not push\n\nAnd tag it.",
		textPart("Run:\n-- \nDELETE FROM carts;" + quote):                          "Run:\n\nDELETE FROM carts;",
		htmlPart(`Go on.<div id="Signature">Alice Wu<br>And tag it.</div>` + page): "Go on.\n\nAnd tag it.",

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
	page := `<div class="gmail_attr">On Thu, mayi wrote:</div><blockquote>` + strings.ReplaceAll(sentReport, "\n", "<br>") + "</blockquote>"
	for body, want := range map[string]string{
		htmlPart("yes" + page):                                                              "",
		htmlPart("yes<blockquote>step 1</blockquote>"):                                      "step 1",
		htmlPart("yes<blockquote>on staging</blockquote>" + page):                           "on staging",
		htmlPart("yes" + strings.Replace(page, "old table?", "old table? Please do.", 1)):   "│ 1. Keep the old table? Please do.",
		textPart("yes\nFrom: 2026-01-01\nTo: 2026-03-31\n\n" + onWrote + "\n" + sentReport): "From: 2026-01-01\nTo: 2026-03-31",
		textPart("yes\n\n" + onWrote + "Push\n\n等等，先别执行"):                                   "等等，先别执行",
	} {
		if got := answering(t, body); got.Typed != "yes" || got.Aside != want {
			t.Errorf("%q: typed %q, aside %q", body, got.Typed, got.Aside)
		}
	}
	if got := answering(t, htmlPart("yes"+strings.Replace(page, "Keep the old table?", "<s>Keep the old table?</s>", 1))); got.Doubts.OfYes.Code != "doubt.hidden" {
		t.Errorf("a line that is struck out of the quote gives %v", got.Doubts)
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
