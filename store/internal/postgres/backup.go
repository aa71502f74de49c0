package postgres

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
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
	if err := d.View(ctx, func(from kv.Tx) error { return file.Import(ctx, withoutLogin{from}) }); err != nil {
		return err
	}
	return file.Backup(ctx, w)
}

// withoutLogin hides the OAuth token from a scan: any admin key may take a backup, but not the mailbox with it.
type withoutLogin struct{ kv.Tx }

func (w withoutLogin) Scan(table kv.Table, span kv.Span) ([]kv.Pair, error) {
	if table != kv.Values {
		return w.Tx.Scan(table, span)
	}
	limit := span.Limit
	span.Limit++ // a short page would be taken for the last
	page, err := w.Tx.Scan(table, span)
	page = slices.DeleteFunc(page, func(pair kv.Pair) bool { return pair.Key == kv.OAuthToken })
	return page[:min(limit, len(page))], err
}
