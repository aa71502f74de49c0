package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mayi/mayi/store/internal/kv"
)

// sendAbove bounds the writes that are held back, in bytes, and with them the length of an exchange.
const sendAbove = 1 << 20

// tx holds writes back until a scan needs them or it commits, and then sends
// them in the same round trip, as at most two statements for each table.
type tx struct {
	ctx  context.Context
	db   *DB
	conn *pgxpool.Conn
	// clock is the server's time, which arrived at clockRead.
	clock, clockRead time.Time
	// err is the first failed exchange, after which the server has given the transaction up.
	err error
	// fetched holds the rows of fetchedTable that were last expected.
	fetched      map[string][]byte
	fetchedTable kv.Table

	// The rest is nil in a reader. In unsent and values, a nil value is a deleted row.
	unsent     map[kv.Table]map[string][]byte
	unsentSize int
	values     map[string][]byte
	topics     []string
}

func (t *tx) Now() time.Time { return t.clock.Add(time.Since(t.clockRead)).Truncate(time.Microsecond) }

func (t *tx) Get(table kv.Table, key string) ([]byte, bool, error) {
	value, known := t.unsent[table][key]
	if table == kv.Values && t.values != nil {
		value, known = t.values[key], true
	} else if !known && table == t.fetchedTable {
		value, known = t.fetched[key]
	}
	if known {
		return value, value != nil, nil
	}
	pairs, err := t.query(new(pgx.Batch), "SELECT key, value FROM "+qualified(table)+" WHERE key = $1", []byte(key))
	if err != nil || len(pairs) == 0 {
		return nil, false, err
	}
	return pairs[0].Value, true, nil
}

func (t *tx) Expect(table kv.Table, keys []string) error {
	batch, raw := new(pgx.Batch), make([][]byte, len(keys))
	t.fetched, t.fetchedTable = map[string][]byte{}, table
	for i, key := range keys {
		raw[i] = []byte(key)
	}
	t.queueWrites(batch, table)
	pairs, err := t.query(batch, "SELECT key, value FROM "+qualified(table)+" WHERE key = ANY($1)", raw)
	for _, pair := range pairs {
		t.fetched[pair.Key] = pair.Value
	}
	return err
}

func (t *tx) Scan(table kv.Table, span kv.Span) ([]kv.Pair, error) {
	sql, args := "SELECT key, value FROM "+qualified(table)+" WHERE key >= $2", []any{span.Limit, []byte(span.Low)}
	if span.High != "" {
		sql, args = sql+" AND key < $3", append(args, []byte(span.High))
	}
	sql += " ORDER BY key"
	if span.Reverse {
		sql += " DESC"
	}
	batch := new(pgx.Batch)
	t.queueWrites(batch, table)
	return t.query(batch, sql+" LIMIT $1", args...)
}

// query ends a batch with a statement that returns rows.
func (t *tx) query(batch *pgx.Batch, sql string, args ...any) (pairs []kv.Pair, err error) {
	batch.Queue(sql, args...).Query(func(rows pgx.Rows) (err error) {
		pairs, err = pgx.CollectRows(rows, scanPair)
		return err
	})
	if err := t.send(batch); err != nil {
		return nil, err
	}
	return pairs, nil
}

func scanPair(row pgx.CollectableRow) (kv.Pair, error) {
	var key, value []byte
	err := row.Scan(&key, &value)
	return kv.Pair{Key: string(key), Value: value}, err
}

func (t *tx) Put(table kv.Table, key string, value []byte) error {
	return t.hold(table, key, append([]byte{}, value...)) // never nil, which stands for a deletion
}

func (t *tx) Delete(table kv.Table, key string) error { return t.hold(table, key, nil) }

func (t *tx) hold(table kv.Table, key string, value []byte) error {
	if t.unsent == nil {
		return errors.New("the transaction is read-only")
	}
	if table == t.fetchedTable {
		delete(t.fetched, key)
	}
	if t.unsent[table] == nil {
		t.unsent[table] = map[string][]byte{}
	}
	t.unsent[table][key] = value
	if table == kv.Values {
		t.values[key] = value
	}
	t.unsentSize += len(key) + len(value)
	if t.unsentSize < sendAbove {
		return t.err
	}
	return t.send(t.allWrites())
}

func (t *tx) allWrites() *pgx.Batch {
	batch := new(pgx.Batch)
	for table := range t.unsent {
		t.queueWrites(batch, table)
	}
	t.unsentSize = 0
	return batch
}

func (t *tx) queueWrites(batch *pgx.Batch, table kv.Table) {
	var keys, values, deleted [][]byte
	for key, value := range t.unsent[table] {
		if value == nil {
			deleted = append(deleted, []byte(key))
		} else {
			keys, values = append(keys, []byte(key)), append(values, value)
		}
	}
	delete(t.unsent, table)
	if len(deleted) > 0 {
		batch.Queue("DELETE FROM "+qualified(table)+" WHERE key = ANY($1)", deleted)
	}
	if len(keys) > 0 {
		batch.Queue("INSERT INTO "+qualified(table)+` SELECT * FROM unnest($1::bytea[], $2::bytea[])
			ON CONFLICT (key) DO UPDATE SET value = excluded.value`, keys, values)
	}
}

func (t *tx) Announce(topics []string) error {
	t.topics = append(t.topics, topics...)
	return t.err
}

func (t *tx) send(batch *pgx.Batch) error {
	if t.err == nil {
		t.err = bounded(t.ctx, func(ctx context.Context) error { return t.conn.SendBatch(ctx, batch).Close() })
	}
	return t.err
}

func (t *tx) commit() error {
	if t.err != nil {
		return t.err
	}
	batch := t.allWrites()
	for _, payload := range encodeTopics(t.db.name, t.topics) {
		batch.Queue("SELECT pg_notify($1, $2)", channel, payload)
	}
	batch.Queue("COMMIT")
	if err := t.send(batch); err != nil {
		return fmt.Errorf("the commit was not confirmed: %w", err)
	}
	return nil
}

// end undoes what is not committed, and gives the connection back if it is sound.
func (t *tx) end() {
	const idle = 'I'
	conn := t.conn.Conn()
	if !conn.IsClosed() && (conn.PgConn().TxStatus() == idle || exec(context.WithoutCancel(t.ctx), conn, "ROLLBACK") == nil) {
		t.conn.Release()
	} else {
		hangUp(t.conn.Hijack())
	}
}
