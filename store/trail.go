package store

import (
	"slices"

	"github.com/mayi/mayi/store/internal/kv"
)

// A request's trail is the audit entries about it.

func (t *Tx) addToTrail(requestID string, seq uint64) {
	if requestID != "" {
		t.put(kv.Trails, requestID+number(seq), nil)
	}
}

// Trail returns the first entries about a request, in order.
func (t *Tx) Trail(requestID string, limit int) []Entry {
	if !ValidID(requestID) {
		return nil
	}
	var keys []string
	for _, pair := range t.scan(kv.Trails, kv.Prefix(requestID, limit)) {
		keys = append(keys, pair.Key[idSize:])
	}
	return slices.Collect(followAll[Entry](t, kv.Audit, keys))
}
