package bolt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"strconv"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/mayi/mayi/store/internal/kv"
)

var errNewer = errors.New("it was written by a newer mayi")

// inspect checks a file without changing it. It has a map of its own, so the
// pages that it touches do not stay resident.
func inspect(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = unpanicked(func() error { return inspectFile(file) })
	if err == nil || errors.Is(err, errNewer) || errors.Is(err, bolterrors.ErrTimeout) || errors.Is(err, fs.ErrPermission) {
		return err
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
	if err := checkMetaPages(file, db.Info().PageSize); err != nil {
		return err
	}
	return db.View(func(t *bbolt.Tx) error {
		if info, err := file.Stat(); err != nil {
			return err
		} else if info.Size() < t.Size() {
			return fmt.Errorf("the file is truncated, to %d of %d bytes", info.Size(), t.Size())
		}
		if err := checkFormat(t); err != nil {
			return err
		}
		// Records go first: a fault in them is caught here, but not in the goroutine that Check starts.
		if err := checkRecords(t); err != nil {
			return err
		}
		var first error
		for err := range t.Check() {
			if first == nil {
				first = err
			}
		}
		return first
	})
}

// checkMetaPages demands that both are whole. Given one bad page bbolt quietly
// uses the other, which undoes the last commit and could revive a revoked grant.
func checkMetaPages(file *os.File, pageSize int) error {
	const header, summed = 16, 56 // a page's header, then the fields under an FNV-1a sum
	for page := range 2 {
		var meta [summed + 8]byte
		if _, err := file.ReadAt(meta[:], int64(page*pageSize+header)); err != nil {
			return err
		}
		sum := fnv.New64a()
		sum.Write(meta[:summed])
		if sum.Sum64() != binary.NativeEndian.Uint64(meta[summed:]) {
			return fmt.Errorf("meta page %d fails its checksum", page)
		}
	}
	return nil
}

func checkFormat(t *bbolt.Tx) error {
	bucket := t.Bucket([]byte(formatBucket))
	if bucket == nil {
		return errors.New("it is not a mayi database")
	}
	format, err := strconv.Atoi(string(bucket.Get([]byte(formatKey))))
	switch {
	case err != nil || format < 1:
		return errors.New("it has no format version")
	case format > kv.Format:
		return fmt.Errorf("%w, in format %d, and this one reads up to format %d. Upgrade mayi", errNewer, format, kv.Format)
	}
	return nil
}

func checkRecords(t *bbolt.Tx) error {
	for _, table := range kv.Tables() {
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
