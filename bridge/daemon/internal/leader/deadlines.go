package leader

import (
	"cmp"
	"context"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/config"
)

// In the lastReads before a deadline, the inbox is read every lastReadGap.
const (
	lastReads   = 2 * time.Second
	lastReadGap = 500 * time.Millisecond
)

// A clock that has leapt forward by more than doubtedLeap may be wrong, and what is pruned is gone. So pruning waits for doubtFor.
const doubtedLeap, doubtFor = 7 * 24 * time.Hour, 24 * time.Hour

// Schedule is the part of the service that Deadlines drives.
type Schedule interface {
	Config() *config.Config
	Outlook(ctx context.Context, within time.Duration) (service.Outlook, error)
	DoWhatIsDue(context.Context, service.Chores) (moreDue, moreToPrune bool, err error)
}

// Inbox is the part of the inbox that Deadlines drives.
type Inbox interface {
	// Expect says whether any reply is awaited, and returns what was said before.
	Expect(bool) bool
	// Down reports whether the inbox has been unreadable for mail.retry_for.
	Down() bool
}

// Deadlines does what falls due. It reads the clock at every tick and sets no
// timers, so sleep and steps of the clock need no care of their own.
type Deadlines struct {
	Schedule Schedule
	Inbox    Inbox
	// ReadNow has the inbox read, and must not block.
	ReadNow func()
	// lastSeen is the store's time at the last tick, pruneAt that of the next pruning, and readAt that of the last ReadNow.
	lastSeen, pruneAt, readAt time.Time
}

// Run works until ctx ends.
func (d *Deadlines) Run(ctx context.Context, tick time.Duration) {
	Repeat(ctx, func() time.Duration {
		switch more, err := d.Tick(ctx); {
		case err != nil:
			return 4 * tick // each failure is logged
		case more:
			return 0
		}
		return tick
	})
}

// Tick does one round, and reports whether it left work undone.
func (d *Deadlines) Tick(ctx context.Context) (more bool, err error) {
	outlook, err := d.Schedule.Outlook(ctx, lastReads)
	if err != nil {
		return false, err
	}
	now, wasPending := outlook.Now, d.Inbox.Expect(outlook.Pending)
	if outlook.Pending && !wasPending || outlook.Soon && now.Sub(d.readAt).Abs() >= lastReadGap {
		d.readAt = now
		d.ReadNow()
	}
	if before := cmp.Or(d.lastSeen, outlook.LastEntryAt, now); now.Sub(before) > doubtedLeap {
		d.pruneAt = now.Add(min(doubtFor, d.Schedule.Config().Store.Retention))
	}
	chores := service.Chores{LastSeen: d.lastSeen, InboxDown: d.Inbox.Down(), Prune: !now.Before(d.pruneAt) || service.SteppedBack(d.lastSeen, now)}
	if outlook.Due || chores.Prune || chores.InboxDown && !outlook.InboxDown {
		moreDue, moreToPrune, err := d.Schedule.DoWhatIsDue(ctx, chores)
		if err != nil {
			return false, err
		}
		if chores.Prune && !moreToPrune {
			d.pruneAt = now.Add(min(max(d.Schedule.Config().Store.Retention/10, time.Second), time.Hour))
		}
		more = moreDue || moreToPrune
	}
	d.lastSeen = now
	return more, nil
}
