// Package inbox is the daemon's end of the mailbox watcher. It turns each message into
// a [lifecycle.Incoming], and keeps the cursors and the inbox's health in the store.
package inbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/outbox"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Records is the part of the service that the inbox uses.
type Records interface {
	Config() *config.Config
	Stale(context.Context) (bool, error)
	Letter(ctx context.Context, tokens []string) ([]string, error)
	Receive(context.Context, lifecycle.Incoming) error
	Skip(context.Context, store.Cause) error
	Cursor(ctx context.Context, mailbox, folder string) (store.Cursor, bool, error)
	SaveCursor(ctx context.Context, mailbox, folder string, cursor store.Cursor) error
	OldestPending(context.Context) (time.Time, error)
	InboxRead(context.Context) error
	InboxFails(ctx context.Context, cause store.Cause, loginRefused bool, newSince time.Time) error
}

// Options is what an inbox is made of.
type Options struct {
	Records Records
	// Uptime is how long the daemon has run.
	Uptime func() time.Duration
	Log    *slog.Logger
	// Started, unless zero, is when the daemon began to take requests. If its first login is refused, they are denied.
	Started time.Time
	// LookupTXT replaces the system's resolver for DKIM.
	LookupTXT func(ctx context.Context, name string) ([]string, error)
}

// Inbox is a [mailer.Receiver]. It lasts as long as the daemon leads.
type Inbox struct {
	Options
	// mailbox names the account, for a cursor means nothing in another.
	mailbox   string
	expecting atomic.Bool
	// unreadSince is the uptime at which reading stopped working; nil while it works.
	unreadSince atomic.Pointer[time.Duration]

	// Calls of Deliver and Report never overlap, so the rest needs no lock.
	reported bool
	// logged is the failure last logged; empty while reading works.
	logged string
	// lookupFailingSince is the uptime since which DNS has held up the next message.
	lookupFailingSince *time.Duration
}

// New returns an inbox that has not been read yet.
func New(options Options) *Inbox {
	mail := options.Records.Config().Mail
	in := &Inbox{Options: options, mailbox: fmt.Sprintf("%s %s %s", mail.Address, mail.Username, mail.IMAP.Host)}
	in.unreadSince.Store(new(options.Uptime()))
	return in
}

// Expect says whether any reply is awaited, and returns what was said before.
func (in *Inbox) Expect(pending bool) bool { return in.expecting.Swap(pending) }

// Expecting returns what Expect was last told.
func (in *Inbox) Expecting() bool { return in.expecting.Load() }

// Down reports whether the inbox has been unreadable for mail.retry_for.
func (in *Inbox) Down() bool { return in.outlastsRetries(in.unreadSince.Load()) }

func (in *Inbox) outlastsRetries(since *time.Duration) bool {
	return since != nil && in.Uptime()-*since >= in.Records.Config().Mail.RetryFor
}

// Cursor returns what Advance last stored.
func (in *Inbox) Cursor(ctx context.Context, folder string) (mailer.Cursor, bool, error) {
	cursor, found, err := in.Records.Cursor(ctx, in.mailbox, folder)
	return mailer.Cursor(cursor), found, err
}

// Advance stores how far a folder has been read.
func (in *Inbox) Advance(ctx context.Context, folder string, cursor mailer.Cursor) error {
	in.unreadSince.Store(nil) // a long backlog is not an outage
	return in.Records.SaveCursor(ctx, in.mailbox, folder, store.Cursor(cursor))
}

// Since is the time from which mail may answer a pending request.
func (in *Inbox) Since(ctx context.Context) (time.Time, error) { return in.Records.OldestPending(ctx) }

// Deliver holds the inbox up for a failing DNS, but for no longer than mail.retry_for.
func (in *Inbox) Deliver(ctx context.Context, delivery mailer.Delivery) error {
	err := in.receive(ctx, delivery, !in.outlastsRetries(in.lookupFailingSince))
	if !errors.Is(err, mailer.ErrLookup) {
		in.lookupFailingSince = nil
	} else if in.lookupFailingSince == nil {
		in.lookupFailingSince = new(in.Uptime())
	}
	return err
}

// Report stores the result of reading the folders. If that fails, the store has logged why, and the next report tries again.
func (in *Inbox) Report(failure error) {
	in.logChange(failure)
	var newSince time.Time
	if !in.reported {
		newSince, in.reported = in.Started, true
	}
	if failure == nil {
		in.unreadSince.Store(nil)
		_ = in.Records.InboxRead(context.Background())
		return
	}
	in.unreadSince.CompareAndSwap(nil, new(in.Uptime()))
	_ = in.Records.InboxFails(context.Background(), outbox.CauseOf(failure), errors.Is(failure, mailer.ErrLoginRefused), newSince)
}

func (in *Inbox) logChange(failure error) {
	switch {
	case failure == nil && (in.logged != "" || !in.reported):
		in.logged = ""
		in.Log.Info("the inbox is readable")
	case failure != nil && failure.Error() != in.logged:
		in.logged = failure.Error()
		in.Log.Warn("the inbox cannot be read; trying again", "error", token.Hide(in.logged))
	}
}
