// Package backup writes copies of the store to disk, and puts them back.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Contents describes a backup.
type Contents struct {
	Path string `json:"path"`
	// LastEntryAt is the time of its newest audit entry, and zero if it has none.
	LastEntryAt time.Time `json:"last_entry_at,omitzero"`
	Pending     int       `json:"pending"`
	Grants      int       `json:"grants"`
}

// Save keeps what download writes in a new file at path, once it has opened as a store.
func Save(ctx context.Context, path string, download func(io.Writer) error) (Contents, error) {
	contents := Contents{Path: path}
	err := place(path, download, func(s *store.Store) error { return contents.read(ctx, s) })
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s already exists, and a backup never replaces anything: name a new file", path)
	}
	return contents, err
}

// Restore makes a backup the store of dataDir, which must have none. The pending
// requests and grants that it reports are ended before a daemon can see them.
func Restore(ctx context.Context, backup io.Reader, dataDir string, language config.Language) (Contents, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return Contents{}, err
	}
	contents := Contents{Path: filepath.Join(dataDir, store.FileName)}
	err := place(contents.Path, func(w io.Writer) error {
		_, err := io.Copy(w, backup)
		return err
	}, func(s *store.Store) (err error) {
		err = contents.read(ctx, s)
		if err == nil {
			options := service.Options{Config: &config.Config{Language: language}, Store: s, Log: slog.New(slog.DiscardHandler)}
			contents.Pending, contents.Grants, err = service.New(options).Disarm(ctx)
		}
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s already exists, and a restore never replaces it: stop the daemon, move that file aside, and restore again", contents.Path)
	} else if err == nil {
		_ = os.Remove(filepath.Join(dataDir, store.LastCommitName)) // with it, the daemon would only disarm the store again
	}
	return contents, err
}

func (c *Contents) read(ctx context.Context, s *store.Store) error {
	return s.View(ctx, func(tx *store.Tx) error {
		totals := tx.Totals()
		c.LastEntryAt, c.Pending, c.Grants = totals.LastEntryAt, totals.Pending, len(tx.Grants(""))
		return nil
	})
}
