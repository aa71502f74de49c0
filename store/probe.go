package store

import (
	"context"

	"github.com/mayi/mayi/store/internal/kv"
)

const (
	probeKey = "probe"
	// probeBytes is about a large request. On a full disk, small writes still fit into pages that were freed.
	probeBytes = 1 << 20
)

// Probe finds out whether there is room to write, by storing some padding and deleting it again.
func (s *Store) Probe(ctx context.Context) error {
	padding := make([]byte, probeBytes)
	if err := s.Update(ctx, func(t *Tx) error { t.put(kv.Values, probeKey, padding); return nil }); err != nil {
		return err
	}
	return s.Update(context.WithoutCancel(ctx), func(t *Tx) error { t.delete(kv.Values, probeKey); return nil })
}
