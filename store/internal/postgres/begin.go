package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mayi/mayi/store/internal/kv"
)

// begin starts a transaction. Nothing has happened yet if that fails, so a
// connection that died in the pool, as all do at a restart, is replaced unseen.
func (d *DB) begin(ctx context.Context, pool *pgxpool.Pool, start func(*tx, context.Context) error) (t *tx, err error) {
	err = bounded(ctx, func(limited context.Context) error {
		for retried := false; ; retried = true {
			conn, err := pool.Acquire(limited)
			if err != nil {
				return err
			}
			t = &tx{ctx: ctx, db: d, conn: conn}
			err = start(t, limited)
			if err == nil {
				return nil
			}
			dead := conn.Conn().IsClosed()
			t.end()
			if !dead || ctx.Err() != nil {
				return err
			}
			pool.Reset()
			if retried || limited.Err() != nil {
				return err
			}
		}
	})
	return t, err
}

// queueClock also reads the format, which a newer replica may raise at any time.
func (t *tx) queueClock(batch *pgx.Batch) {
	batch.Queue("SELECT clock_timestamp(), coalesce(max(version), 0) FROM mayi.format").QueryRow(func(row pgx.Row) error {
		var format int
		if err := row.Scan(&t.clock, &format); err != nil {
			return err
		}
		t.clockRead = time.Now()
		return checkFormat(format)
	})
}

func (t *tx) startReading(ctx context.Context) error {
	batch := new(pgx.Batch)
	batch.Queue("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
	t.queueClock(batch)
	return t.conn.SendBatch(ctx, batch).Close()
}

func (t *tx) startWriting(ctx context.Context) error {
	t.unsent, t.values = map[kv.Table]map[string][]byte{}, map[string][]byte{}
	return t.lock(ctx, func(batch *pgx.Batch) {
		t.queueClock(batch)
		batch.Queue("SELECT key, value FROM " + qualified(kv.Values)).Query(func(rows pgx.Rows) error {
			pairs, err := pgx.CollectRows(rows, scanPair)
			for _, pair := range pairs {
				t.values[pair.Key] = pair.Value
			}
			return err
		})
	})
}

// lock takes the writers' lock, and in the same round trip runs what then adds.
// Under READ COMMITTED those statements see the last holder's commit; a
// stricter level would take its snapshot before the wait.
func (t *tx) lock(ctx context.Context, then func(*pgx.Batch)) error {
	const lockTimedOut = "55P03"
	for {
		batch := new(pgx.Batch)
		batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
		batch.Queue("SELECT pg_advisory_xact_lock($1, $2)", lockSpace, writeLock)
		then(batch)
		if err := t.conn.SendBatch(ctx, batch).Close(); sqlState(err) != lockTimedOut {
			return err
		}
		if err := exec(ctx, t.conn.Conn(), "ROLLBACK;"+evictStalledWriter()); err != nil {
			return err
		}
	}
}

// evictStalledWriter ends the session of a writer that froze or was cut off in
// the middle of an exchange, where the server's own idle timer does not run.
func evictStalledWriter() string {
	return fmt.Sprintf(`
		SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND granted AND (classid, objid, objsubid) = (%d, %d, 2)
			AND datname = current_database() AND usename = current_user
			AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '%d ms'`,
		lockSpace, writeLock, writerStall.Milliseconds())
}
