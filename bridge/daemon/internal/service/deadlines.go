package service

import (
	"context"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/uptime"
	"github.com/mayi/mayi/store"
)

// This file is the service as package leader uses it.

const (
	// batch bounds the records that one transaction expires or prunes, so that requests are served in between.
	batch = 200
	// clockSlack is how far the clock may go back before that is taken for a step.
	clockSlack = 2 * time.Second
)

// TakeOver forgets what the last leader saw of the mail servers, and catches up with
// what happened to the clock and the settings while nobody led.
func (s *Service) TakeOver(ctx context.Context) error {
	err := s.update(ctx, func(tx *transaction) error {
		health := tx.MailHealth()
		tx.saveHealth(store.MailHealth{InboxReadAt: health.InboxReadAt, SentAt: health.SentAt})
		tx.undoClockStep(tx.Totals().LastEntryAt)
		return nil
	})
	if err != nil {
		return err
	}
	return s.Reconcile(ctx)
}

// Lead gives the service the leader's clock, by which it knows whether a deadline was attended to. nil ends that.
func (s *Service) Lead(clock *uptime.Clock) { s.uptime.Store(clock) }

// Outlook is what is about to fall due.
type Outlook struct {
	// Now is the store's time, and LastEntryAt that of its newest audit entry.
	Now, LastEntryAt time.Time
	// Pending is set if any request or runner waits for mail, Soon if a request falls due within the time asked about, and Due if anything has.
	Pending, Soon, Due bool
	InboxDown          bool
}

// Outlook only reads, so that an idle daemon takes no write lock.
func (s *Service) Outlook(ctx context.Context, within time.Duration) (o Outlook, err error) {
	err = s.view(ctx, func(tx *transaction) error {
		o = Outlook{Now: tx.Now(), LastEntryAt: tx.Totals().LastEntryAt, Pending: tx.Totals().Pending > 0, InboxDown: tx.MailHealth().InboxDown}
		o.Soon = o.Pending && len(tx.Due(o.Now.Add(within), 1)) > 0
		_, silent, present := tx.silentRunner()
		o.Due = silent || len(tx.Due(o.Now, 1)) > 0 || len(tx.GrantsExpired(o.Now, 1)) > 0
		o.Pending = o.Pending || present
		return nil
	})
	return o, err
}

// Chores is what the leader knows, and the store does not.
type Chores struct {
	// LastSeen is the store's time at the leader's last Outlook.
	LastSeen time.Time
	// InboxDown says that the inbox has been unreadable for mail.retry_for.
	InboxDown bool
	// Prune asks for one batch of retention.
	Prune bool
}

// DoWhatIsDue expires, reminds, escalates and prunes, a batch of each. It reports what may have more to do at once.
func (s *Service) DoWhatIsDue(ctx context.Context, chores Chores) (moreDue, moreToPrune bool, err error) {
	err = s.update(ctx, func(tx *transaction) error {
		tx.undoClockStep(chores.LastSeen)
		if health := tx.MailHealth(); chores.InboxDown {
			health.InboxDown = true
			tx.saveHealth(health)
		}
		for _, grant := range tx.GrantsExpired(tx.Now(), batch) {
			tx.revoke(grant, lifecycle.System, &store.Cause{Code: "cause.grant_expired"})
		}
		moreToPrune = chores.Prune && tx.prune()
		if runner, silent, _ := tx.silentRunner(); silent {
			tx.noticeAway(runner)
		}
		moreDue = tx.attendDue()
		return nil
	})
	return moreDue, moreToPrune, err
}

func (tx *transaction) attendDue() (more bool) {
	health, due := tx.MailHealth(), tx.Due(tx.Now(), batch)
	for _, id := range due {
		r, found := tx.Request(id)
		if !found {
			continue
		}
		if r.Status == store.Pending && lifecycle.AwaitsLastRead(r.ExpiresAt, tx.Now(), health) {
			return false
		}
		tx.step(&r, (*lifecycle.Transition).DoWhatIsDue)
	}
	return len(due) == batch
}

// prune applies the retention to one batch, and reports whether there may be more.
func (tx *transaction) prune() (more bool) {
	retention := tx.settings.Store.Retention
	if retention <= 0 {
		return false
	}
	cutoff := tx.Now().Add(-retention)
	if tx.PruneRequests(cutoff, batch) == batch || tx.PruneSessions(cutoff, batch) == batch {
		return true
	}
	for oldest := range tx.Requests(store.Filter{}) {
		if oldest.CreatedAt.Before(cutoff) {
			cutoff = oldest.CreatedAt // a request that is kept keeps its whole trail
		}
		break
	}
	return tx.PruneAudit(cutoff, 5*batch) == 5*batch
}

// SteppedBack reports whether the clock was set back between two readings.
func SteppedBack(earlier, later time.Time) bool { return earlier.Sub(later) > clockSlack }

// undoClockStep moves deadlines and grants back with a clock that was set back,
// which would otherwise lengthen them. A step forward only ends things early.
func (tx *transaction) undoClockStep(lastSeen time.Time) {
	now := tx.Now()
	if !SteppedBack(lastSeen, now) {
		return
	}
	step := lastSeen.Sub(now)
	madeSince := func(at time.Time) bool { return !at.After(now) && now.Sub(at) < clockSlack }
	for r := range tx.Requests(store.Filter{Status: store.Pending}) {
		if madeSince(r.CreatedAt) {
			continue
		}
		moveBack(step, &r.CreatedAt, &r.ExpiresAt, &r.RemindAt, &r.EscalateAt)
		for i := range r.Voters {
			moveBack(step, &r.Voters[i].MailedAt)
		}
		tx.save(&r)
	}
	for _, grant := range tx.Grants("") {
		if !madeSince(grant.CreatedAt) {
			moveBack(step, &grant.CreatedAt, &grant.ExpiresAt)
			tx.SaveGrant(&grant)
		}
	}
	tx.audit(store.Entry{Event: store.EventClock, Cause: &store.Cause{Code: "cause.clock_went_back", Span: step.Round(time.Second)}})
}

func moveBack(step time.Duration, times ...*time.Time) {
	for _, t := range times {
		if !t.IsZero() {
			*t = t.Add(-step)
		}
	}
}
