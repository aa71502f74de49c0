package store

import (
	"slices"

	"github.com/mayi/mayi/store/internal/kv"
)

// A request's trail is the audit entries about it. Those that are written straight after the request is
// made follow each other, from its FirstEntry on, and most requests have no more. Only the others are indexed.

// beginTrail is for a request that has just got its ID.
func (t *Tx) beginTrail(r *Request) {
	r.FirstEntry, t.justMade = t.readHead().LastEntry+1, r.ID
}

// addToTrail must be told of every entry, also of one that is about no request.
func (t *Tx) addToTrail(requestID string, seq uint64) {
	if requestID == t.justMade {
		return
	}
	t.justMade = ""
	if requestID != "" {
		t.put(kv.Trails, requestID+number(seq), nil)
	}
}

// Trail returns the first entries about a request, in order.
func (t *Tx) Trail(requestID string, limit int) []Entry {
	if !ValidID(requestID) || limit <= 0 {
		return nil
	}
	trail := t.startOfTrail(requestID, limit)
	rest := kv.Prefix(requestID, limit-len(trail))
	if len(trail) > 0 {
		rest.Low += after(number(trail[len(trail)-1].Seq))
	}
	var keys []string
	for _, pair := range t.scan(kv.Trails, rest) {
		keys = append(keys, pair.Key[idSize:])
	}
	return slices.AppendSeq(trail, followAll[Entry](t, kv.Audit, keys))
}

// startOfTrail reads the entries that have no index rows, and any that follow straight on. For a request
// that retention has removed, it looks among the oldest entries, up to the first about a later request.
func (t *Tx) startOfTrail(requestID string, limit int) (trail []Entry) {
	r, stored := load[Request](t, kv.Requests, requestID)
	if stored && r.FirstEntry == 0 {
		return nil
	}
	for pair := range t.walk(kv.Audit, kv.Span{Low: number(r.FirstEntry)}) {
		switch entry := decode[Entry](t, pair.Value); {
		case entry.RequestID == requestID && len(trail) < limit:
			trail = append(trail, entry)
		case stored || len(trail) > 0 || entry.RequestID > requestID:
			return trail
		}
	}
	return trail
}
