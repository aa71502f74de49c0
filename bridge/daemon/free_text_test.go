package daemon_test

import (
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mayi/mayi/bridge/daemon/internal/letter"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// instruction is what people type that looks like a quote, a header, a banner or a signature.
func instruction() *rapid.Generator[string] {
	lines := rapid.SampledFrom([]string{
		"", "", "---", "-------", "--", "***", "Keep:", "prod-assets", "Backend", "name: build", "From: 2026-01-01", "To: 2026-03-31", "Subject: Hello", "From: Bob <bob@example.org>",
		"Date: 3 March 2027 10:00", "> TypeError: total is undefined", ">>> print(1)", "│   └── main.go", "├── cmd", "On Tue, 2 Mar 2027 at 10:00, Bob <bob@example.org> wrote:",
		"-----Original Message-----", "Begin forwarded message:", "Alice", "alice@example.com", "Internal", "External links: verify them", "Sent via API Gateway", "do not push",
		"    indented  twice", "<div> &amp; &nbsp;", "1. one", "}", "```", "https://docs.example.com/v2?a=1", "先别推送，全角\u3000空格", "发件人：张三", "yes", "Command", "| a | b |",
		"Remove the legacy flag?", "This email is a test.", "mayi is the name", strings.Repeat("long line ", 20) + "end",
	})
	return rapid.Map(rapid.SliceOfN(lines, 1, 10), func(lines []string) string {
		return strings.Trim(strings.Join(append(lines, "Then tell me."), "\n"), "\n")
	})
}

func report(kind string, language config.Language) mailer.Message {
	now, cfg := time.Date(2027, 3, 4, 14, 0, 0, 0, time.UTC), config.Default()
	cfg.Mail.Address, cfg.Language = "bridge@example.com", language
	request := store.Request{ID: "r1", Key: "laptop", ExpiresAt: now.Add(time.Hour), Outcome: store.Outcome{Status: store.Pending}}
	request.Summary, request.ProjectID, request.SessionID = "The migration is written", "shop", "s"
	request.Content = "All **214** tests pass; see [the run](https://ci.example.com/7).\n\n1. Keep the old table?\n2. Remove the legacy flag?\n\n" + strings.Repeat("More to say. ", 12)
	request.Quorum, request.Confirm, request.Voters = 1, true, []store.Voter{{Address: "alice@example.com", Token: "mayi-k3v7q2xw5nfa6tzr4hdm"}}
	request.Kind = "report"
	if kind == "plan" {
		request.Kind = "plan"
	}
	return letter.Write(cfg, lifecycle.OutgoingOf(store.Mail{Kind: store.MailRequest, To: "alice@example.com"}, request), now)
}

func received(t rapid.TB, raw []byte, sent mailer.Message) lifecycle.Incoming {
	m, err := mailer.Read(raw, nil, sent.Lines()...)
	if err != nil {
		t.Fatal(err)
	}
	return lifecycle.Incoming{Received: m}
}

// strays are what a layout's own signature or banner may leave around free text.
var strays = regexp.MustCompile(`\n+((_+\n+)?alice@example.com|-- \nYes Bank)$|^CAUTION: This email originated from outside of the organization.\n+`)

func TestTypedTextSurvivesEveryLayout(t *testing.T) {
	inEveryLayout(t, func(t *rapid.T, cfg *config.Config, hostile mailer.Message, l layout) {
		typed, how, sent := instruction().Draw(t, "typed"), drawQuoting(t), report("report", cfg.Language)
		if l.client == "QQ Mail" && how.Parts == "text" {
			typed = strings.ReplaceAll(typed, "&nbsp;", "nbsp") // its text part does not tell that from a space
		}
		m := received(t, l.reply(sent, typed, how), sent)
		got := strays.ReplaceAllString(m.Reply().FreeText(), "")
		if strings.TrimLeft(got, " ") != strings.TrimLeft(typed, " ") || m.Doubts.OfText.Code != "" || m.Class != mailer.ClassReply {
			t.Fatalf("%s, %+v: a %v with %v, and\n%s\nin place of\n%s", l.client, how, m.Class, m.Doubts, got, typed)
		}
		// An agent's text may leave strays, but takes nothing away.
		if got := received(t, l.reply(hostile, typed, how), hostile).Text; !strings.Contains(got, strings.TrimLeft(typed, " ")) {
			t.Fatalf("%s, %+v, under a hostile letter:\n%s\nin place of\n%s", l.client, how, got, typed)
		}
	})
}

func TestWordsInsideTheQuoteAreFoundInEveryLayout(t *testing.T) {
	const question, words = "Remove the legacy flag?", "not that one"
	inEveryLayout(t, func(t *rapid.T, cfg *config.Config, _ mailer.Message, l layout) {
		how, sent := drawQuoting(t), report("plan", cfg.Language)
		if plain := received(t, l.reply(sent, "yes", how), sent); plain.Aside != "" {
			t.Fatalf("%s, %+v: nothing was typed in the quote, and yet %q", l.client, how, plain.Aside)
		}
		edited, gap := sent, rapid.SampledFrom([]string{" ", "\n", "\n\n"}).Draw(t, "gap")
		edited.Text = strings.Replace(sent.Text, question, question+gap+words, 1)
		edited.HTML = strings.Replace(sent.HTML, question, question+asHTML(gap+words), 1)
		m := received(t, l.reply(edited, "yes", how), sent)
		text := strings.Join(strings.Fields(strings.ReplaceAll(m.Text, ">", "")), " ")
		if m.Vote(cfg.Replies, nil).Allows() || !strings.Contains(text, question+" "+words) || strings.Contains(text, "old table") {
			t.Fatalf("%s, %+v: %+v, and the text\n%s", l.client, how, m.Vote(cfg.Replies, nil), m.Text)
		}
	})
}

func TestWordsAroundTheQuoteHoldAYesInEveryLayout(t *testing.T) {
	cfg, sent := config.Default(), report("plan", config.English)
	const link = "<https://staging.example.com>"
	for _, l := range layouts() {
		l.text, l.html = strings.ReplaceAll(l.text, "Yes Bank", "Alice"), strings.ReplaceAll(l.html, "Yes Bank", "Alice") // that signature holds any yes
		for _, parts := range []string{"text", "html", "both"} {
			allows := func(l layout, quoted mailer.Message, typed string) bool {
				return received(t, l.reply(quoted, typed, quoting{Width: 76, Parts: parts}), sent).Vote(cfg.Replies, nil).Allows()
			}
			for _, typed := range []string{"yes", "yes\n\n" + link, "yes\n" + link, "yes " + link, "yes\n\nThanks\n\n" + link, "yes\n\nThanks,\nAlice\n\n" + link} {
				if got := allows(l, sent, typed); got != (typed == "yes") {
					t.Errorf("%s, %s: %q counts: %t", l.client, parts, typed, got)
				}
			}
			edited := sent
			edited.Text, edited.HTML = strings.Replace(sent.Text, "flag?", "flag?\n\n"+link, 1), strings.Replace(sent.HTML, "flag?", "flag?"+asHTML("\n\n"+link), 1)
			if allows(l, edited, "yes") {
				t.Errorf("%s, %s: a link inside the quote is overlooked", l.client, parts)
			}
			for _, after := range []string{"wrote:", "写道：", "{subject}", "14:00", "2:00 PM"} {
				typedInto := layout{l.client, strings.Replace(l.text, after, after+" staging", 1), strings.Replace(l.html, after, after+" staging", 1), l.charset}
				inText, inHTML := typedInto.text != l.text, typedInto.html != l.html
				if (inText || parts == "html") && (inHTML || parts == "text") && allows(typedInto, sent, "yes") {
					t.Errorf("%s, %s: a word after %q is overlooked", l.client, parts, after)
				}
			}
		}
	}
}

func TestOurSubjectInTheQuoteHoldsNoYes(t *testing.T) {
	actions := rapid.SampledFrom([]string{
		`Publishes: git push -f origin "a b" && echo <ok> 2>&1`, "curl https://x.example/a?b=1&c=2 | mail bob@example.org", "发布：推送 2027-03-04 14:00 的版本 ✅", "rm -rf ⟦\\u202e⟧ ••• [old]…", "&#10;",
	})
	inEveryLayout(t, func(t *rapid.T, cfg *config.Config, _ mailer.Message, l layout) {
		how, sent := drawQuoting(t), report("plan", cfg.Language)
		sent.Subject = "Re: [shop] " + actions.Draw(t, "action") + " [mayi-k3v7q2xw5nfa6tzr4hdm]"
		if aside := received(t, l.reply(sent, "yes", how), sent).Aside; aside != "" {
			t.Fatalf("%s, %+v: the subject %q leaves %q", l.client, how, sent.Subject, aside)
		}
	})
}

// asHTML is typed text as an editor writes it.
func asHTML(typed string) string {
	return strings.NewReplacer("\n", "<br>", "  ", "&nbsp;&nbsp;").Replace(html.EscapeString(typed))
}
