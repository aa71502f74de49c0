package engine

import (
	"context"

	"github.com/mayi/mayi/store"
)

// Feed is a reader's place among the outcomes that its key may see. It reads
// them from the store, so a reader that stalls holds nothing in memory and loses nothing.
type Feed struct {
	engine *Engine
	caller Caller
	last   uint64
	// Changed signals that Next may have more.
	Changed <-chan struct{}
	// Close ends the subscription.
	Close func()
}

// Follow subscribes to the outcomes after an event, or from now on if after is nil.
func (e *Engine) Follow(ctx context.Context, caller Caller, after *uint64) (*Feed, error) {
	feed := &Feed{engine: e, caller: caller}
	feed.Changed, feed.Close = e.store.Watch(store.OutcomesTopic(caller.scope()))
	err := e.view(ctx, func(tx *store.Tx) error {
		// An id from the future is from before a restore; waiting to reach it would drop events.
		if feed.last = tx.Totals().LastEventID; after != nil {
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

// Next returns the next settled requests in commit order, without their actions;
// none when it has caught up. It fails once the caller's key is removed.
func (f *Feed) Next(ctx context.Context) (settled []store.Request, err error) {
	if err := f.engine.settings.Load().admit(f.caller); err != nil {
		return nil, err
	}
	err = f.engine.view(ctx, func(tx *store.Tx) error {
		for _, id := range tx.Outcomes(f.caller.scope(), f.last, 64) {
			if r, found := tx.Request(id); found {
				r.Action = store.Action{}
				settled = append(settled, r)
			}
		}
		return nil
	})
	if err != nil || len(settled) == 0 {
		return nil, err
	}
	f.last = settled[len(settled)-1].EventID
	return settled, nil
}
