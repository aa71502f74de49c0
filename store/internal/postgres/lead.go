package postgres

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

const (
	// standEvery is how often a follower tries the lock. It does not queue for it,
	// because the server would grant it even to one that has frozen since.
	standEvery = 500 * time.Millisecond
	// reportAfter is how long Lead tries a failing server before it says so.
	reportAfter = 10 * time.Second
)

// Lead implements kv.Backend. It keeps the lock until work returns, also when ctx has ended.
func (d *DB) Lead(ctx context.Context, work func(context.Context)) error {
	s, err := d.stand(ctx)
	for start := time.Now(); err != nil; s, err = d.stand(ctx) {
		if time.Since(start) > reportAfter || !pause(ctx, standEvery) {
			return err
		}
	}
	defer s.close()
	term, resign := context.WithCancelCause(ctx)
	holding, release := context.WithCancel(context.WithoutCancel(ctx))
	released := make(chan struct{})
	go func() {
		defer close(released)
		resign(fmt.Errorf("the lead is lost: %w", s.keep(holding, whileFormatIsOurs("true"), func(string) {})))
	}()
	defer func() { release(); <-released }()
	work(term)
	return nil
}

// stand returns a session that has the lock.
func (d *DB) stand(ctx context.Context) (*session, error) {
	if err := d.layOut(ctx); err != nil {
		return nil, err
	}
	s, err := d.openSession(ctx)
	if err != nil {
		return nil, err
	}
	for {
		won, err := s.ask(ctx, whileFormatIsOurs(fmt.Sprintf("pg_try_advisory_lock(%d, %d)", lockSpace, leadLock)))
		if won {
			return s, nil
		}
		if err != nil || !pause(ctx, standEvery) {
			s.close()
			return nil, cmp.Or(err, ctx.Err())
		}
	}
}

// whileFormatIsOurs keeps a replica that an upgrade has left behind, and that can do nothing, out of the lead.
func whileFormatIsOurs(expression string) string {
	return fmt.Sprintf("SELECT %s FROM mayi.format WHERE version = %d", expression, kv.Format)
}
