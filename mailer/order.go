package mailer

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mayi/mayi/mailer/internal/imap"
)

// The two readers of a mailbox.
const (
	inboxReader = iota
	others
)

// maxHeld bounds the bytes that wait. Past it, all are delivered as they stand.
const maxHeld = 64 << 20

// arrivalOrder is the Receiver that the folders' readers share. It lets them take turns. It also holds
// a yes back until every folder has been read again, so that an earlier no in another folder is delivered first.
type arrivalOrder struct {
	Receiver
	patience time.Duration

	mu   sync.Mutex
	held []heldMessage
	// cursors wait for the held messages, so that those are read again after a crash.
	cursors map[string]Cursor
	// readAt is when each reader's last whole reading began.
	readAt [2]time.Time
}

type heldMessage struct {
	Delivery
	seen    time.Time
	refuses bool
}

func (o *arrivalOrder) Report(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.Receiver.Report(err)
}

func (o *arrivalOrder) Deliver(ctx context.Context, d Delivery) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	size := len(d.Raw)
	for _, m := range o.held {
		size += len(m.Raw)
	}
	if size > maxHeld {
		if err := o.deliverHeld(ctx, len(o.held)); err != nil {
			return err
		}
	}
	refuses := o.Refuses(d)
	if refuses && len(o.held) == 0 {
		return o.Receiver.Deliver(ctx, d)
	}
	// A message never passes an earlier one of its own folder. Between folders, servers tell the order only to the second.
	m, at := heldMessage{d, time.Now(), refuses}, len(o.held)
	for i := len(o.held) - 1; i >= 0 && o.held[i].Folder != d.Folder; i-- {
		if m.goesBefore(o.held[i]) {
			at = i
		}
	}
	o.held = slices.Insert(o.held, at, m)
	return nil
}

// goesBefore takes an unknown time in favour of a refusal.
func (m heldMessage) goesBefore(other heldMessage) bool {
	if m.Arrived.IsZero() || other.Arrived.IsZero() || m.Arrived.Equal(other.Arrived) {
		return m.refuses
	}
	return m.Arrived.Before(other.Arrived)
}

func (o *arrivalOrder) Advance(ctx context.Context, folder string, c Cursor) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.holdsFrom(folder) {
		o.cursors[folder] = c
		return nil
	}
	delete(o.cursors, folder)
	return o.Receiver.Advance(ctx, folder, c)
}

func (o *arrivalOrder) holdsFrom(folder string) bool {
	return slices.ContainsFunc(o.held, func(m heldMessage) bool { return m.Folder == folder })
}

func (o *arrivalOrder) holds() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.held) > 0
}

func (o *arrivalOrder) noteRead(reader int, began time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.readAt[reader] = began
}

// release delivers what need wait no longer. A folder that cannot be read holds a yes up only for a while: else the answer would be lost.
func (o *arrivalOrder) release(ctx context.Context) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i := range o.held {
		m := &o.held[i]
		settled := m.refuses || o.readAt[others].After(m.seen) && (m.Folder == imap.Inbox || o.readAt[inboxReader].After(m.seen))
		if !settled && time.Since(m.seen) < o.patience {
			return o.deliverHeld(ctx, i)
		}
		m.Unread = !settled
	}
	return o.deliverHeld(ctx, len(o.held))
}

func (o *arrivalOrder) deliverHeld(ctx context.Context, count int) error {
	for range count {
		if err := o.Receiver.Deliver(ctx, o.held[0].Delivery); err != nil {
			return err
		}
		o.held = slices.Delete(o.held, 0, 1)
	}
	for _, folder := range slices.Sorted(maps.Keys(o.cursors)) {
		if o.holdsFrom(folder) {
			continue
		}
		if err := o.Receiver.Advance(ctx, folder, o.cursors[folder]); err != nil {
			return err
		}
		delete(o.cursors, folder)
	}
	return nil
}
