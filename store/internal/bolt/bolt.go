// Package bolt keeps the tables in one bbolt file.
package bolt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"

	"github.com/mayi/mayi/store/internal/kv"
)

// DB is an open file. It belongs to one process.
type DB struct {
	db  *bbolt.DB
	now func() time.Time
	// committing is held through a write. flushed is the last transaction known to be on disk.
	committing sync.Mutex
	flushed    atomic.Int64
	// damaged is set once a transaction has met damage, so that the next start checks the whole file.
	damaged atomic.Bool
}

// View implements kv.Backend.
func (d *DB) View(_ context.Context, read func(kv.Tx) error) error {
	return d.view(func(t *bbolt.Tx) error { return read(tx{t, d.now}) })
}

// view waits for the flush of what it would read: bbolt shows a commit to readers just before that.
func (d *DB) view(read func(*bbolt.Tx) error) error {
	return d.noting(func() error {
		t, err := d.db.Begin(false)
		if err == nil && int64(t.ID()) > d.flushed.Load() {
			_ = t.Rollback() // or a writer that must grow the map would wait for us, and we for it
			d.committing.Lock()
			t, err = d.db.Begin(false)
			d.committing.Unlock()
		}
		if err != nil {
			return err
		}
		defer func() { _ = t.Rollback() }()
		return read(t)
	})
}

// Update implements kv.Backend.
func (d *DB) Update(_ context.Context, write func(kv.Tx) error) error {
	return d.update(func(t *bbolt.Tx) error { return write(tx{t, d.now}) })
}

func (d *DB) update(write func(*bbolt.Tx) error) error {
	d.committing.Lock()
	defer d.committing.Unlock()
	var id int
	err := d.noting(func() error {
		return d.db.Update(func(t *bbolt.Tx) error {
			// Grow in proportion: bbolt's own step would make the smallest store 16 MiB.
			d.db.AllocSize = int(min(max(t.Size()/8, 128<<10), 16<<20))
			id = t.ID()
			return write(t)
		})
	})
	if err == nil {
		d.flushed.Store(int64(id))
	}
	return err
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
	return d.view(func(t *bbolt.Tx) error {
		_, err := t.WriteTo(w)
		return err
	})
}

// Close waits for open transactions.
func (d *DB) Close() error {
	path := d.db.Path()
	err := d.db.Close()
	if err == nil && path != "" && !d.damaged.Load() {
		markClean(path)
	}
	return err
}

func (d *DB) noting(use func() error) error {
	err := unpanicked(use)
	if errors.Is(err, errBroken) || errors.Is(err, errChecksum) {
		d.damaged.Store(true)
	}
	return err
}

var errBroken = errors.New("a transaction broke down")

// unpanicked turns bbolt's way of meeting a damaged page, a panic or a memory fault, into an error.
func unpanicked(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errBroken, cause)
		}
	}()
	return use()
}
