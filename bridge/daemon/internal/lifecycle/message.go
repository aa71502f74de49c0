package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

const (
	// collectWithin is how long a caller that is only reconnecting has to fetch what a person decided.
	collectWithin = 30 * time.Second
	// The same reply to echoReports reports running, each within echoWithin, may be an auto-responder's.
	echoReports, echoWithin = 3, time.Minute
)

// takeMessage passes on a reply that settles nothing. A late yes or no, or an "ok", is never a message: the agent might apply it to something else.
func (t *Transition) takeMessage(voter *store.Voter, m Incoming) store.MailKind {
	vote, text := m.Vote(t.world.Config().Replies, nil), m.Reply().FreeText()
	no := loneNo(vote, m.Typed)
	if grants.IsOnly(m.Reply(), "no") { // as "no thanks" is
		no = "no"
	}
	verdict := vote.SaysYes() || no != "" || grants.IsCourtesy(m.Reply()) && len(m.attachments()) == 0 && !t.sessionIsStopped()
	if t.kind().FreeText { // "No, try the other branch" is an instruction
		verdict = vote.Allows() || no != "" && grants.IsOnly(m.Reply(), no)
	}
	switch {
	case t.Request.SessionID == "" || verdict || m.Arrived.Before(t.world.RestoredAt()):
		return t.tooLate(m)
	case t.sessionIsStopped():
		t.Ignore(m, store.Cause{Code: "cause.session_stopped"})
		voter.Stopped, t.Changed = true, true
		return store.AckWhileStopped
	case m.Doubts.OfText.Code != "" || text == "" && len(m.Files) == 0 || tooLong(text):
		t.lost = cmp.Or(m.overLimit(), CauseOf(m.Doubts.OfText))
		t.Ignore(m, store.Cause{Code: "ignored.not_passed_on", Because: listOf(t.lost)})
		return store.AckNotPassedOn
	}
	t.Message = t.passOn(text, m.Files)
	return store.AckCounted
}

// loneNo returns the word of a refusal that opens with only that, as "No, it is wrong" does and "Don't push" does not.
func loneNo(vote grants.Reading, typed string) string {
	clause := strings.ToLower(typed)
	if end := strings.IndexAny(clause, ",.!;:\n，。！；："); end >= 0 {
		clause = strings.TrimSpace(clause[:end])
	}
	if vote.Unclear || vote.SaysYes() || strings.Contains(clause, " ") || len(clause) > len("不同意") {
		return ""
	}
	return clause
}

// echoes reports whether a reply to a report may be an auto-responder's, which would keep the agent going for ever.
func (t *Transition) echoes(voter *store.Voter, m Incoming) bool {
	earlier := t.world.LastAnswered(t.Request, echoReports-1)
	differs := func(r store.Request) bool {
		return r.Kind != wire.KindReport || r.Note != m.note() || r.DecidedBy != voter.Address || r.DecidedAt.Sub(r.CreatedAt) >= echoWithin
	}
	quick := voter.Echoed || t.now.Sub(t.Request.CreatedAt) < echoWithin
	return quick && len(earlier) == echoReports-1 && !slices.ContainsFunc(earlier, differs)
}

// holdEcho leaves the report waiting, and says so once.
func (t *Transition) holdEcho(voter *store.Voter, m Incoming) store.MailKind {
	t.Ignore(m, store.Cause{Code: "ignored.echo"})
	if voter.Echoed {
		return ""
	}
	voter.Echoed = true
	return store.AckEcho
}

// AnswerWith settles an open question or report with words that were not a reply to its mail.
func (t *Transition) AnswerWith(by, text string) {
	text, _ = grants.ReadChoice(grants.Typing(text), t.Request.Options, t.Request.Multiple)
	t.Settle(byPerson(store.Answered, "reason.answered", by, text, store.Receipt{}))
}

// WentOn is the outcome of a runner's report whose session has gone on without a reply to it.
func WentOn() Outcome { return BySystem(store.Sent, "", store.Cause{Code: "reason.went_on"}) }

// Instruct notes a person's latest words to a session, which its mail then shows. A session that keeps its goal out of mail keeps these out too.
func Instruct(s *store.Session, text string) {
	if s.Goal != "" {
		s.Instruction = display.Shorten(text, 2_000)
	}
}

// awaitCollection gives the caller a while to fetch what a person has just decided, unless an order carries that.
func (t *Transition) awaitCollection() {
	r := t.Request
	ordered := r.Parked || r.Kind == wire.KindTask || r.Runner != "" && t.kind().Report
	if r.Via == wire.ViaHuman && !r.Stop && !ordered && len(r.Voters) > 0 {
		r.CollectBy = t.now.Add(collectWithin)
	}
}

// tellUnheard tells those who answered that nobody has fetched the outcome. A daemon that was down meanwhile waits again.
func (t *Transition) tellUnheard() {
	r := t.Request
	r.CollectBy, t.Changed = time.Time{}, true
	if !t.world.Attended(collectWithin / 2) {
		r.CollectBy = t.now.Add(collectWithin / 2)
		return
	}
	t.audit(store.Entry{Event: store.EventUnheard, Actor: "agent:" + r.Key})
	for _, voter := range r.Voters {
		if voter.Vote != nil || voter.Address == r.DecidedBy {
			t.send(store.AckUnheard, voter.Address)
		}
	}
}
