package daemon

import (
	"context"
	"sync"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/inbox"
	"github.com/mayi/mayi/bridge/daemon/internal/leader"
	"github.com/mayi/mayi/bridge/daemon/internal/outbox"
	"github.com/mayi/mayi/bridge/daemon/internal/uptime"
)

// seekLead leads whenever this daemon can, until ctx ends.
func (d *Daemon) seekLead(ctx context.Context) {
	leader.Repeat(ctx, func() time.Duration {
		if err := d.store.Lead(ctx, d.lead); err != nil && ctx.Err() == nil {
			d.log.Warn("cannot take the lead, which does the mail", "error", err)
		}
		return d.tick
	})
}

// lead runs the three loops for as long as this daemon leads. What they keep in memory lasts no longer.
func (d *Daemon) lead(ctx context.Context) {
	// With a full disk these fail, and the loops must run all the same: they recover when it does.
	_ = d.service.TakeOver(ctx)
	health, _ := d.service.Health(ctx)
	started := d.started
	if d.store.Shared() {
		started = time.Time{} // another replica may have read the inbox since
		d.log.Info("this replica now does the mail")
		defer d.log.Info("this replica no longer does the mail")
	}
	clock := uptime.New(d.now)
	d.service.Lead(clock)
	defer d.service.Lead(nil)
	sender := d.account.NewSender(d.now)
	defer sender.Close()
	in := inbox.New(inbox.Options{Records: d.service, Uptime: clock.Elapsed, Log: d.log, Started: started, LookupTXT: d.lookupTXT})
	watcher := d.account.NewWatcher(in, d.log)

	var loops sync.WaitGroup
	loops.Go(func() { leader.Repeat(ctx, func() time.Duration { clock.Elapsed(); return d.tick }) })
	loops.Go(func() { watcher.Run(ctx) })
	loops.Go(func() {
		outbox.Run(ctx, outbox.Options{
			Queue: d.service, Sender: sender, Log: d.log, Now: d.now, Uptime: clock.Elapsed, Tick: d.tick, Recheck: !health.SentAt.IsZero(),
		})
	})
	loops.Go(func() { (&leader.Deadlines{Schedule: d.service, Inbox: in, ReadNow: watcher.Check}).Run(ctx, d.tick) })
	loops.Wait()
}

// reconcileOnce applies a starting replica's settings, which may be newer than the leader's. It waits for the database.
func (d *Daemon) reconcileOnce(ctx context.Context) {
	for d.service.Reconcile(ctx) != nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(5 * d.tick):
		}
	}
}
