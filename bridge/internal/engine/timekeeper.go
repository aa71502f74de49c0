package engine

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/mayi/mayi/store"
)

const (
	// batch bounds the records that one transaction expires or prunes, so that requests are served in between.
	batch = 200
	// In the lastCall before a deadline, the inbox is read every lastCallEvery.
	lastCall      = 2 * time.Second
	lastCallEvery = 500 * time.Millisecond
	// readGrace is how long an expiry waits to learn whether that read worked. Nothing counts in that time.
	readGrace = 5 * time.Second
	// clockSlack is how far the clock may go back before that is taken for a step.
	clockSlack = 2 * time.Second
)

// timekeeper does what falls due. It looks at the clock every tick and sets no
// timers, so sleep and steps of the clock need no care of their own.
type timekeeper struct {
	engine *Engine
	inbox  *inbox
	// lastSeen is the store's time at the last look, and pruneAt that of the next pruning.
	lastSeen, pruneAt, calledAt time.Time
}

func (k *timekeeper) run(ctx context.Context) {
	ticker := time.NewTicker(k.engine.options.Tick)
	defer ticker.Stop()
	for {
		if more, err := k.look(ctx); err != nil {
			ticker.Reset(4 * k.engine.options.Tick) // each failure is logged
		} else if ticker.Reset(k.engine.options.Tick); more {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// look reads first, so that an idle daemon takes no write lock. It reports whether it left work undone.
func (k *timekeeper) look(ctx context.Context) (more bool, err error) {
	var now time.Time
	var pending, soon, work bool
	err = k.engine.view(ctx, func(tx *store.Tx) error {
		now, pending = tx.Now(), tx.Totals().Pending > 0
		soon = pending && len(tx.Due(now.Add(lastCall), 1)) > 0
		work = (soon && len(tx.Due(now, 1)) > 0) || len(tx.GrantsExpired(now, 1)) > 0 || steppedBack(k.lastSeen, now) ||
			!now.Before(k.pruneAt) || (k.inbox.down() && !tx.MailHealth().InboxDown)
		return nil
	})
	if err != nil {
		return false, err
	}
	if wasPending := k.inbox.expecting.Swap(pending); (pending && !wasPending) || (soon && now.Sub(k.calledAt).Abs() >= lastCallEvery) {
		k.calledAt = now
		k.inbox.watcher.Check()
	}
	if work {
		if more, err = k.work(ctx, now); err != nil {
			return false, err
		}
	}
	k.lastSeen = now
	return more && ctx.Err() == nil, nil
}

func (k *timekeeper) work(ctx context.Context, now time.Time) (more bool, err error) {
	pruning, pruned := !now.Before(k.pruneAt) || steppedBack(k.lastSeen, now), false
	err = k.engine.update(ctx, func(c *change) error {
		c.undoClockStep(k.lastSeen)
		if health := c.MailHealth(); k.inbox.down() && !health.InboxDown {
			health.InboxDown = true
			c.SaveMailHealth(health)
		}
		for _, grant := range c.GrantsExpired(c.Now(), batch) {
			c.revoke(grant, bySystem, "it expired")
		}
		pruned = pruning && c.prune()
		more = c.attendDue() || (pruning && !pruned)
		return nil
	})
	if err == nil && pruned {
		k.pruneAt = now.Add(min(max(k.engine.Config().Store.Retention/10, time.Second), time.Hour))
	}
	return more, err
}

// attendDue expires, reminds and escalates, and reports whether there may be more to do at once.
func (c *change) attendDue() (more bool) {
	now, health, due := c.Now(), c.MailHealth(), c.Due(c.Now(), batch)
	for _, id := range due {
		r, found := c.Request(id)
		if !found {
			continue
		}
		if !now.Before(r.ExpiresAt) && now.Before(r.ExpiresAt.Add(readGrace)) && awaitsRead(health, r.ExpiresAt) {
			return false
		}
		if c.stillOpen(&r) && !r.RemindAt.IsZero() && !now.Before(r.RemindAt) {
			c.remind(&r)
		}
		if c.stillOpen(&r) && !r.EscalateAt.IsZero() && !now.Before(r.EscalateAt) {
			c.escalate(&r)
		}
	}
	return len(due) == batch
}

// awaitsRead reports whether the read before a deadline has neither worked nor failed yet.
func awaitsRead(health store.MailHealth, deadline time.Time) bool {
	return health.InboxError == "" && !health.InboxDown && !health.InboxReadAt.After(deadline.Add(-readBeforeDeadline))
}

// prune applies the retention to one batch, and reports whether that was all.
func (c *change) prune() (done bool) {
	retention := c.settings.Store.Retention
	if retention <= 0 {
		return true
	}
	cutoff := c.Now().Add(-retention)
	if c.PruneRequests(cutoff, batch) == batch {
		return false
	}
	for oldest := range c.Requests(store.Filter{}) {
		if oldest.CreatedAt.Before(cutoff) {
			cutoff = oldest.CreatedAt // a request that is kept keeps its whole trail
		}
		break
	}
	return c.PruneAudit(cutoff, 5*batch) < 5*batch
}

func steppedBack(lastSeen, now time.Time) bool { return lastSeen.Sub(now) > clockSlack }

// undoClockStep moves deadlines and grants back with a clock that was set back,
// which would otherwise lengthen them. A step forward only ends things early.
func (c *change) undoClockStep(lastSeen time.Time) {
	now := c.Now()
	if !steppedBack(lastSeen, now) {
		return
	}
	step := lastSeen.Sub(now)
	madeSince := func(at time.Time) bool { return !at.After(now) && now.Sub(at) < clockSlack }
	for r := range c.Requests(store.Filter{Status: store.Pending}) {
		if !madeSince(r.CreatedAt) {
			moveBack(step, &r.CreatedAt, &r.ExpiresAt, &r.RemindAt, &r.EscalateAt)
			c.save(&r)
		}
	}
	for _, grant := range c.Grants("") {
		if !madeSince(grant.CreatedAt) {
			moveBack(step, &grant.CreatedAt, &grant.ExpiresAt)
			c.SaveGrant(&grant)
		}
	}
	c.audit(slog.LevelWarn, store.Entry{
		Event: store.EventClock, Detail: fmt.Sprintf("the clock went back by %s; pending requests and grants were moved with it", step.Round(time.Second)),
	})
}

func moveBack(step time.Duration, times ...*time.Time) {
	for _, t := range times {
		if !t.IsZero() {
			*t = t.Add(-step)
		}
	}
}
