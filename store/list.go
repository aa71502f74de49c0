package store

import (
	"iter"
	"slices"

	"github.com/mayi/mayi/store/internal/kv"
)

// Filter selects requests. Empty fields select all.
type Filter struct {
	Key                          string
	Status                       Status
	TaskID, ProjectID, SessionID string
	// After is the ID at which the page before ended.
	After       string
	NewestFirst bool
}

// A row of the filters table is a prefix from one of these two functions, then a request's ID.

func scopePrefix(key string, status Status) string { return "s" + term(term(string(status))+key) }

func labelPrefixes(taskID, projectID, sessionID string) (prefixes []string) {
	for i, label := range []string{taskID, projectID, sessionID} {
		if label != "" {
			prefixes = append(prefixes, "tpn"[i:i+1]+term(label))
		}
	}
	return prefixes
}

func filterPrefixes(r *Request) []string {
	return append(labelPrefixes(r.TaskID, r.ProjectID, r.SessionID),
		scopePrefix(r.Key, ""), scopePrefix("", r.Status), scopePrefix(r.Key, r.Status))
}

func (f Filter) prefixes() []string {
	prefixes := labelPrefixes(f.TaskID, f.ProjectID, f.SessionID)
	if f.Key != "" || f.Status != "" {
		prefixes = append(prefixes, scopePrefix(f.Key, f.Status))
	}
	return prefixes
}

// RequestIDs returns the IDs of up to limit requests that pass the filter. It reads only indexes.
func (t *Tx) RequestIDs(f Filter, limit int) (ids []string) {
	prefixes := f.prefixes()
	if len(prefixes) == 0 {
		for _, f.Status = range []Status{Pending, Approved, Denied, Expired, Answered, Sent} {
			ids = append(ids, t.RequestIDs(f, limit)...)
		}
		slices.Sort(ids)
		if f.NewestFirst {
			slices.Reverse(ids)
		}
		return ids[:min(len(ids), limit)]
	}
	for last := f.After; len(ids) < limit; last = ids[len(ids)-1] {
		page := t.nextIDs(prefixes, last, f.NewestFirst, min(limit-len(ids), 4096))
		if len(page) == 0 {
			break
		}
		ids = append(ids, page...)
	}
	return ids
}

// Requests yields the requests that pass the filter, reading only as far as the
// caller goes. The caller may change them on the way.
func (t *Tx) Requests(f Filter) iter.Seq[Request] {
	prefixes := f.prefixes()
	return func(yield func(Request) bool) {
		for last, size := f.After, 1; ; size = min(4*size, 128) {
			page := t.nextIDs(prefixes, last, f.NewestFirst, size)
			for r := range followAll[Request](t, kv.Requests, page) {
				// The caller may have settled it since the page was read.
				if (f.Status == "" || r.Status == f.Status) && !yield(t.completed(r)) {
					return
				}
			}
			if len(page) == 0 {
				return
			}
			last = page[len(page)-1]
		}
	}
}

// nextIDs returns some of the IDs past last that stand under every prefix, and none only at the end.
func (t *Tx) nextIDs(prefixes []string, last string, reverse bool, limit int) []string {
	switch len(prefixes) {
	case 0:
		return t.seek(kv.Requests, "", last, false, reverse, min(limit, largeRows))
	case 1:
		return t.seek(kv.Filters, prefixes[0], last, false, reverse, limit)
	}
	// Each index in turn leaps to the candidate, so the cost follows the rarest of them.
	candidate := t.seek(kv.Filters, prefixes[0], last, false, reverse, 1)
	for i, agreed := 1, 1; len(candidate) > 0 && agreed < len(prefixes); i++ {
		if found := t.seek(kv.Filters, prefixes[i%len(prefixes)], candidate[0], true, reverse, 1); slices.Equal(found, candidate) {
			agreed++
		} else {
			candidate, agreed = found, 1
		}
	}
	return candidate
}

// seek returns the IDs under prefix from id on, or from the start if id is empty.
func (t *Tx) seek(table kv.Table, prefix, id string, inclusive, reverse bool, limit int) (found []string) {
	span := kv.Prefix(prefix, limit)
	span.Reverse = reverse
	bound := prefix + id
	if inclusive == reverse {
		bound = after(bound)
	}
	if id != "" && reverse {
		span.High = bound
	} else if id != "" {
		span.Low = bound
	}
	for _, pair := range t.scan(table, span) {
		found = append(found, pair.Key[len(prefix):])
	}
	return found
}
