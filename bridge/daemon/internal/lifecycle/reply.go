package lifecycle

import (
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// receiveReply acts on a reply that is known to come from the approver at address.
func (t *Transition) receiveReply(address string, m Incoming) {
	r := t.Request
	var ack store.MailKind
	switch {
	case AsksStatus(m):
		ack = store.MailStatus
	case asksPatch(m):
		ack = t.wantPatch(address, m)
	case t.ordersStop(m):
		ack = t.stop(address, m)
	case t.knowsOfStop(address) && m.Doubts.OfYes.Code == "" && grants.IsOnly(m.Reply(), "resume", "继续"):
		t.ResumedBy, ack = address, store.AckResumed
		t.audit(store.Entry{Event: store.EventResumed, Actor: address, Receipt: m.Receipt})
	case !t.StillOpen() || r.NoReply:
		ack = t.takeMessage(t.voter(address), m)
	case m.Partial && (t.kind().FreeText || grants.ReadReply(m.Reply(), t.world.Config().Replies).SaysYes()):
		t.Ignore(m, store.Cause{Code: "ignored.too_large"})
		ack = store.AckTooLarge
	case m.overLimit() != nil && (t.kind().FreeText || m.Vote(t.world.Config().Replies, nil).SaysYes()):
		// Its end may be what matters most, so it goes whole or not at all.
		ack, t.lost = store.AckNotPassedOn, m.overLimit()
		t.Ignore(m, *t.lost)
	case t.kind().Report && t.echoes(t.voter(address), m):
		ack = t.holdEcho(t.voter(address), m)
	case t.kind().FreeText:
		ack = t.takeAnswer(address, m)
	default:
		ack = t.takeVote(t.voter(address), m)
	}
	t.Answer = &store.Mail{Kind: ack, To: address, InReplyTo: Shorten(m.MessageID, 900), Typed: display.Shorten(m.Text, 200), Cause: t.lost}
}

func (t *Transition) sessionIsStopped() bool {
	session, _ := t.world.Session(t.Request.Key, t.Request.SessionID)
	return session.Stopped()
}

// knowsOfStop reports whether the session is stopped, and the approver gave that stop or has been told of it.
func (t *Transition) knowsOfStop(address string) bool {
	session, _ := t.world.Session(t.Request.Key, t.Request.SessionID)
	return session.Stopped() && (session.StoppedBy == address || t.voter(address).Stopped)
}

// ordersStop takes "Stop using tabs" in reply to a report for an instruction.
func (t *Transition) ordersStop(m Incoming) bool {
	if t.kind().Report {
		return grants.IsOnlyStop(m.Reply())
	}
	return m.Vote(t.world.Config().Replies, nil).Answer == grants.Stop
}

// stop denies the request if it is open, and stops its session in any case.
func (t *Transition) stop(address string, m Incoming) store.MailKind {
	t.audit(store.Entry{Event: store.EventStopped, Actor: address, Receipt: m.Receipt})
	outcome := Stopped(address)
	outcome.Note, outcome.Receipt = Shorten(m.note(), MaxNote), m.Receipt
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

// WantsAnswer applies replies.acknowledge to Answer.
func (t *Transition) WantsAnswer() bool {
	if t.Answer == nil {
		return false
	}
	ack, policy := t.Answer.Kind, t.world.Config().Replies.Acknowledge
	switch {
	case ack == store.MailStatus || ack == store.MailPatch: // it was asked for
		return true
	case ack == "" || policy == config.AcknowledgeNone:
		return false
	case policy == config.AcknowledgeAll || t.Answer.Cause != nil:
		return true
	case ack == store.AckGranted:
		return policy == config.AcknowledgeSurprises
	case ack == store.AckStopped: // it says how to resume
		return t.Request.SessionID != "" && (!t.kind().Report || t.Request.Runner != "")
	case ack == store.AckQuestion: // else the agent's answer is the acknowledgement
		return t.Request.DropsReason
	}
	return ack != store.AckCounted
}
