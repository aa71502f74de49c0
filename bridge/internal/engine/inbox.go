package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// recordReadsEvery spares the disk a write for each look at a healthy inbox.
const recordReadsEvery = 5 * time.Second

// inbox is the engine's end of the mailbox watcher: it keeps the cursor and the inbox's health.
type inbox struct {
	engine  *Engine
	awake   *awakeClock
	watcher *mailer.Watcher
	// mailbox names the account, for a cursor means nothing in another.
	mailbox   string
	expecting atomic.Bool
	// unreadSince is the awake time at which reading stopped working; nil while it works.
	unreadSince atomic.Pointer[time.Duration]

	// The watcher's calls never overlap, so the rest needs no lock.
	reported bool
	// logged is the failure last logged; empty while reading works.
	logged string
	// lookupFailingSince is the awake time since which DNS has held up the next message.
	lookupFailingSince *time.Duration
}

func newInbox(e *Engine, awake *awakeClock) *inbox {
	mail := e.Config().Mail
	in := &inbox{engine: e, awake: awake, mailbox: fmt.Sprintf("%s %s %s", mail.Address, mail.Username, mail.IMAP.Host)}
	in.unreadSince.Store(new(awake.elapsed()))
	in.watcher = e.options.Account.NewWatcher(in, e.log)
	return in
}

func (in *inbox) Expecting() bool { return in.expecting.Load() }

// down reports whether the inbox has been unreadable for mail.retry_for.
func (in *inbox) down() bool {
	since := in.unreadSince.Load()
	return since != nil && in.awake.elapsed()-*since >= in.engine.Config().Mail.RetryFor
}

func (in *inbox) Cursor(ctx context.Context, folder string) (cursor mailer.Cursor, found bool, err error) {
	err = in.engine.view(ctx, func(tx *store.Tx) error {
		var stored store.Cursor
		stored, found = tx.Cursor(in.mailbox, folder)
		cursor = mailer.Cursor(stored)
		return nil
	})
	return cursor, found, err
}

func (in *inbox) Advance(ctx context.Context, folder string, cursor mailer.Cursor) error {
	in.unreadSince.Store(nil) // a long backlog is not an outage
	return in.engine.update(ctx, func(c *change) error {
		c.SaveCursor(in.mailbox, folder, store.Cursor(cursor))
		return nil
	})
}

func (in *inbox) Since(ctx context.Context) (oldest time.Time, err error) {
	err = in.engine.view(ctx, func(tx *store.Tx) error {
		for r := range tx.Requests(store.Filter{Status: store.Pending}) {
			oldest = r.CreatedAt
			break
		}
		return nil
	})
	return oldest, err
}

// Deliver holds the inbox up for a failing DNS, but for no longer than mail.retry_for.
func (in *inbox) Deliver(ctx context.Context, delivery mailer.Delivery) error {
	now, since := in.awake.elapsed(), in.lookupFailingSince
	err := in.engine.receive(ctx, delivery, since == nil || now-*since < in.engine.Config().Mail.RetryFor)
	if !errors.Is(err, mailer.ErrLookup) {
		in.lookupFailingSince = nil
	} else if since == nil {
		in.lookupFailingSince = &now
	}
	return err
}

// Report stores the result of a look at the inbox, where every replica finds it.
func (in *inbox) Report(failure error) {
	if failure == nil {
		in.unreadSince.Store(nil)
	} else {
		in.unreadSince.CompareAndSwap(nil, new(in.awake.elapsed()))
	}
	in.logChange(failure)
	first := !in.reported && !in.engine.store.Shared()
	in.reported = true
	_ = in.engine.update(context.Background(), func(c *change) error { // logged, and the next look reports again
		if failure == nil {
			c.recordRead()
		} else {
			c.recordReadFailure(failure, first)
		}
		return nil
	})
}

func (in *inbox) logChange(failure error) {
	switch {
	case failure == nil && (in.logged != "" || !in.reported):
		in.logged = ""
		in.engine.log.Info("the inbox is readable")
	case failure != nil && failure.Error() != in.logged:
		in.logged = failure.Error()
		in.engine.log.Warn("the inbox cannot be read; trying again", "error", token.Hide(in.logged))
	}
}

func (c *change) recordRead() {
	health, now := c.MailHealth(), c.Now()
	recovered := health.InboxReadableSince.IsZero() || health.InboxDown || health.InboxReadAt.After(now)
	if !recovered && now.Sub(health.InboxReadAt) < recordReadsEvery && len(c.Due(now.Add(readBeforeDeadline), 1)) == 0 {
		return
	}
	if recovered {
		health = store.MailHealth{InboxReadableSince: now, SentAt: health.SentAt, SendError: health.SendError}
	}
	health.InboxReadAt = now
	c.SaveMailHealth(health)
}

func (c *change) recordReadFailure(failure error, first bool) {
	old := c.MailHealth()
	health := old
	health.InboxReadableSince = time.Time{}
	health.InboxError, health.LoginRefused = excerpt(failure.Error(), 300), errors.Is(failure, mailer.ErrLoginRefused)
	if health != old {
		c.SaveMailHealth(health)
	}
	if !first || !health.LoginRefused {
		return
	}
	// Requests made while the daemon's first login was under way are new ones too.
	for r := range c.Requests(store.Filter{Status: store.Pending, NewestFirst: true}) {
		if r.CreatedAt.Before(c.engine.started) {
			break
		}
		if c.stillOpen(&r) {
			c.settle(&r, bySystemVia(store.Denied, wire.ViaPermanentFailure, c.say.loginRefused(health.InboxError)), store.Receipt{})
		}
	}
}
