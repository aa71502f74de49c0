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

// serveTerm runs the loops of the leader. What they keep in memory lasts for one term.
func (e *Engine) serveTerm(ctx context.Context) {
	// With a full disk this fails, and the loops must run all the same: they recover when it does.
	_ = e.update(ctx, (*change).takeOver)
	if e.store.Shared() {
		e.log.Info("this replica now does the mail")
		defer e.log.Info("this replica no longer does the mail")
	}
	awake := &awakeClock{now: e.options.Now, last: e.options.Now()}
	e.awake.Store(awake)
	defer e.awake.Store(nil)
	inbox := newInbox(e, awake)
	var loops sync.WaitGroup
	loops.Go(func() { awake.run(ctx, e.options.Tick) })
	loops.Go(func() { inbox.watcher.Run(ctx) })
	loops.Go(func() { newOutbox(e, awake).run(ctx) })
	loops.Go(func() { (&timekeeper{engine: e, inbox: inbox}).run(ctx) })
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
