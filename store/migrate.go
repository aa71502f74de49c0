package store

import (
	"context"
	"fmt"

	"github.com/mayi/mayi/store/internal/kv"
)

// A back end that finds an older format raises it, so that older releases keep out, and sets kv.Migrating in the
// same transaction. The records are then rewritten here, a page to a transaction, since a store may be larger than
// memory. Each page is committed with the progress, so after a crash, or on another replica, no row is done twice.

// migrationStep passes every row of a table to rewrite, in order.
type migrationStep struct {
	table   kv.Table
	rewrite func(*Tx, kv.Pair)
}

// progress is the value of kv.Migrating. The back end starts it as "{}".
type progress struct {
	Step int    `json:"step"`
	Next []byte `json:"next"`
}

// migrate returns once the records are in this release's format. All other use of the store waits for it.
func (s *Store) migrate(ctx context.Context) error {
	if s.migrated.Load() {
		return nil
	}
	if s.closed.Err() != nil {
		return errClosed
	}
	var unfinished bool
	err := s.backend.View(ctx, func(raw kv.Tx) (err error) {
		_, unfinished, err = raw.Get(kv.Values, kv.Migrating)
		return err
	})
	for err == nil && unfinished {
		err = s.enqueue(ctx, func(t *Tx) error {
			unfinished = t.migratePage()
			return nil
		})
		if err != nil {
			return fmt.Errorf("migrating the store to format %d, which goes on at the next start: %w", kv.Format, err)
		}
	}
	if err == nil {
		s.migrated.Store(true)
	}
	return err
}

func (t *Tx) migratePage() (unfinished bool) {
	at, found := load[progress](t, kv.Values, kv.Migrating)
	if !found {
		return false // another replica has finished
	}
	step := toFormat3[at.Step]
	span := kv.Span{Low: string(at.Next), Limit: kv.PageSize(step.table)}
	page := t.scan(step.table, span)
	for _, pair := range page {
		step.rewrite(t, pair)
		at.Next = []byte(after(pair.Key))
	}
	if len(page) < span.Limit {
		at = progress{Step: at.Step + 1}
	}
	if at.Step == len(toFormat3) {
		t.delete(kv.Values, kv.Migrating)
		return false
	}
	t.put(kv.Values, kv.Migrating, encode(t, at))
	return true
}
