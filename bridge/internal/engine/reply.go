package engine

import (
	"log/slog"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// hearReply acts on a reply that is known to come from the approver at address.
func (c *change) hearReply(r *store.Request, address string, m *incoming) {
	var ack store.MailKind
	switch {
	case m.Interpretation.Answer == grants.Stop:
		ack = c.stop(r, address, m)
	case c.stillOpen(r):
		ack = c.count(r, address, m)
	case r.Status == store.Expired:
		ack = store.AckTooLate
		c.auditIgnored(r.ID, m, "it came after the deadline")
	default:
		ack = store.AckAlreadyDecided
		c.auditIgnored(r.ID, m, "the request was already decided")
	}
	c.acknowledge(r, address, ack, m)
}

func (m *incoming) note() string { return shorten(m.Interpretation.Typed, maxNote) }

// count turns a reply to an open request into a vote, and returns the acknowledgement that fits.
func (c *change) count(r *store.Request, address string, m *incoming) store.MailKind {
	said, note := m.Interpretation, m.note()
	if r.Kind == store.KindQuestion && note != "" {
		c.settle(r, byPerson(store.Answered, address, note, c.say.answered(address)), m.receipt)
		return store.AckCounted
	}
	vote := store.Vote{Allow: said.Answer == grants.Allow || said.Answer == grants.Always, Always: said.Answer == grants.Always, Note: note}
	c.recordVote(r, voterAt(r, address), vote, m.receipt)
	switch {
	case vote.Allow:
		c.tally(r, address, m.receipt)
	case said.Unclear:
		c.settle(r, byPerson(store.Denied, address, note, c.say.unclear(address, said.Why)), m.receipt)
		return store.AckUnclear
	default:
		c.settle(r, byPerson(store.Denied, address, note, c.say.refused(address)), m.receipt)
	}
	switch {
	case r.Always && r.Offer != nil:
		return store.AckGranted
	case vote.Always && r.Status == store.Approved && !r.Always:
		return store.AckOnce
	default:
		return store.AckCounted
	}
}

// stop denies all that the session has pending and revokes its grants, whether or not r itself is settled.
func (c *change) stop(r *store.Request, address string, m *incoming) store.MailKind {
	c.audit(slog.LevelInfo, store.Entry{Event: store.EventStopped, RequestID: r.ID, Actor: address, Receipt: m.receipt})
	outcome := byPerson(store.Denied, address, m.note(), c.say.stopped(address))
	outcome.Stop = true
	if c.stillOpen(r) {
		c.recordVote(r, voterAt(r, address), store.Vote{Note: outcome.Note}, m.receipt)
		c.settle(r, outcome, m.receipt)
	}
	c.clearSession(r.Key, r.SessionID, outcome, m.receipt, address, "the session was stopped")
	return store.AckStopped
}

// acknowledge answers a reply as the settings say, at most once for each token and cause.
func (c *change) acknowledge(r *store.Request, address string, kind store.MailKind, m *incoming) {
	surprise := kind != store.AckCounted && kind != store.AckStopped
	policy := c.settings.Replies.Acknowledge
	wanted := policy == config.AcknowledgeAll || (policy == config.AcknowledgeSurprises && surprise)
	if once := string(kind) + " " + address; wanted && !c.SeenReply(r.ID, once) {
		c.MarkReply(r.ID, once)
		c.queue(r, store.Mail{Kind: kind, To: address, InReplyTo: shorten(m.MessageID, 900), Typed: shorten(m.Interpretation.Typed, 200)})
	}
}
