// Package service is the transactions around package lifecycle: it loads a request, lets
// the lifecycle change it, and stores the result with its audit entries, mail and grants.
//
// Nothing is told before it is on disk. After a crash a mail may go out twice; a decision
// never happens twice. Requests leave as [lifecycle.Snapshot], which holds no reply token.
package service

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/daemon/internal/uptime"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Options is what a service is made of.
type Options struct {
	Config *config.Config
	Store  *store.Store
	Log    *slog.Logger
	// OnOutcome, if set, is told of each request that this daemon settles.
	OnOutcome func(lifecycle.Snapshot)
}

// Service is safe for concurrent use. Its errors are *wire.Error, fit to show to the caller.
type Service struct {
	store     *store.Store
	log       *slog.Logger
	onOutcome func(lifecycle.Snapshot)
	settings  atomic.Pointer[settings]
	// readSlots holds a chan struct{} of maxReaders places under each key's name.
	readSlots sync.Map
	// writeFailed is set by a failed write, and cleared by a probe of the store.
	writeFailed atomic.Bool
	probing     sync.Mutex
	// notBackup is set once the store is known to be no backup, or has been disarmed.
	notBackup atomic.Bool
	// uptime is nil unless this daemon leads.
	uptime atomic.Pointer[uptime.Clock]
}

// New returns a service that can take requests. Mail and deadlines are the work of the leader's loops.
func New(options Options) *Service {
	s := &Service{store: options.Store, log: options.Log, onOutcome: options.OnOutcome}
	s.settings.Store(newSettings(options.Config))
	return s
}

// Config returns the settings in force. They must not be changed.
func (s *Service) Config() *config.Config { return s.settings.Load().Config }

// Location is the zone in which times are shown.
func (s *Service) Location() *time.Location { return s.settings.Load().location() }

// Words speaks the language of the settings in force.
func (s *Service) Words() text.Words { return text.In(s.Config().Language) }

// update runs apply under the rules of [store.Store.Update].
func (s *Service) update(ctx context.Context, apply func(*transaction) error) error {
	err := s.disarmIfBackup(ctx)
	if err == nil {
		err = s.store.Update(ctx, func(tx *store.Tx) error { return apply(s.begin(tx)) })
	}
	if s.noteFailure(ctx, err) {
		s.writeFailed.Store(true)
	}
	return s.public(ctx, err)
}

// updateAs is update for a caller whose key must still be in force.
func (s *Service) updateAs(ctx context.Context, caller auth.Caller, apply func(*transaction) error) error {
	return s.update(ctx, func(tx *transaction) error {
		if err := tx.settings.keys.Admit(caller); err != nil {
			return err
		}
		return apply(tx)
	})
}

func (s *Service) view(ctx context.Context, read func(*transaction) error) error {
	err := s.disarmIfBackup(ctx)
	if err == nil {
		err = s.store.View(ctx, func(tx *store.Tx) error { return read(s.begin(tx)) })
	}
	s.noteFailure(ctx, err)
	return s.public(ctx, err)
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*wire.Error](err)
	return refused
}

// noteFailure reports whether err is the store's own failure, during which no reply can count.
func (s *Service) noteFailure(ctx context.Context, err error) bool {
	if err == nil || isRefusal(err) || ctx.Err() != nil {
		return false
	}
	if clock := s.uptime.Load(); clock != nil {
		clock.Interrupt()
	}
	return true
}

// public keeps the details of a store's failure for the log.
func (s *Service) public(ctx context.Context, err error) error {
	if err == nil || isRefusal(err) {
		return err
	}
	if ctx.Err() == nil {
		s.log.Error("the store failed", "error", err)
	}
	return errStore()
}
