package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/mayi/mayi/store/internal/kv"
)

var errUnfinished = errors.New("it is a copy that was not finished. Remove it, and copy again")

// inspect checks a file without changing it. It has a map of its own, so the
// pages that it touches do not stay resident.
func inspect(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = unpanicked(func() error { return inspectFile(file) })
	for _, sound := range []error{nil, kv.ErrNewer, errUnfinished, bolterrors.ErrTimeout, fs.ErrPermission} {
		if errors.Is(err, sound) {
			return err
		}
	}
	return fmt.Errorf("it is damaged: %w. Restore a backup, or move the file away to start with no history", err)
}

func inspectFile(file *os.File) error {
	if info, err := file.Stat(); err != nil {
		return err
	} else if info.Size() == 0 {
		return errors.New("the file is empty") // bbolt would take it for a new database
	}
	db, err := bbolt.Open(file.Name(), 0, &bbolt.Options{ReadOnly: true, Timeout: lockWait})
	if err != nil {
		return err
	}
	defer db.Close()
	if err := checkPages(file, db.Info().PageSize); err != nil {
		return err
	}
	return db.View(func(t *bbolt.Tx) error {
		format, err := storedFormat(t)
		if err != nil {
			return err
		}
		return checkRecords(t, format)
	})
}

// storedFormat fails on a format that this release cannot read.
func storedFormat(t *bbolt.Tx) (int, error) {
	bucket := t.Bucket([]byte(formatBucket))
	if bucket == nil {
		return 0, errors.New("it is not a mayi database")
	}
	text := string(bucket.Get([]byte(formatKey)))
	if text == unfinished {
		return 0, errUnfinished
	}
	format, err := strconv.Atoi(text)
	if err != nil || format < 1 {
		return 0, errors.New("it has no format version")
	}
	return format, kv.CheckFormat(format)
}

func checkRecords(t *bbolt.Tx, format int) error {
	for _, table := range kv.TablesOf(format) {
		bucket := t.Bucket([]byte(table))
		if bucket == nil {
			return fmt.Errorf("the table %q is missing", table)
		}
		err := bucket.ForEach(func(key, sealed []byte) error {
			_, err := unseal(table, key, sealed)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
