package backup

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/mayi/mayi/store"
)

// place makes a store's file at path from what write gives, for its owner alone.
// The file gets that name only when it is on disk, has opened whole, and use has
// succeeded with it. If the name is taken, the error is fs.ErrExist.
func place(path string, write func(io.Writer) error, use func(*store.Store) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".mayi-partial-")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), cause(err))
	}
	defer os.RemoveAll(scratch)
	staged := filepath.Join(scratch, store.FileName)
	if err := create(staged, write); err != nil {
		return err
	}
	s, err := store.OpenFile(scratch, time.Now)
	if err != nil {
		return fmt.Errorf("the backup cannot be used: %w", cause(err))
	}
	if err := errors.Join(use(s), s.Close()); err != nil {
		return err
	}
	return publish(staged, path)
}

// cause leaves out the scratch path with which an error begins.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

func create(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Sync(), file.Close())
}

// publish claims the name and then renames onto it. A hard link would do both at
// once, but the disks and shares that hold backups often have none.
func publish(staged, path string) error {
	if err := create(path, func(io.Writer) error { return nil }); err != nil {
		return err
	}
	if err := os.Rename(staged, path); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	if runtime.GOOS == "windows" {
		return nil // a folder cannot be opened for flushing there
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
