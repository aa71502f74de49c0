// Package postgres keeps the tables in a PostgreSQL database that replicas share.
//
// Writers take turns under one advisory lock, so a transaction means the same
// here as in bbolt. No call waits for the server without a limit, and nothing
// that a frozen process holds stays held.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mayi/mayi/store/internal/kv"
)

const (
	// answerWithin bounds one exchange with the server, and the start of a transaction with all its waiting.
	answerWithin = 5 * time.Second
	// writerStall is how long the holder of the writers' lock may be silent.
	// It is under answerWithin, so that those behind a frozen writer are only delayed.
	writerStall = 3 * time.Second
	// shedFor is how long writes fail at once after one timed out, so that a queue of them does not wait in turn.
	shedFor = 200 * time.Millisecond
)

// The advisory locks are pairs of numbers: lockSpace, which spells "mayi", and one of the others.
const (
	lockSpace = 0x6d617969
	writeLock = 1
	leadLock  = 2
)

// DB is a connection to the shared tables.
type DB struct {
	// sessions configures the connections that listen and lead.
	sessions *pgx.ConnConfig
	// The writer has a pool of its own, so that readers cannot crowd it out.
	readers, writer *pgxpool.Pool
	// name tells this process's announcements from those of others.
	name string
	// laidOut is never unset: tables that vanish later are an error, not a fresh start.
	laidOut   atomic.Bool
	shedUntil atomic.Pointer[time.Time]
}

// Open connects and brings the tables up to date. If the server is away, that is left to the first call that reaches it.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	d := &DB{sessions: config.ConnConfig, name: rand.Text()}
	d.readers, err = newPool(config, config.MaxConns, readerSettings())
	if err != nil {
		return nil, err
	}
	d.writer, err = newPool(config, 1, writerSettings())
	if err != nil {
		d.readers.Close()
		return nil, err
	}
	if err := d.layOut(ctx); err != nil && (!away(err) || ctx.Err() != nil) {
		_ = d.Close()
		return nil, fmt.Errorf("the PostgreSQL store cannot be used: %w", err)
	}
	return d, nil
}

// Reached reports whether the server has answered since Open.
func (d *DB) Reached() bool { return d.laidOut.Load() }

// View implements kv.Backend.
func (d *DB) View(ctx context.Context, read func(kv.Tx) error) error {
	if err := d.layOut(ctx); err != nil {
		return err
	}
	t, err := d.begin(ctx, d.readers, (*tx).startReading)
	if err != nil {
		return err
	}
	defer t.end()
	return read(t)
}

// Update implements kv.Backend.
func (d *DB) Update(ctx context.Context, write func(kv.Tx) error) error {
	if until := d.shedUntil.Load(); until != nil && time.Now().Before(*until) {
		return errSilent
	}
	err := d.update(ctx, write)
	if errors.Is(err, errSilent) {
		d.shedUntil.Store(new(time.Now().Add(shedFor)))
	}
	return err
}

func (d *DB) update(ctx context.Context, write func(kv.Tx) error) error {
	if err := d.layOut(ctx); err != nil {
		return err
	}
	t, err := d.begin(ctx, d.writer, (*tx).startWriting)
	if err != nil {
		return err
	}
	defer t.end()
	if err := write(t); err != nil {
		return err
	}
	return t.commit()
}

// Import implements kv.Backend, in one transaction.
func (d *DB) Import(ctx context.Context, from kv.Tx) error {
	return d.Update(ctx, func(to kv.Tx) error {
		if err := kv.RequireEmpty(to); err != nil {
			return err
		}
		return kv.Pages(from, func(table kv.Table, _ kv.Span, page []kv.Pair) error { return kv.PutAll(to, table, page) })
	})
}

// Shared implements kv.Backend.
func (d *DB) Shared() bool { return true }

// Close waits for open transactions.
func (d *DB) Close() error {
	d.writer.Close()
	d.readers.Close()
	return nil
}
