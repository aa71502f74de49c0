// Package bolt keeps the tables in one bbolt file.
package bolt

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"

	"github.com/mayi/mayi/store/internal/kv"
)

// DB is an open file. It belongs to one process.
type DB struct {
	db  *bbolt.DB
	now func() time.Time
}

// View implements kv.Backend.
func (d *DB) View(_ context.Context, read func(kv.Tx) error) error {
	return unpanicked(func() error {
		return d.db.View(func(t *bbolt.Tx) error { return read(tx{t, d.now}) })
	})
}

// Update implements kv.Backend.
func (d *DB) Update(_ context.Context, write func(kv.Tx) error) error {
	return unpanicked(func() error {
		return d.db.Update(func(t *bbolt.Tx) error {
			// Grow in proportion: bbolt's own step would make the smallest store 16 MiB.
			d.db.AllocSize = int(min(max(t.Size()/8, 128<<10), 16<<20))
			return write(tx{t, d.now})
		})
	})
}

// Shared implements kv.Backend.
func (d *DB) Shared() bool { return false }

// Listen returns at once: no other process writes.
func (d *DB) Listen(context.Context, func([]string)) {}

// Lead calls work at once: the file's lock already makes this process the only one.
func (d *DB) Lead(ctx context.Context, work func(context.Context)) error {
	work(ctx)
	return nil
}

// Backup implements kv.Backend.
func (d *DB) Backup(_ context.Context, w io.Writer) error {
	return d.db.View(func(t *bbolt.Tx) error {
		_, err := t.WriteTo(w)
		return err
	})
}

// Close waits for open transactions.
func (d *DB) Close() error { return d.db.Close() }

// unpanicked turns bbolt's way of meeting a damaged page, a panic or a memory fault, into an error.
func unpanicked(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a transaction broke down: %v", cause)
		}
	}()
	return use()
}
