package engine

import (
	"context"
	"sync"
	"time"

	"github.com/mayi/mayi/store"
)

// Run does the mail and keeps the deadlines until ctx ends. Among replicas, one at a time does.
func (e *Engine) Run(ctx context.Context) {
	for {
		if err := e.store.Lead(ctx, e.serveTerm); err != nil && ctx.Err() == nil {
			e.log.Warn("cannot stand for the mail duty", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(e.options.Tick):
		}
	}
}

// serveTerm runs the three loops of the leader. What they keep in memory lasts for one term.
func (e *Engine) serveTerm(ctx context.Context) {
	// With a full disk this fails, and the loops must run all the same: they recover when it does.
	_ = e.update(ctx, (*change).takeOver)
	if e.store.Shared() {
		e.log.Info("this replica now does the mail")
		defer e.log.Info("this replica no longer does the mail")
	}
	awake := &awakeClock{now: e.options.Now, last: e.options.Now()}
	inbox := newInbox(e, awake)
	var loops sync.WaitGroup
	loops.Go(func() { inbox.watcher.Run(ctx) })
	loops.Go(func() { newOutbox(e, awake).run(ctx) })
	loops.Go(func() { (&timekeeper{engine: e, inbox: inbox, awake: awake}).run(ctx) })
	loops.Wait()
}

// takeOver forgets what the last leader saw of the mail servers, and catches up
// with what happened to the clock and the settings while nobody led.
func (c *change) takeOver() error {
	old := c.MailHealth()
	if fresh := (store.MailHealth{InboxReadAt: old.InboxReadAt, SentAt: old.SentAt}); fresh != old {
		c.SaveMailHealth(fresh)
	}
	c.undoClockStep(c.Totals().LastEntryAt)
	return c.reconcile()
}

// longestWakingGap is far above the tick: a longer silence was sleep, a frozen process or a step of the clock.
const longestWakingGap = 2 * time.Second

// awakeClock counts only the time in which the daemon ran, so that downtime and
// sleep do not use up mail.retry_for. It must be read every tick.
type awakeClock struct {
	now   func() time.Time
	mu    sync.Mutex
	last  time.Time
	total time.Duration
}

func (a *awakeClock) elapsed() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := a.now()
	if gap := now.Sub(a.last); gap > 0 && gap <= longestWakingGap {
		a.total += gap
	}
	a.last = now
	return a.total
}
