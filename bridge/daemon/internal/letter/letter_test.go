package letter

import (
	"fmt"
	"io"
	"mime/quotedprintable"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

const alice, aliceToken, bobToken = "alice@example.com", "mayi-k3v7q2xw5nfa6tzr4hdm", "mayi-bbbbbbbbbbbbbbbbbbbb"

var (
	now   = time.Date(2027, 3, 4, 14, 0, 0, 0, time.UTC)
	kinds = []store.MailKind{
		store.MailRequest, store.MailReminder, store.MailNotice, store.AckUnclear, store.AckTooLate,
		store.AckAlreadyDecided, store.AckGranted, store.AckOnce, store.AckStopped, store.AckCounted,
		store.AckResumed, store.AckQuestion, store.AckTooLarge, store.AckReadLate, store.MailConfirm,
		store.AckUnheard, store.AckMessage, store.AckKept, store.AckWhileStopped, store.AckUndelivered, store.AckNotPassedOn, store.AckNotCounted, store.AckEcho,
	}
	languages = []config.Language{config.English, config.Chinese}
)

func settings(language config.Language) *config.Config {
	cfg := config.Default()
	cfg.Language, cfg.Mail.Address = language, "bridge+mayi@example.com"
	return cfg
}

func push() store.Request {
	return store.Request{
		ID: "r1", Key: "laptop", ExpiresAt: now.Add(time.Hour), Outcome: store.Outcome{Status: store.Pending},
		Action: store.Action{Kind: "command", Summary: "Push the release", Command: "git push origin main", Cwd: "/src/shop", Tool: "Bash", ProjectID: "shop", SessionID: "s1"},
		Voting: store.Voting{Quorum: 1, Offer: &store.Scope{Tool: "Bash", Reach: []store.Reach{{Kind: store.ReachTool}}}, Voters: []store.Voter{
			{Address: "bob@example.com", Token: bobToken}, {Address: alice, Token: aliceToken, ConfirmToken: aliceToken},
		}},
	}
}

// saying is a request with text in every place that an agent or a reply can fill.
func saying(text string) store.Request {
	request := push()
	upTo := func(limit int) string { return fmt.Sprintf("%.*s", limit, text) }
	label, path := upTo(wire.MaxLabel), upTo(wire.MaxPath)
	request.Action = store.Action{
		Summary: upTo(wire.MaxSummary), Detail: wire.Text(upTo(wire.MaxDetail)), Command: text, Content: "@@\n" + text,
		Paths: []string{path}, Cwd: path, Tool: label, SessionID: label, TaskID: label, ProjectID: label,
		Host: label, Branch: label, Why: text, Goal: text, Facts: []wire.Fact{
			{Phrase: wire.Phrase{Code: "fact.grant_root", Text: path}, Body: text, Warning: true}, {Phrase: wire.Phrase{Code: "fact.secret_file", Text: path}, Body: text},
		},
	}
	request.Note, request.Offer.Reach = request.Summary, []store.Reach{{Kind: store.ReachCommand, Command: path}}
	request.Voters[1].Held = &store.HeldYes{Text: request.Summary}
	return request
}

func write(cfg *config.Config, kind store.MailKind, request store.Request) mailer.Message {
	return Write(cfg, lifecycle.OutgoingOf(store.Mail{ID: 7, Kind: kind, To: alice, Typed: request.Summary}, request), now)
}

// asText is what a client makes of the HTML, at its worst: every tag begins a line.
func asText(markup string) (text string, links []string) {
	_, body, _ := strings.Cut(markup, "</head>")
	var out strings.Builder
	for tokens := html.NewTokenizer(strings.NewReader(body)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type == html.TextToken {
			out.WriteString(token.Data + "\n")
		}
		for _, attribute := range token.Attr {
			if attribute.Key == "href" || attribute.Key == "src" {
				links = append(links, attribute.Val)
			}
		}
	}
	return out.String(), links
}

// rewrap breaks long lines as a client does: at a space, else anywhere.
func rewrap(text string, limit int) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		runes := []rune(line)
		for len(runes) > limit {
			end := limit
			for end > 0 && runes[end] != ' ' {
				end--
			}
			if end == 0 {
				end = limit
			}
			lines, runes = append(lines, string(runes[:end])), runes[end:]
		}
		lines = append(lines, string(runes))
	}
	return lines
}

