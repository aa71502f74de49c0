package service

import (
	"context"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/store"
)

// Feed is a reader's place among the outcomes that its key may see. It reads
// them from the store, so a reader that stalls holds nothing in memory and loses nothing.
type Feed struct {
	service *Service
	caller  auth.Caller
	last    uint64
	changed <-chan struct{}
	// Close ends the subscription.
	Close func()
}

// Follow subscribes to the outcomes after an event, or from now on if after is nil.
func (s *Service) Follow(ctx context.Context, caller auth.Caller, after *uint64) (*Feed, error) {
	feed := &Feed{service: s, caller: caller}
	feed.changed, feed.Close = s.store.Watch(store.OutcomesTopic(caller.Scope()))
	err := s.view(ctx, func(tx *transaction) error {
		// An id from the future is from before a restore; waiting to reach it would drop events.
		feed.last = tx.Totals().LastEventID
		if after != nil {
			feed.last = min(feed.last, *after)
		}
		return nil
	})
	if err != nil {
		feed.Close()
		return nil, err
	}
	return feed, nil
}

// Position is the EventID after which Next goes on.
func (f *Feed) Position() uint64 { return f.last }

// Wait returns when Next may have more, or after longest. It fails once the reader's key is removed.
func (f *Feed) Wait(ctx context.Context, longest time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	return f.service.awaitChange(ctx, f.caller, f.changed)
}

// Next returns the next settled requests in commit order, without their actions;
// none when it has caught up.
func (f *Feed) Next(ctx context.Context) (settled []lifecycle.Snapshot, err error) {
	err = f.service.view(ctx, func(tx *transaction) error {
		for _, id := range tx.Outcomes(f.caller.Scope(), f.last, 64) {
			if r, found := tx.Request(id); found {
				r.Action = store.Action{Host: r.Host}
				settled = append(settled, lifecycle.SnapshotOf(r))
			}
		}
		return nil
	})
	if err != nil || len(settled) == 0 {
		return nil, err
	}
	for _, r := range settled {
		if r.Host == "" { // an agent's program fetches its own, though it may share the key
			f.service.collected(ctx, f.caller, r)
		}
	}
	f.last = settled[len(settled)-1].EventID
	return settled, nil
}
