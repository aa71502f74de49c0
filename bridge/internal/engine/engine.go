// Package engine is the life of a request: judge, ask, wait, settle.
//
// Every way of asking goes through [Engine.Ask], and every outcome through
// change.settle, in the transaction that also checks the deadline and writes the
// grant and the audit entry. Nothing is told before it is on disk. After a crash
// a mail may go out twice; a decision never happens twice.
package engine

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Options is what an engine is made of.
type Options struct {
	Config  *config.Config
	Store   *store.Store
	Account *mailer.Account
	Log     *slog.Logger
	// Now times retries and pacing. Deadlines follow the store's clock.
	Now func() time.Time
	// Tick is how often the clocks are looked at.
	Tick time.Duration
	// LookupTXT replaces the system's resolver for DKIM.
	LookupTXT func(ctx context.Context, name string) ([]string, error)
	// OnOutcome, if set, is told of each request that this engine settles.
	OnOutcome func(store.Request)
}

// Engine is safe for concurrent use. Its errors are *wire.Error, fit to show to the caller.
type Engine struct {
	options  Options
	store    *store.Store
	log      *slog.Logger
	settings atomic.Pointer[settings]
	started  time.Time
	// looks holds a chan struct{} of maxLooks places under each key's name.
	looks sync.Map
	// writeFailed is set by a failed write, and cleared by a probe of the store.
	writeFailed atomic.Bool
	probing     sync.Mutex
	// awake is nil unless this engine does the mail.
	awake atomic.Pointer[awakeClock]
}

// New returns an engine that can take requests. Mail and deadlines wait for [Engine.Run].
func New(ctx context.Context, options Options) *Engine {
	e := &Engine{options: options, store: options.Store, log: options.Log, started: options.Now()}
	e.settings.Store(newSettings(options.Config))
	if !e.store.Shared() {
		// Do this before serving, or the last run's refused login would deny this run's first requests.
		_ = e.update(ctx, (*change).takeOver) // Run tries again
	}
	return e
}

// Config returns the settings in force. They must not be changed.
func (e *Engine) Config() *config.Config { return e.settings.Load().Config }

// change is a transaction, with the settings that hold during it.
type change struct {
	*store.Tx
	engine   *Engine
	settings *settings
	say      phrases
}

// update runs apply under the rules of [store.Store.Update].
func (e *Engine) update(ctx context.Context, apply func(*change) error) error {
	err := e.store.Update(ctx, func(tx *store.Tx) error {
		current := e.settings.Load()
		return apply(&change{Tx: tx, engine: e, settings: current, say: phrases{current.Language}})
	})
	if e.noteFailure(ctx, err) {
		e.writeFailed.Store(true)
	}
	return e.public(ctx, err)
}

func (e *Engine) view(ctx context.Context, read func(*store.Tx) error) error {
	err := e.store.View(ctx, read)
	e.noteFailure(ctx, err)
	return e.public(ctx, err)
}

// noteFailure reports whether err is the store's own failure, during which no reply can count.
func (e *Engine) noteFailure(ctx context.Context, err error) bool {
	if _, refused := errors.AsType[*wire.Error](err); err == nil || refused || ctx.Err() != nil {
		return false
	}
	if awake := e.awake.Load(); awake != nil {
		awake.interrupt()
	}
	return true
}

// public keeps the details of a store's failure for the log.
func (e *Engine) public(ctx context.Context, err error) error {
	if _, refused := errors.AsType[*wire.Error](err); err == nil || refused {
		return err
	}
	if ctx.Err() == nil {
		e.log.Error("the store failed", "error", err)
	}
	return errStore()
}

// audit appends an entry and, once that is on disk, logs it.
func (c *change) audit(level slog.Level, entry store.Entry) {
	entry.Detail, entry.MessageID = token.Hide(entry.Detail), token.Hide(entry.MessageID)
	c.Audit(entry)
	log := c.engine.log
	if !log.Enabled(context.Background(), level) {
		return
	}
	detail := entry.Detail
	if entry.Event == store.EventAsked || entry.Event == store.EventVote {
		detail = "" // an agent's or a person's own words, which may hold secrets
	}
	c.AfterCommit(func() {
		var attrs []slog.Attr
		for _, pair := range [][2]string{
			{"request", entry.RequestID}, {"grant", entry.GrantID}, {"actor", entry.Actor},
			{"status", string(entry.Status)}, {"via", entry.Via}, {"detail", detail},
		} {
			if pair[1] != "" {
				attrs = append(attrs, slog.String(pair[0], pair[1]))
			}
		}
		log.LogAttrs(context.Background(), level, string(entry.Event), attrs...)
	})
}
