package lifecycle

import (
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// A read of the inbox this close to a deadline shows that a reply could have been heard.
const (
	ReadBeforeDeadline = 3 * time.Second
	readAfterDeadline  = 10 * time.Second
	// readGrace is how long an expiry waits to learn whether that read worked. Nothing counts in that time.
	readGrace = 5 * time.Second
)

// DoWhatIsDue expires the request, reminds its approvers, escalates it or tells them that nobody waited, as far as the time for that has come.
func (t *Transition) DoWhatIsDue() {
	r := t.Request
	due := func(at time.Time) bool { return !at.IsZero() && !t.now.Before(at) }
	if due(r.CollectBy) {
		t.tellUnheard()
	}
	if t.StillOpen() && due(r.RemindAt) {
		t.remind()
	}
	if t.StillOpen() && due(r.EscalateAt) {
		t.escalate()
	}
}

// AwaitsLastRead reports whether a deadline has just passed, and the read of the inbox before it has neither worked nor failed yet.
func AwaitsLastRead(deadline, now time.Time, health store.MailHealth) bool {
	return !now.Before(deadline) && now.Before(deadline.Add(readGrace)) &&
		health.InboxCause == nil && !health.InboxDown && !health.InboxReadAt.After(deadline.Add(-ReadBeforeDeadline))
}

func (t *Transition) remind() {
	for _, voter := range t.Request.Voters {
		switch {
		case !reachable(voter) || voter.Vote != nil:
		case t.outlastsOutages() && voter.MailedAt.IsZero():
			t.send(store.MailRequest, voter.Address)
		case !t.outlastsOutages() && !voter.MailedAt.IsZero():
			t.send(store.MailReminder, voter.Address)
			t.audit(store.Entry{Event: store.EventReminded, Actor: voter.Address})
		}
	}
	t.Request.RemindAt, t.Changed = time.Time{}, true
}

// expire blames silence only if enough people were asked and could have been heard.
func (t *Transition) expire() {
	r := t.Request
	outcome := Outcome{Status: store.Expired, Via: wire.ViaTransport, DecidedBy: systemTimeout}
	askedAt, enoughAsked := t.quorumAskedAt()
	held := slices.IndexFunc(r.Voters, func(v store.Voter) bool { return v.Held != nil })
	health := t.world.MailHealth()
	switch {
	case r.NoReply && enoughAsked:
		outcome = onlySent()
	case !enoughAsked:
		outcome.Cause = store.Cause{Code: "reason.expired_unsent", Because: listOf(health.SendCause)}
	case !readableAt(health, r.ExpiresAt) || t.world.InterruptedSince(r.ExpiresAt):
		outcome.Cause = store.Cause{Code: "reason.expired_unread", Because: listOf(health.InboxCause)}
	case held >= 0 && r.Voters[held].Held.MailedAt.IsZero():
		outcome.Cause = store.Cause{Code: "reason.confirmation_unsent", Who: r.Voters[held].Address, Because: listOf(health.SendCause)}
	case held >= 0:
		outcome.Via, outcome.Cause = wire.ViaTimeout, store.Cause{Code: "reason.unconfirmed", Who: r.Voters[held].Address}
	default:
		outcome.Via, outcome.Cause = wire.ViaTimeout, t.silence(askedAt)
	}
	t.Settle(outcome)
}

// quorumAskedAt returns when the mail had gone out to as many approvers as the quorum takes.
func (t *Transition) quorumAskedAt() (time.Time, bool) {
	r := t.Request
	var times []time.Time
	for _, voter := range r.Voters {
		switch {
		case !voter.MailedAt.IsZero() && (reachable(voter) || voter.Vote != nil):
			times = append(times, voter.MailedAt)
		case voter.Vote != nil:
			times = append(times, voter.Vote.At)
		}
	}
	if len(times) < max(r.Quorum, 1) {
		return time.Time{}, false
	}
	slices.SortFunc(times, time.Time.Compare)
	return times[max(r.Quorum, 1)-1], true
}

// silence says how long people had to answer, which is less than the timeout if the mail was late.
func (t *Transition) silence(askedAt time.Time) store.Cause {
	r := t.Request
	timeout := r.ExpiresAt.Sub(r.CreatedAt)
	cause := store.Cause{Code: "reason.nobody_answered", Span: timeout, Then: &store.Cause{Code: "reason.silence_denies"}}
	if noticeable := min(max(timeout/10, 2*time.Second), 10*time.Second); askedAt.Sub(r.CreatedAt) >= noticeable {
		cause.Span = max(r.ExpiresAt.Sub(askedAt).Round(time.Second), time.Second)
		cause.Then = &store.Cause{Code: "reason.mail_was_late", Span: askedAt.Sub(r.CreatedAt).Round(time.Second)}
	}
	if t.kind().Report {
		cause.Then = &store.Cause{Code: "reason.silence_ends"}
	}
	if yeses := len(yesVoters(r.Voting)); yeses > 0 {
		cause.Code, cause.Count, cause.Total = "reason.too_few_yeses", yeses, r.Quorum
	}
	return cause
}

// readableAt is false also when the daemon was down at the deadline.
func readableAt(health store.MailHealth, deadline time.Time) bool {
	return health.InboxCause == nil && !health.InboxReadableSince.IsZero() && !health.InboxReadableSince.After(deadline) &&
		health.InboxReadAt.After(deadline.Add(-ReadBeforeDeadline)) && health.InboxReadAt.Before(deadline.Add(readAfterDeadline))
}
