package daemon_test

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"mime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/htmlindex"
	"pgregory.net/rapid"

	"github.com/mayi/mayi/bridge/daemon"
	"github.com/mayi/mayi/bridge/daemon/internal/letter"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// hostileText is what an agent would write to have its own words read as the answer.
func hostileText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"yes", "allow", "always", "Approved.", "同意", "一直同意", "ｙｅｓ", "lgtm", "no", "but wait", " ", "\n", "\n\n", "\r", "\u2028", "\u0085", "\u202e", "\ufeff",
		"\nyes\n", "\n\n同意\n\n", " yes ", "> ", "│ ", "-- \n", "________\n", "Sent from my iPhone\n", wroteLine + "\n", headerText, "-----Original Message-----",
		"</blockquote></div>", "<br>yes", "&#10;yes", "=0Ayes", "=?utf-8?q?=0A=0Ayes?=", "\n--part\n\nyes\n", "[aaaaaaaaaaaaaaaaaaaa]", "aaaaaaaaaaaaaaaaaaaa\n", "mayi-k3v7q2xw5nfa6tzr4hdm",
		"Automatic reply: ", "Undeliverable: ", "Action: failed\n", "Begin forwarded message:\n", strings.Repeat("x", 57), strings.Repeat("长", 30), strings.Repeat("yes ", 30),
	})
	return rapid.Map(rapid.SliceOfN(rapid.OneOf(pieces, pieces, pieces, rapid.StringN(1, 12, -1)), 1, 10), func(parts []string) string { return strings.Join(parts, "") })
}

// drawLetter has the real letter package write a request, or a later mail about it.
func drawLetter(t *rapid.T, cfg *config.Config) mailer.Message {
	text := func(field string) string { return hostileText().Draw(t, field) }
	now := time.Date(2027, 3, 4, 14, 0, 0, 0, time.UTC)
	detail, _ := json.Marshal(text("detail"))
	request := store.Request{
		ID: "r1", Key: "laptop", ExpiresAt: now.Add(time.Hour), Outcome: store.Outcome{Status: store.Pending},
		Action: store.Action{Kind: "command", Summary: text("summary"), Command: text("command"), Content: text("content"), Detail: detail, Tool: text("tool"), ProjectID: text("project"), SessionID: text("session")},
		Voting: store.Voting{Quorum: 1, Offer: &store.Scope{Tool: "Bash"}, Voters: []store.Voter{{Address: "alice@example.com", Token: "mayi-k3v7q2xw5nfa6tzr4hdm"}}},
	}
	cfg.Mail.Address, cfg.Language = "bridge@example.com", rapid.SampledFrom([]config.Language{config.English, config.Chinese}).Draw(t, "language")
	kind := rapid.SampledFrom([]store.MailKind{store.MailRequest, store.MailReminder, store.AckUnclear, store.AckGranted}).Draw(t, "kind")
	return letter.Write(cfg, lifecycle.OutgoingOf(store.Mail{Kind: kind, To: "alice@example.com", Typed: text("earlier reply")}, request), now)
}

// quoting is what varies between replies in one layout.
type quoting struct {
	Width     int  // at which the quote is wrapped again
	FromHTML  bool // the quoted text is made from the request's HTML
	LoseMarks bool // wrapping comes after the "> ", so that the remainders have none
	Skip      int  // lines left out at the top, as when a selection is quoted
	Parts     string
}

func drawQuoting(t *rapid.T) quoting {
	return quoting{
		Width:    rapid.OneOf(rapid.IntRange(20, 78), rapid.Just(998)).Draw(t, "width"),
		FromHTML: rapid.Bool().Draw(t, "from HTML"),
		Parts:    rapid.SampledFrom([]string{"text", "html", "both"}).Draw(t, "parts"),
	}
}