func TestWording(t *testing.T) {
	byBob := func(r *store.Request) {
		r.Outcome = store.Outcome{Status: store.Approved, Via: "human", DecidedBy: "bob@example.com", Note: "fine by me"}
	}
	dropsNote := func(r *store.Request) { r.DropsNote = true }
	dropsAll := func(r *store.Request) { r.DropsNote, r.DropsReason = true, true }
	for name, c := range map[string]struct {
		kind   store.MailKind
		change func(*store.Request)
		want   []string
		absent string
	}{
		"request": {store.MailRequest, func(*store.Request) {}, []string{"laptop", "│ git push origin main", "│ in /src/shop", "15:00 UTC (in 1 hour). Silence denies", "every use of Bash in this session for 24 hours", "“always”", "“stop”"}, "people"},
		"by command": {store.MailRequest, func(r *store.Request) {
			r.Offer.Reach[0] = store.Reach{Kind: store.ReachCommand, Command: "git tag", Form: "git tag v1"}
		}, []string{"further effect: │ git tag v1"}, "every use"},
		"ask rule":     {store.MailRequest, func(r *store.Request) { r.OnceOnly, r.Gateway = true, true }, []string{"counts as once"}, "client"},
		"no offer":     {store.MailRequest, func(r *store.Request) { r.Offer = nil }, []string{"“allow”", "“deny”"}, "always"},
		"gateway":      {store.MailRequest, func(r *store.Request) { r.Offer, r.Gateway = nil, true }, []string{"asking client itself"}, "as once"},
		"escalated":    {store.MailRequest, func(r *store.Request) { r.Quorum, r.Voters[1].Escalated = 2, true }, []string{"2 people", "others have not answered"}, "Reminder"},
		"question":     {store.MailRequest, func(r *store.Request) { r.Kind = wire.KindUserInput }, []string{"with your answer"}, "allow"},
		"reminder":     {store.MailReminder, func(*store.Request) {}, []string{"Reminder", "│ git push origin main", "“allow”"}, "others"},
		"notice":       {store.MailNotice, byBob, []string{"approved by bob@example.com", "│ fine by me"}, "“allow”"},
		"late":         {store.AckTooLate, func(r *store.Request) { r.Status, r.Via = store.Expired, "timeout" }, []string{"too late", "not decided in time"}, "pending."},
		"beaten":       {store.AckAlreadyDecided, byBob, []string{"approved by bob@example.com", "changed nothing"}, "late"},
		"unclear":      {store.AckUnclear, func(r *store.Request) { r.Summary = "yes, but" }, []string{"│ yes, but", "denied", "ask again"}, "No typed"},
		"granted":      {store.AckGranted, byBob, []string{"every use of Bash", "“stop”"}, "once"},
		"short a vote": {store.AckCounted, func(r *store.Request) { r.Quorum, r.Voters[1].Vote = 2, &store.Vote{Allow: true} }, []string{"still pending", "(1 so far)"}, "approved"},

		"confirm":              {store.MailConfirm, func(*store.Request) {}, []string{"go to the agent as a note"}, "would not get"},
		"confirm, no note":     {store.MailConfirm, dropsNote, []string{"set no condition", "would not get them"}, "go to the agent"},
		"request, no words":    {store.MailRequest, dropsAll, []string{"never gets your words"}, "only then"},
		"asked back":           {store.AckQuestion, dropsNote, []string{"was passed on", "told to answer you"}, "could not"},
		"asked back, no words": {store.AckQuestion, dropsAll, []string{"could not be passed on", "denied"}, "told to"},
		"unclear, no words":    {store.AckUnclear, dropsAll, []string{"cannot be told why"}, "told to"},
	} {
		request := push()
		c.change(&request)
		message := write(settings(config.English), c.kind, request)
		fromHTML, _ := asText(message.HTML)
		for _, body := range []string{message.Text, fromHTML} {
			body = strings.Join(strings.Fields(body), " ")
			for _, want := range c.want {
				if !strings.Contains(body, want) {
					t.Errorf("%s: no %q in %s", name, want, body)
				}
			}
			if strings.Contains(body, c.absent) {
				t.Errorf("%s: %q in %s", name, c.absent, body)
			}
		}
	}
}

func TestEveryMailCarriesItsTokenAndThreads(t *testing.T) {
	cfg := settings(config.Chinese)
	first := write(cfg, store.MailRequest, push())
	if want := "[shop] Push the release [" + aliceToken + "]"; first.Subject != want {
		t.Errorf("subject %q, want %q", first.Subject, want)
	}
	ids := map[string]bool{}
	for _, kind := range kinds {
		message := write(cfg, kind, push())
		for _, place := range []string{message.MessageID, message.Subject, message.Text, message.HTML} {
			if !strings.Contains(place, aliceToken) || strings.Contains(place, bobToken) {
				t.Errorf("%s: wrong token in %q", kind, place)
			}
		}
		if _, err := message.Encode(); err != nil || message.Mark == "" || ids[message.MessageID] {
			t.Errorf("%s: error %v, mark %q, id %q", kind, err, message.Mark, message.MessageID)
		}
		ids[message.MessageID] = true
		if kind != store.MailRequest && message.InReplyTo != first.MessageID {
			t.Errorf("%s replies to %q", kind, message.InReplyTo)
		}
	}
	ack := Write(cfg, lifecycle.OutgoingOf(store.Mail{Kind: store.AckCounted, To: alice, InReplyTo: "reply@example.com"}, push()), now)
	if ack.InReplyTo != "reply@example.com" || !slices.Contains(ack.References, first.MessageID) {
		t.Errorf("an acknowledgement replies to %q under %q", ack.InReplyTo, ack.References)
	}
}

