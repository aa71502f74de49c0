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
	// marking is held while a backup has kv.IsBackup set.
	marking sync.Mutex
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

// Backup implements kv.Backend. bbolt copies a snapshot page by page, so the mark is set for just as long as it takes
// to open one. After a crash in that moment the store is taken for a backup, which ends what is live and allows nothing.
func (d *DB) Backup(ctx context.Context, w io.Writer) error {
	d.marking.Lock()
	var wasBackup bool
	err := d.Update(ctx, func(t kv.Tx) (err error) {
		if _, wasBackup, err = t.Get(kv.Values, kv.IsBackup); err != nil {
			return err
		}
		return t.Put(kv.Values, kv.IsBackup, nil)
	})
	if err != nil {
		d.marking.Unlock()
		return err
	}
	unmark := sync.OnceValue(func() error {
		defer d.marking.Unlock()
		if wasBackup {
			return nil
		}
		return d.Update(ctx, func(t kv.Tx) error { return t.Delete(kv.Values, kv.IsBackup) })
	})
	err = d.view(func(t *bbolt.Tx) error {
		go unmark() //nolint:errcheck // The result is read below. A write that must grow the map waits for this snapshot.
		_, err := t.WriteTo(w)
		return err
	})
	return errors.Join(err, unmark())
}

// Close waits for open transactions.
func (d *DB) Close() error {
	path := d.db.Path()
	if path != "" {
		d.noteLastCommit(path)
	}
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
