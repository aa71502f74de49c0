package lifecycle

import (
	"strings"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// receiveReply acts on a reply that is known to come from the approver at address.
func (t *Transition) receiveReply(address string, m Incoming) {
	r := t.Request
	var ack store.MailKind
	switch {
	case t.ordersStop(m.Said):
		ack = t.stop(address, m)
	case t.voter(address).Stopped && r.SessionID != "" && m.Doubt == nil && grants.IsResume(m.Reply):
		t.ResumedBy, ack = address, store.AckResumed
		t.audit(store.Entry{Event: store.EventResumed, Actor: address, Receipt: m.Receipt})
	case !t.StillOpen():
		ack = t.tooLate(m)
	case m.Partial && (t.kind().FreeText || grants.ReadReply(m.Reply, t.world.Config().Replies).Allows()):
		t.Ignore(m, store.Cause{Code: "ignored.too_large"})
		ack = store.AckTooLarge
	case t.kind().FreeText:
		ack = t.takeAnswer(address, m)
	default:
		ack = t.takeVote(t.voter(address), m)
	}
	if t.wantsAnswer(ack) {
		t.Answer = &store.Mail{Kind: ack, To: address, InReplyTo: Shorten(m.MessageID, 900), Typed: Shorten(m.Typed, 200)}
	}
}

// ordersStop takes "Stop using tabs" in reply to a report for an instruction.
func (t *Transition) ordersStop(said Said) bool {
	if t.kind().Report {
		return grants.IsOnlyStop(said.Reply)
	}
	return said.Vote(t.world.Config().Replies).Answer == grants.Stop
}

// stop denies the request if it is open, and stops its session in any case.
func (t *Transition) stop(address string, m Incoming) store.MailKind {
	t.audit(store.Entry{Event: store.EventStopped, Actor: address, Receipt: m.Receipt})
	outcome := Stopped(address)
	outcome.Note, outcome.Receipt = m.note(), m.Receipt
	if t.StillOpen() {
		t.recordVote(t.voter(address), store.Vote{Note: outcome.Note}, m.Receipt)
		t.Settle(outcome)
	}
	t.voter(address).Stopped, t.Changed, t.StopSession = true, true, &outcome
	return store.AckStopped
}

// tooLate records a reply to a request that is settled, and says whose fault that is.
func (t *Transition) tooLate(m Incoming) store.MailKind {
	r := t.Request
	switch {
	case r.Status != store.Expired:
		t.Ignore(m, store.Cause{Code: "ignored.already_decided"})
		return store.AckAlreadyDecided
	case !m.Arrived.IsZero() && m.Arrived.Add(time.Second).Before(r.ExpiresAt): // servers drop the fraction of a second
		t.Ignore(m, store.Cause{Code: "ignored.read_late"})
		return store.AckReadLate
	}
	t.Ignore(m, store.Cause{Code: "ignored.too_late"})
	return store.AckTooLate
}

// takeAnswer settles a question or a report with what was typed, unless that is in doubt.
func (t *Transition) takeAnswer(address string, m Incoming) store.MailKind {
	if m.TextDoubt == nil && m.Typed != "" {
		t.answer(address, m.Reply, m.Receipt)
		return store.AckCounted
	}
	outcome := byPerson(store.Denied, "reason.answer_in_doubt", address, "", m.Receipt)
	outcome.Cause.Because = listOf(m.TextDoubt)
	if m.TextDoubt == nil {
		outcome.Cause.Because = []store.Cause{m.Vote(t.world.Config().Replies).Cause}
	}
	t.recordVote(t.voter(address), store.Vote{}, m.Receipt)
	t.Settle(outcome)
	return store.AckUnclear
}

// answer gives the agent the options that a reply chooses, or else its text.
func (t *Transition) answer(by string, reply grants.Reply, receipt store.Receipt) {
	text := Shorten(reply.Typed, MaxNote)
	if chosen := grants.ReadChoice(reply, t.Request.Options, t.Request.Multiple); chosen != nil {
		text = strings.Join(chosen, ", ")
	}
	t.Settle(byPerson(store.Answered, "reason.answered", by, text, receipt))
}

// takeVote turns a reply to an open request into a vote, and returns the acknowledgement that fits.
func (t *Transition) takeVote(voter *store.Voter, m Incoming) store.MailKind {
	replies := t.world.Config().Replies
	confirming := voter.Held != nil && m.carries(voter.ConfirmToken)
	vote := m.Vote(replies)
	if confirming {
		vote = m.confirmation(replies)
	}
	if !vote.Allows() {
		return t.refuse(voter, vote, m)
	}
	footers := t.world.Footers(voter.Address)
	if confirming {
		t.FooterOf, t.NewFooters = voter.Address, grants.ConfirmedFooters(voter.Held.Footers, m.Reply, replies)
		footers = append(footers, t.NewFooters...)
	}
	plain := grants.IsPlainYes(m.Reply, replies, footers)
	if t.Request.Confirm && !plain && !confirming {
		return t.hold(voter, vote, m)
	}
	yes := store.Vote{Allow: true, Always: vote.Answer == grants.Always, Note: m.note(), Plain: plain}
	if voter.Held != nil {
		yes.Note, yes.Plain = voter.Held.Text, false
		if !plain {
			yes.Note = Shorten(yes.Note+"\n\n"+m.Typed, MaxNote)
		}
	}
	t.recordVote(voter, yes, m.Receipt)
	t.countYeses(voter.Address, m.Receipt)
	switch r := t.Request; {
	case len(t.Grantors) > 0:
		return store.AckGranted
	case yes.Always && r.Status == store.Approved && !r.Always:
		return store.AckOnce
	}
	return store.AckCounted
}

func (t *Transition) refuse(voter *store.Voter, vote Vote, m Incoming) store.MailKind {
	outcome, ack := byPerson(store.Denied, "reason.refused", voter.Address, m.note(), m.Receipt), store.AckCounted
	switch {
	case vote.AsksBack():
		outcome.Cause.Code, ack = "reason.asked_back", store.AckQuestion
	case vote.Unclear:
		outcome.Cause.Code, outcome.Cause.Because, ack = "reason.unclear", []store.Cause{vote.Cause}, store.AckUnclear
	}
	t.recordVote(voter, store.Vote{Note: outcome.Note}, m.Receipt)
	t.Settle(outcome)
	return ack
}

// maxHolds ends an exchange with a program that answers every mail with "yes" and more.
const maxHolds = 3

// hold keeps a yes that says more from counting, and asks its writer for the word alone.
// Like any later reply it takes the place of their earlier vote.
func (t *Transition) hold(voter *store.Voter, vote Vote, m Incoming) store.MailKind {
	held := &store.HeldYes{Text: m.note(), Always: vote.Answer == grants.Always, Footers: grants.FooterCandidates(m.Reply, t.world.Config().Replies), Times: 1}
	if voter.Held != nil {
		held.Times += voter.Held.Times
	}
	if held.Times > maxHolds {
		return t.refuse(voter, Vote{grants.Reading{Unclear: true}, store.Cause{Code: "answer.not_alone", Text: vote.Words}}, m)
	}
	if voter.ConfirmToken == "" {
		voter.ConfirmToken = t.world.NewToken()
	}
	voter.Held, voter.Vote, t.Changed = held, nil, true
	t.audit(store.Entry{Event: store.EventHeld, Actor: voter.Address, Detail: Shorten(held.Text, 500), Receipt: m.Receipt})
	t.Mail = append(t.Mail, store.Mail{Kind: store.MailConfirm, To: voter.Address, InReplyTo: Shorten(m.MessageID, 900)})
	return ""
}

// wantsAnswer applies replies.acknowledge.
func (t *Transition) wantsAnswer(ack store.MailKind) bool {
	policy := t.world.Config().Replies.Acknowledge
	switch {
	case ack == "" || policy == config.AcknowledgeNone:
		return false
	case policy == config.AcknowledgeAll:
		return true
	case ack == store.AckGranted:
		return policy == config.AcknowledgeSurprises
	case ack == store.AckStopped: // it says how to resume
		return t.Request.SessionID != "" && !t.kind().Report
	case ack == store.AckQuestion: // else the agent's answer is the acknowledgement
		return t.Request.DropsReason
	}
	return ack != store.AckCounted
}
