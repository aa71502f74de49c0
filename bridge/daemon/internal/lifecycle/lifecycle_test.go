package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// story is one request in a world of its own.
type story struct {
	now     time.Time
	cfg     *config.Config
	health  store.MailHealth
	tokens  int
	request store.Request
	mailed  []string
}

func (s *story) Now() time.Time                                   { return s.now }
func (s *story) Config() *config.Config                           { return s.cfg }
func (s *story) HasAgent(string) bool                             { return true }
func (s *story) HasApprover(address, key string) bool             { return s.cfg.MayDecide(address, key) }
func (s *story) Rejudge(*store.Request) (Judgement, bool)         { return Judgement{}, false }
func (s *story) MailHealth() store.MailHealth                     { return s.health }
func (s *story) InterruptedSince(time.Time) bool                  { return false }
func (s *story) HasPatch(string) bool                             { return false }
func (s *story) Attended(time.Duration) bool                      { return true }
func (s *story) RestoredAt() time.Time                            { return time.Time{} }
func (s *story) Session(_, _ string) (store.Session, bool)        { return store.Session{}, false }
func (s *story) LastAnswered(*store.Request, int) []store.Request { return nil }
func (s *story) Word(cause store.Cause) string                    { return cause.Code }
func (s *story) Footers(string) []string                          { return nil }
func (s *story) NewToken() string                                 { s.tokens++; return fmt.Sprint("token", s.tokens) }

// step makes one transition, and takes the mail that it queues for sent.
func (s *story) step(do func(*Transition)) {
	t := Begin(&s.request, s)
	do(t)
	if t.Answer != nil {
		t.Mail = append(t.Mail, *t.Answer)
	}
	for _, mail := range t.Mail {
		s.mailed = append(s.mailed, string(mail.Kind)+">"+mail.To)
		Begin(&s.request, s).Sent(mail)
	}
}

// happen plays "WHO: WORDS" as a reply, "WHO bounces", or a duration as time that passes.
func (s *story) happen(event string) {
	if passed, err := time.ParseDuration(event); err == nil {
		for range passed / time.Second {
			s.now = s.now.Add(time.Second)
			s.health = store.MailHealth{InboxReadableSince: s.request.CreatedAt, InboxReadAt: s.now}
			s.step((*Transition).DoWhatIsDue)
		}
		return
	}
	who, words, _ := strings.Cut(strings.TrimSuffix(event, " bounces"), ": ")
	voter := s.request.Voters[max(0, slices.IndexFunc(s.request.Voters, func(v store.Voter) bool { return v.Address == who }))]
	m := Incoming{Received: mailer.Received{From: []string{who}, Body: mailer.Body{Typed: words, Text: words}}, Tokens: []string{voter.Token}}
	if words == "" {
		m.Bounce = &Failure{Cause: store.Cause{Code: "send.bounced"}}
	}
	s.step(func(t *Transition) { t.Receive(m) })
}

func TestWhatMayHappenToARequest(t *testing.T) {
	one, two := config.Panel{Approvers: []string{"a"}, Quorum: 1}, config.Panel{Approvers: []string{"a", "b", "c"}, Quorum: 2}
	escalating := config.Panel{Approvers: []string{"a"}, Quorum: 1, RemindAfter: 10 * time.Minute, EscalateAfter: 20 * time.Minute, EscalateTo: []string{"b"}}
	for _, c := range []struct {
		kind   wire.Kind
		terms  Terms
		events string
		// want is the status and its cause, and mail a mail that must have gone.
		want, mail string
	}{
		{wire.KindCommand, Terms{Panel: one}, "a: yes", "approved human", ""},
		{wire.KindCommand, Terms{Panel: one}, "a: no | a: yes", "denied human", "already_decided>a"},
		{wire.KindCommand, Terms{Panel: one}, "a: hmm", "denied human", "unclear>a"},
		{wire.KindCommand, Terms{Panel: one}, "b: yes", "pending ", ""},
		{wire.KindCommand, Terms{Panel: one}, "59m", "pending ", ""},
		{wire.KindCommand, Terms{Panel: one}, "61m | a: yes", "expired timeout", "too_late>a"},
		{wire.KindCommand, Terms{}, "", "denied permanent-failure", ""},
		{wire.KindCommand, Terms{Panel: one, Confirm: true}, "a: yes, the small one", "pending ", "confirm>a"},
		{wire.KindCommand, Terms{Panel: one, Confirm: true}, "a: yes, the small one | 61m", "expired timeout", ""},
		{wire.KindCommand, Terms{Panel: one}, "a: yes, the small one", "denied human", "unclear>a"},
		{wire.KindCommand, Terms{Panel: one, Confirm: true}, "a: yes, x | a: yes, y | a: yes, z | a: yes, q", "denied human", "unclear>a"},
		{wire.KindCommand, Terms{Panel: two}, "a: yes | a: yes", "pending ", ""},
		{wire.KindCommand, Terms{Panel: two}, "a: yes | c: yes", "approved human", "notice>b"},
		{wire.KindCommand, Terms{Panel: two}, "a: yes | b: no", "denied human", ""},
		{wire.KindCommand, Terms{Panel: two}, "a bounces", "pending ", ""},
		{wire.KindCommand, Terms{Panel: escalating}, "11m", "pending ", "reminder>a"},
		{wire.KindCommand, Terms{Panel: escalating}, "21m | b: yes", "approved human", "request>b"},
		{wire.KindPlan, Terms{Panel: two}, "a: yes", "pending ", ""},
		{wire.KindUserInput, Terms{Panel: two}, "b: yes", "answered human", ""},
		{wire.KindReport, Terms{Panel: one}, "a: No, try the other branch", "answered human", ""},
		{wire.KindReport, Terms{Panel: one}, "a: stop", "denied human", ""},
		{wire.KindCommand, Terms{Panel: one}, "a: stop", "denied human", "stopped>a"},
		{wire.KindReport, Terms{Panel: escalating}, "21m | b: go on", "pending ", ""},
	} {
		s := &story{now: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), cfg: config.Default()}
		s.cfg.Approvers, s.request.Action = []string{"a", "b", "c"}, store.Action{Kind: c.kind, Summary: "x", SessionID: "s"}
		kind := TraitsOf(c.kind)
		s.step(func(t *Transition) {
			t.Open(Judgement{Outcome: Outcome{Status: store.Pending}, Terms: kind.Adjust(c.terms)}, time.Hour)
		})
		for event := range strings.SplitSeq(c.events, " | ") {
			if event != "" {
				s.happen(event)
			}
		}
		if got := fmt.Sprint(s.request.Status, " ", s.request.Via); got != c.want || c.mail != "" && !slices.Contains(s.mailed, c.mail) {
			t.Errorf("%s after %q: %q, with the mail %q; want %q and %q", c.kind, c.events, got, s.mailed, c.want, c.mail)
		}
	}
}
