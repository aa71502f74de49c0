package bolt

import (
	"context"
	"strconv"

	"go.etcd.io/bbolt"

	"github.com/mayi/mayi/store/internal/kv"
)

// unfinished stands in place of the format version during an import.
const unfinished = "unfinished"

// Import implements kv.Backend. It commits page by page, as bbolt holds a whole transaction in memory.
func (d *DB) Import(ctx context.Context, from kv.Tx) error {
	err := d.update(func(t *bbolt.Tx) error {
		if err := kv.RequireEmpty(tx{t, d.now}); err != nil {
			return err
		}
		return setFormat(t, unfinished)
	})
	if err != nil {
		return err
	}
	d.db.NoSync = true
	err = kv.Pages(from, func(table kv.Table, _ kv.Span, page []kv.Pair) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return d.Update(ctx, func(to kv.Tx) error { return kv.PutAll(to, table, page) })
	})
	d.db.NoSync = false
	if err != nil {
		return err
	}
	// This commit flushes the whole file before it writes its meta page.
	return d.update(func(t *bbolt.Tx) error { return setFormat(t, strconv.Itoa(kv.Format)) })
}