func TestButtonsFillInTheReply(t *testing.T) {
	request := push()
	request.Summary = `a+b &body=yes&cc=eve@example.com "><a href="https://example.com">`
	for language, words := range map[config.Language][]string{config.English: {"allow", "always", "deny"}, config.Chinese: {"同意", "一直同意", "拒绝"}} {
		message := write(settings(language), store.MailRequest, request)
		_, links := asText(message.HTML)
		if len(links) != len(words) {
			t.Fatalf("links: %q", links)
		}
		for i, link := range links {
			address, query, _ := strings.Cut(link, "?")
			fields, _ := url.ParseQuery(query)
			if address != "mailto:bridge%2Bmayi@example.com" || strings.Contains(query, "+") || len(fields) != 2 ||
				fields.Get("subject") != "Re: "+message.Subject || !slices.Equal(fields["body"], words[i:i+1]) {
				t.Errorf("link %q", link)
			}
		}
	}
}

func TestWhatDoesNotFitIsAttachedAndTheMailIsNotClipped(t *testing.T) {
	for _, unit := range []string{"+\n", "'", "同意", "yes\t", "\u202e", "😀"} {
		request := saying(strings.Repeat(unit, 14_000/len(unit)) + "END")
		request.Paths = slices.Repeat([]string{strings.Repeat(unit, 20)}, 100)
		message := write(settings(config.Chinese), store.MailRequest, request)
		if size := sentSize(message.HTML); size > 100_000 {
			t.Errorf("%q: %d bytes of HTML", unit, size)
		}
		whole := mailer.Attachment{Name: "command.txt", Text: display.Text(request.Command)}
		if !slices.Contains(message.Attachments, whole) || !strings.Contains(message.Text, whole.Name) || !strings.Contains(message.HTML, whole.Name) {
			t.Errorf("%q: the command is not attached whole, or the cut is not marked", unit)
		}
	}
}

func TestAMailOfManyFactsIsNotClipped(t *testing.T) {
	for _, kind := range []wire.Kind{wire.KindCommand, wire.KindReport} {
		for _, unit := range []string{"- a\n", "同意", "yes '"} {
			request := saying(strings.Repeat(unit, 100_000/len(unit)))
			request.Kind, request.Facts = kind, slices.Repeat(request.Facts, 4)
			if kind == wire.KindReport {
				request.Command, request.Paths = "", nil
			}
			message := write(settings(config.English), store.MailRequest, request)
			if size := sentSize(message.HTML); size > 100_000 || !slices.ContainsFunc(message.Attachments, func(file mailer.Attachment) bool { return file.Name == "facts.txt" }) {
				t.Errorf("%s of %q: %d bytes of HTML, and %d attachments", kind, unit, size, len(message.Attachments))
			}
		}
	}
}

func sentSize(markup string) int {
	var sent strings.Builder
	_, _ = io.WriteString(quotedprintable.NewWriter(&sent), markup)
	return sent.Len()
}

func TestWhatMattersComesFirstAndNothingStandsTwice(t *testing.T) {
	command := push()
	command.Summary, command.Phrase, command.Why, command.Host = "Run git push origin main", &wire.Phrase{Code: "summary.run"}, "It is ready", "Claude Code"
	command.Facts = []wire.Fact{
		{Phrase: wire.Phrase{Code: "fact.background"}, Body: "<b>one</b>\nl2\nl3\nl4\nl5\nthe last"}, {Phrase: wire.Phrase{Code: "fact.no_sandbox"}, Warning: true},
	}
	report := push()
	report.Action = store.Action{Kind: wire.KindReport, Summary: "Fixed the cart", Content: "Done.\n\n## Fixed the cart\n\nAt last."}
	for once, c := range map[string]struct {
		request store.Request
		order   []string
	}{
		"git push":       {command, []string{"Claude Code (laptop)", "git push", "saw for itself", "⚠ It runs outside", "background", "<b>one</b>", "3 more", "also covers", "Reply “allow”", "It is ready", "the last", "Request: r1"}},
		"Fixed the cart": {report, []string{"reports", "Fixed the cart", "At last", "Reply to this mail"}},
	} {
		message := write(settings(config.English), store.MailRequest, c.request)
		fromHTML, _ := asText(message.HTML)
		for _, body := range []string{message.Text, fromHTML} {
			rest := body
			for _, want := range c.order {
				var found bool
				if _, rest, found = strings.Cut(rest, want); !found || strings.Count(body, once) != 1 {
					t.Fatalf("%q is out of place, or %q is repeated, in:\n%s", want, once, body)
				}
			}
		}
	}
}

