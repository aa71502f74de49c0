package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/mayi/mayi/store/internal/kv"
)

const (
	// The format version stands alone, in plain text, so that every release can read it.
	formatBucket = "meta"
	formatKey    = "format"
	// lockWait lets a daemon that is just stopping let go of the file.
	lockWait = time.Second
)

// Open opens the file, or creates it if there is none. Unless it was left clean, it reads the whole file first.
// It refuses one that is damaged, in use, or of a newer format, and migrates one of an older format.
func Open(path string, now func() time.Time) (*DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("creating %s: %w", path, err)
		}
	}
	var db *bbolt.DB
	var err error
	if !leftClean(path) {
		err = inspect(path)
	}
	if err == nil {
		db, err = bbolt.Open(path, 0o600, &bbolt.Options{
			Timeout: lockWait, InitialMmapSize: mapSize(), FreelistType: bbolt.FreelistMapType, NoStatistics: true,
		})
	}
	if err != nil {
		return nil, explain(path, err)
	}
	if err := unmark(path); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	d := &DB{db: db, now: now}
	if err := d.prepare(path); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing the database %s: %w", path, err), db.Close())
	}
	return d, nil
}

func (d *DB) prepare(path string) error {
	var format int
	err := d.db.View(func(t *bbolt.Tx) (err error) {
		d.flushed.Store(int64(t.ID()))
		format, err = storedFormat(t)
		return err
	})
	if err == nil {
		err = d.markIfPutBack(path)
	}
	if err == nil && format < kv.Format {
		err = d.update(startMigration)
	}
	if err == nil {
		d.noteLastCommit(path)
	}
	return err
}

func explain(path string, err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		return fmt.Errorf("%s is locked, in use by another process: is a mayi daemon already running?", path)
	} else if err != nil {
		return fmt.Errorf("the database %s cannot be used: %w", path, err)
	}
	return nil
}

// mapSize reserves address space, because a write that outgrows the map waits
// for every reader, a slow backup included. Windows would grow the file to match.
func mapSize() int {
	if runtime.GOOS == "windows" {
		return 0
	}
	return min(16<<30, math.MaxInt/8)
}

// create builds the file under another name, so that a crash leaves no empty
// or half-made one, and any such file can be refused as damaged.
func create(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	_ = os.Remove(path + LastCommitSuffix) // it is of a file that has gone
	scratch, err := os.CreateTemp(dir, ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(scratch.Name())
	if err := scratch.Close(); err != nil {
		return err
	}
	db, err := bbolt.Open(scratch.Name(), 0o600, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(db.Update(layOut), db.Close()); err != nil {
		return err
	}
	// A link, unlike a rename, never replaces the file of a daemon that started at the same moment.
	if err := os.Link(scratch.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(dir)
}

func setFormat(t *bbolt.Tx, format string) error {
	bucket, err := t.CreateBucketIfNotExists([]byte(formatBucket))
	if err != nil {
		return err
	}
	return bucket.Put([]byte(formatKey), []byte(format))
}

func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // a folder cannot be opened for flushing there
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