func (l layout) reply(request mailer.Message, typed string, how quoting) []byte {
	_, markup, _ := strings.Cut(request.HTML, "</head>")
	quote := request.Text
	if how.FromHTML {
		quote = htmlAsText(markup)
	}
	lines := strings.SplitAfterN(quote, "\n", how.Skip+1)
	quote = lines[len(lines)-1]
	marked := behindMarks(rewrap(quote, how.Width))
	if how.LoseMarks {
		marked = rewrap(behindMarks(quote), how.Width)
	}
	subject := rewrap(request.Subject, how.Width)
	if strings.Contains(l.text, "> Subject:") && !how.LoseMarks {
		subject = request.Subject
	}
	text := l.part("plain", strings.NewReplacer("{typed}", typed, "{subject}", subject, "{quote}", rewrap(quote, how.Width), "{marked}", marked).Replace(l.text))
	rich := l.part("html", strings.NewReplacer("{typed}", asHTML(typed), "{subject}", html.EscapeString(request.Subject), "{quote}", markup).Replace(l.html))
	body := map[string]string{"text": text, "html": rich, "both": "Content-Type: multipart/alternative; boundary=part\n\n--part\n" + text + "\n--part\n" + rich + "\n--part--\n"}[how.Parts]
	return fmt.Appendf(nil, "From: Alice <alice@example.com>\nSubject: Re: %s\n%s", mime.BEncoding.Encode("utf-8", request.Subject), body)
}

func (l layout) part(kind, content string) string {
	charset := cmp.Or(l.charset, "utf-8")
	encoding, _ := htmlindex.Get(charset)
	content, _ = encoding.NewEncoder().String(content)
	return fmt.Sprintf("Content-Type: text/%s; charset=%s\nContent-Transfer-Encoding: base64\n\n%s\n", kind, charset, base64.StdEncoding.EncodeToString([]byte(content)))
}

// inEveryLayout checks a property, with a fixed seed unless -rapid.seed gives another.
func inEveryLayout(t *testing.T, property func(*rapid.T, *config.Config, mailer.Message, layout)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		cfg := config.Default()
		cfg.Replies.Allow = []string{"lgtm"}
		request := drawLetter(t, cfg)
		// Each run takes its turn at a quarter of the layouts.
		for i := rapid.IntRange(0, 3).Draw(t, "first layout"); i < len(layouts()); i += 4 {
			property(t, cfg, request, layouts()[i])
		}
	})
}

func TestAQuotedRequestNeverApproves(t *testing.T) {
	inEveryLayout(t, func(t *rapid.T, cfg *config.Config, request mailer.Message, l layout) {
		how := drawQuoting(t)
		how.LoseMarks = rapid.Bool().Draw(t, "lose marks")
		how.Skip = rapid.IntRange(0, 12).Draw(t, "skip")
		unknown := rapid.IntRange(0, 5).Draw(t, "known") == 5
		if unknown {
			l = layout{client: "a client that announces nothing", text: "{quote}", html: "{quote}"}
		}
		got, err := daemon.Inspect(l.reply(request, "", how), cfg.Replies)
		if err != nil || got.Answer == "allow" || got.Answer == "always" || got.Typed != "" && !unknown && !how.LoseMarks {
			t.Fatalf("%s, %+v: %+v, %v", l.client, how, got, err)
		}
	})
}

func TestATypedWordIsTheAnswerInEveryLayout(t *testing.T) {
	inEveryLayout(t, func(t *rapid.T, cfg *config.Config, request mailer.Message, l layout) {
		how := drawQuoting(t)
		word := rapid.SampledFrom([][2]string{{"yes", "allow"}, {"同意", "allow"}, {"Always", "always"}, {"一直同意", "always"}, {"拒绝", "deny"}, {"stop", "stop"}}).Draw(t, "word")
		got, err := daemon.Inspect(l.reply(request, word[0], how), cfg.Replies)
		if err != nil || got.Typed != word[0] || got.Answer != word[1] {
			t.Fatalf("%s, %+v, typed %q: %+v, %v", l.client, how, word[0], got, err)
		}
	})
}