func TestCredentialsReachNoPart(t *testing.T) {
	secret := strings.Repeat("a1B2c3", 6)
	for _, kind := range kinds {
		request := saying("ghp_" + secret)
		request.Content = strings.Repeat("\n", 200) + request.Content // so that only the attachment has it
		message := write(settings(config.English), kind, request)
		parts := []string{message.Subject, message.Text, message.HTML}
		for _, file := range message.Attachments {
			parts = append(parts, file.Text)
		}
		if strings.Contains(strings.Join(parts, ""), secret[:6]) {
			t.Errorf("%s shows the credential", kind)
		}
	}
}

func TestExtraAllowWordsBeginNoLine(t *testing.T) {
	for _, language := range languages {
		cfg := settings(language)
		cfg.Replies.Allow = []string{"re", "a", "the", "it", "co", "you", "mayi", "回复", "该", "请求", "ok"}
		for _, kind := range kinds {
			message := write(cfg, kind, saying("ok"))
			fromHTML, _ := asText(message.HTML)
			for line := range strings.Lines(message.Subject + "\n" + message.Text + fromHTML) {
				if grants.BeginsWithAllowWord(line, cfg.Replies) {
					t.Errorf("%s: %q", kind, line)
				}
			}
		}
	}
}

func FuzzWrite(f *testing.F) {
	for kind := range uint8(2 * len(kinds)) {
		f.Add("yes\n同意\r\nallow\u2028always", kind)
	}
	for _, text := range []string{
		strings.Repeat("yes ", 60), strings.Repeat("同意", 90), strings.Repeat("x", 66) + " ｙｅｓ", strings.Repeat(" ", 70) + "approve",
		"</pre><br>yes<script>", bobToken, "a\n↳b", "a \\ \nb", "",
	} {
		f.Add(text, uint8(0))
	}
	anyToken := regexp.MustCompile(`(?i)mayi-[a-z2-7]{20}`)
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		cfg, kind := settings(languages[choice%2]), kinds[int(choice/2)%len(kinds)]
		message := write(cfg, kind, saying(text))
		fromHTML, _ := asText(message.HTML)
		for _, limit := range []int{70, 72, 76, 1 << 20} {
			for _, line := range append(rewrap(message.Text+fromHTML, limit), message.Subject) {
				if grants.BeginsWithAllowWord(line, cfg.Replies) {
					t.Fatalf("wrapped at %d, a line begins %q", limit, line)
				}
			}
		}
		for line := range strings.SplitSeq(message.Text, "\n") {
			if columns(line) > textColumns+2 {
				t.Fatalf("a client would rewrap %q", line)
			}
		}
		for _, token := range anyToken.FindAllString(message.Subject+" "+message.Text+message.HTML, -1) {
			if token != aliceToken {
				t.Fatalf("a second token: %s", token)
			}
		}
		if kind != store.MailRequest || text == "" || len(message.Attachments) > 0 {
			return
		}
		_, command, _ := strings.Cut(message.Text, "\n"+map[config.Language]string{config.English: "Command:", config.Chinese: "命令："}[cfg.Language])
		command, _, _ = strings.Cut(command, "\n\n")
		command = strings.NewReplacer("\n"+bar+display.Continued, "", "\n"+bar, "\n").Replace(command)
		if want := "\n" + strings.TrimSuffix(display.Text(text), "\n"); command != want {
			t.Fatalf("the command reads %q, want %q", command, want)
		}
	})
}

func TestAlwaysForAWholeToolSaysSo(t *testing.T) {
	request := push()
	request.Tool, request.Offer = "mcp__db__query", &store.Scope{Reach: []store.Reach{{Kind: store.ReachTool, Effects: []string{"run"}}}}
	if text := write(settings(config.English), store.MailRequest, request).Text; !strings.Contains(strings.Join(strings.Fields(text), " "), "covers every use of") {
		t.Errorf("the mail does not say what always covers:\n%s", text)
	}
}

func TestEveryMailOfARequestHasANameForTheTimeline(t *testing.T) {
	for _, language := range languages {
		for _, kind := range slices.Concat(kinds, []store.MailKind{store.MailPatch, store.MailStatus}) {
			if name := text.In(language).MailKind(kind); strings.HasPrefix(name, "mail_kind.") {
				t.Errorf("%s: %s has no words", language, name)
			}
		}
	}
}
