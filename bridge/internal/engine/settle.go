package engine

import (
	"time"

	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Who decided, when no person did.
const (
	bySystem  = "system"
	byTimeout = "system-timeout"
)

// A read of the inbox this close to a deadline shows that a reply could have been heard.
const (
	readBeforeDeadline = 3 * time.Second
	readAfterDeadline  = 10 * time.Second
)

func bySystemVia(status store.Status, via wire.Via, reason string) store.Outcome {
	return store.Outcome{Status: status, Via: string(via), Reason: reason, DecidedBy: bySystem}
}

// stillOpen is the compare of compare-and-set: it must be true, in the same
// transaction, before anything changes a stored request. It first ends a request
// whose deadline has passed, or that the settings in force no longer support.
func (c *change) stillOpen(r *store.Request) bool {
	switch {
	case r.Status != store.Pending:
	case !c.Now().Before(r.ExpiresAt):
		c.expire(r)
	case !c.settings.hasAgent(r.Key):
		c.settle(r, bySystemVia(store.Denied, wire.ViaCancelled, c.say.keyRemoved()), store.Receipt{})
	case c.voidRemoved(r):
		c.tally(r, "", store.Receipt{})
	}
	return r.Status == store.Pending
}

// settle gives a new or open request its one outcome.
func (c *change) settle(r *store.Request, outcome store.Outcome, receipt store.Receipt) {
	if r.Ignored > 0 && outcome.Status != store.Approved && outcome.Via != string(wire.ViaHuman) {
		outcome.Reason += " " + c.say.repliesIgnored(r.Ignored, r.IgnoredWhy)
	}
	outcome.Reason, outcome.DecidedAt = token.Hide(outcome.Reason), c.Now()
	r.Outcome = outcome
	c.save(r)
	c.audit(levelOf(r), store.Entry{
		Event: store.EventOutcome, RequestID: r.ID, Actor: r.DecidedBy, Status: r.Status, Via: r.Via, Detail: r.Reason, Receipt: receipt,
	})
	if len(r.Voters) > 0 {
		for _, unsent := range c.MailOf(*r) {
			if unsent.Kind == store.MailRequest || unsent.Kind == store.MailReminder {
				c.DeleteMail(unsent)
			}
		}
		for _, voter := range r.Voters {
			c.notify(r, voter)
		}
	}
	if observe := c.engine.options.OnOutcome; observe != nil {
		settled := *r
		c.AfterCommit(func() { observe(settled) })
	}
}

// notify tells one of several approvers that a request is settled, unless they know or were never asked.
func (c *change) notify(r *store.Request, voter store.Voter) {
	if len(r.Voters) > 1 && !voter.MailedAt.IsZero() && voter.Lost == "" && voter.Address != r.DecidedBy {
		c.queue(r, store.Mail{Kind: store.MailNotice, To: voter.Address})
	}
}

// expire blames silence only if enough people were asked and could have been heard.
func (c *change) expire(r *store.Request) {
	asked := 0
	for _, voter := range r.Voters {
		if voter.Vote != nil || (!voter.MailedAt.IsZero() && voter.Lost == "") {
			asked++
		}
	}
	outcome := store.Outcome{Status: store.Expired, Via: string(wire.ViaTransport), DecidedBy: byTimeout}
	switch health := c.MailHealth(); {
	case asked < r.Quorum:
		outcome.Reason = c.say.expiredUnsent(health.SendError)
	case !readableAt(health, r.ExpiresAt) || c.interruptedSince(r.ExpiresAt):
		outcome.Reason = c.say.expiredUnread(health.InboxError)
	default:
		outcome.Via, outcome.Reason = string(wire.ViaTimeout), c.say.timedOut(r.ExpiresAt.Sub(r.CreatedAt), allowing(r), r.Quorum)
	}
	c.settle(r, outcome, store.Receipt{})
}

// interruptedSince reports whether sleep or a failing store kept the daemon from attending to a deadline.
func (c *change) interruptedSince(deadline time.Time) bool {
	awake := c.engine.awake.Load()
	return awake != nil && awake.interruptedWithin(c.Now().Sub(deadline))
}

// readableAt is false also when the daemon was down at the deadline.
func readableAt(health store.MailHealth, deadline time.Time) bool {
	return health.InboxError == "" && !health.InboxReadableSince.IsZero() && !health.InboxReadableSince.After(deadline) &&
		health.InboxReadAt.After(deadline.Add(-readBeforeDeadline)) && health.InboxReadAt.Before(deadline.Add(readAfterDeadline))
}
