package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// link is where the runner stands with the daemon.
type link struct {
	// stale is set when the daemon should hear of a change, and hangUp then ends the long poll.
	stale  bool
	hangUp context.CancelFunc
	// waiters are told how the next sync went.
	waiters []chan<- error
	failure error
}

// resync is called with mu held.
func (l *link) resync() {
	l.stale = true
	if l.hangUp != nil {
		l.hangUp()
	}
}

// awaitSync returns once the daemon has heard how things stand now, or could not be told.
func (r *runner) awaitSync() error {
	synced := make(chan error, 1)
	r.mu.Lock()
	r.waiters = append(r.waiters, synced)
	r.resync()
	r.mu.Unlock()
	select {
	case err := <-synced:
		return err
	case <-r.ctx.Done():
		return errInterrupted
	}
}

// listen is the only one to sync, so the daemon hears of changes in their order.
func (r *runner) listen() {
	pause := &backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, Multiplier: 2, MaxInterval: time.Second}
	for r.ctx.Err() == nil {
		orders, err := r.exchange(r.ctx, wire.LongestSync)
		if errors.Is(err, context.Canceled) {
			continue
		}
		for _, order := range orders {
			err = cmp.Or(r.take(order), err) // one that fails must not hold up a stop
		}
		r.mu.Lock()
		if err != nil && r.failure == nil {
			r.Log.Warn("out of touch with the daemon, and trying again", "error", err)
		}
		r.failure, r.stale = err, r.stale || err != nil
		r.schedule()
		r.mu.Unlock()
		if err != nil {
			select {
			case <-time.After(pause.NextBackOff()):
			case <-r.ctx.Done():
			}
		} else if pause.Reset(); len(orders) == 0 {
			r.expire(r.ctx)
		}
	}
}

// exchange syncs once, and then posts the reports. It waits for orders only if there is nothing to tell.
func (r *runner) exchange(ctx context.Context, wait time.Duration) ([]wire.Order, error) {
	projects, unreadable := r.Home.Projects()
	poll, hangUp := context.WithCancel(ctx)
	defer hangUp()
	r.mu.Lock()
	if unreadable == nil {
		r.projects = projects
	}
	sessions, waiters := r.sorted(), r.waiters
	sync := r.describe(sessions)
	reports := map[*session][]wire.Request{}
	for _, s := range sessions {
		reports[s] = slices.Clone(s.Outbox)
	}
	if r.stale {
		wait = 0
	} else {
		r.hangUp = hangUp
	}
	r.stale, r.waiters = false, nil
	r.mu.Unlock()

	orders, err := r.daemon.Sync(poll, r.id, sync, wait)
	for _, s := range sessions {
		if err == nil && s.orphaned { // which only this goroutine uses
			err = r.withdrawOrphans(ctx, s.ID)
			s.orphaned = err != nil
		}
	}
	for _, waiter := range waiters {
		waiter <- err
	}
	if err != nil {
		return nil, cmp.Or(poll.Err(), err)
	}
	r.mu.Lock()
	for _, s := range sessions {
		s.listed = true
		s.Orders = slices.DeleteFunc(s.Orders, func(id string) bool { return slices.Contains(sync.Taken, id) })
	}
	r.mu.Unlock()
	for _, s := range sessions {
		r.send(ctx, s, reports[s])
	}
	return orders, nil
}

// describe is called with mu held.
func (r *runner) describe(sessions []*session) wire.Sync {
	sync := wire.Sync{Machine: r.machine}
	for _, p := range r.projects {
		sync.Projects = append(sync.Projects, wire.Project{Name: p.Name, Tier: p.Tier})
	}
	for _, s := range sessions {
		sync.Runs = append(sync.Runs, wire.Run{SessionID: s.ID, State: s.State, Host: s.title(), ProjectID: s.Project, Goal: s.headline()})
		if !s.unsaved {
			sync.Taken = append(sync.Taken, s.Orders...)
		}
	}
	return sync
}

// send posts reports from the head of a session's outbox. What fails is tried again after the next sync.
func (r *runner) send(ctx context.Context, s *session, reports []wire.Request) {
	for _, report := range reports {
		if report.FactsFollow { // they are kept, since a second try must be the same request
			report.FactsFollow = false
			report = adapt.WithChanges(ctx, r.daemon, report)
			r.mu.Lock()
			s.Outbox[0] = report
			_ = r.save(s)
			r.mu.Unlock()
		}
		_, err := r.daemon.Create(ctx, report)
		if hasCode(err, wire.CodeInvalidRequest, wire.CodeTooLarge) { // the end must be heard, even if its words cannot be
			bare := driver.Report("", fmt.Errorf("its report could not be mailed (%w); 'mayi sessions log %s' shows it", err, s.ID), "")
			bare.SessionID, bare.RelayKey, bare.NoReply = s.ID, report.RelayKey, report.NoReply
			_, err = r.daemon.Create(ctx, bare)
		}
		if err != nil {
			r.Log.Warn("a report waits", "session", s.ID, "error", err)
			return
		}
		r.mu.Lock()
		if s.Outbox = s.Outbox[1:]; s.rests() && !s.Since.IsZero() {
			s.Since = r.Now() // a session is kept from its last mail
		}
		_ = r.save(s)
		r.mu.Unlock()
	}
}

// withdrawOrphans cancels the requests of an agent that died with its runner, so that nobody answers them in vain.
func (r *runner) withdrawOrphans(ctx context.Context, id string) error {
	page, err := r.daemon.List(ctx, wire.Query{SessionID: id, Status: wire.StatusPending})
	for _, pending := range page.Approvals {
		if pending.Kind != wire.KindReport && !pending.Parked {
			_, _ = r.daemon.Cancel(ctx, pending.ID) // else it expires
		}
	}
	return err
}
