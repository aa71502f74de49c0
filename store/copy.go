package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

// Copied describes a copy that was verified.
type Copied struct {
	// Rows counts the records and their index rows.
	Rows     int   `json:"rows"`
	Requests int   `json:"requests"`
	Grants   int   `json:"grants"`
	Audit    Chain `json:"audit"`
}

// Copy fills an empty store with all that another holds, then reads the copy
// back: every row must equal the source's, and the audit chain must verify.
// It refuses a store on which a daemon runs, whose later changes would be left behind.
// The source is then marked as a backup, since it will not know what is decided on the copy.
func Copy(ctx context.Context, from, to *Store) (copied Copied, err error) {
	err = from.alone(ctx, "source", func(ctx context.Context) error {
		return to.alone(ctx, "target", func(ctx context.Context) error {
			return from.backend.View(ctx, func(source kv.Tx) error { return copied.transfer(ctx, source, to) })
		})
	})
	if err != nil {
		return Copied{}, err
	}
	copied.Audit, err = to.VerifyAudit(ctx)
	if err != nil {
		return Copied{}, fmt.Errorf("the copy equals the source, but its audit log does not verify: %w", err)
	}
	err = from.Update(ctx, func(t *Tx) error { t.put(kv.Values, kv.IsBackup, nil); return nil })
	if err != nil {
		return Copied{}, fmt.Errorf("the copy is whole, but the source could not be marked as a backup, so remove it: %w", err)
	}
	return copied, nil
}

func (c *Copied) transfer(ctx context.Context, source kv.Tx, to *Store) error {
	if err := kv.RequireEmpty(source); err == nil {
		return errors.New("the source is empty")
	} else if !errors.Is(err, kv.ErrNotEmpty) {
		return err
	}
	if err := to.backend.Import(ctx, source); err != nil {
		return err
	}
	return to.backend.View(ctx, func(target kv.Tx) error {
		rows, err := kv.Compare(source, target)
		for _, count := range rows {
			c.Rows += count
		}
		c.Requests, c.Grants = rows[kv.Requests], rows[kv.Grants]
		return err
	})
}

// alone runs work in the lead, which a running daemon would hold.
func (s *Store) alone(ctx context.Context, role string, work func(context.Context) error) error {
	if err := s.View(ctx, func(*Tx) error { return nil }); err != nil {
		return fmt.Errorf("the %s: %w", role, err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	giveUp := time.AfterFunc(2*time.Second, func() { cancel(fmt.Errorf("the %s is in use: stop its daemons first", role)) })
	defer giveUp.Stop()
	var result error
	err := s.Lead(ctx, func(ctx context.Context) {
		giveUp.Stop()
		result = work(ctx)
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.Join(err, result)
}

// VerifyAudit checks the chain as it stands now.
func (s *Store) VerifyAudit(ctx context.Context) (Chain, error) {
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(s.ExportAudit(ctx, w)) }()
	return VerifyAudit(r)
}
