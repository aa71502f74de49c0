package postgres

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mayi/mayi/store/internal/bolt"
	"github.com/mayi/mayi/store/internal/kv"
)

// Backup implements kv.Backend. It builds the file in the temporary folder, so a slow reader holds no snapshot open.
func (d *DB) Backup(ctx context.Context, w io.Writer) error {
	dir, err := os.MkdirTemp("", "mayi-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file, err := bolt.Open(filepath.Join(dir, "backup.db"), time.Now)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := d.View(ctx, func(from kv.Tx) error { return file.Import(ctx, from) }); err != nil {
		return err
	}
	return file.Backup(ctx, w)
}
