package store

import (
	"iter"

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

// Requests yields the requests that pass the filter, reading only as far as the
// caller goes. The caller may change them on the way.
func (t *Tx) Requests(f Filter) iter.Seq[Request] {
	prefixes := labelPrefixes(f.TaskID, f.ProjectID, f.SessionID)
	if f.Key != "" || f.Status != "" {
		prefixes = append(prefixes, scopePrefix(f.Key, f.Status))
	}
	return func(yield func(Request) bool) {
		for id := f.After; ; {
			if id = t.nextInAll(prefixes, id, f.NewestFirst); id == "" {
				return
			}
			if r := follow[Request](t, kv.Requests, id); t.err != nil || !yield(r) {
				return
			}
		}
	}
}

// nextInAll returns the first ID past last that stands under every prefix, or "".
// Each index in turn leaps to the candidate, so the cost follows the rarest of them.
func (t *Tx) nextInAll(prefixes []string, last string, reverse bool) string {
	if len(prefixes) == 0 {
		return t.seek(kv.Requests, "", last, false, reverse)
	}
	candidate := t.seek(kv.Filters, prefixes[0], last, false, reverse)
	for i, agreed := 1, 1; candidate != "" && agreed < len(prefixes); i++ {
		if found := t.seek(kv.Filters, prefixes[i%len(prefixes)], candidate, true, reverse); found == candidate {
			agreed++
		} else {
			candidate, agreed = found, 1
		}
	}
	return candidate
}

// seek returns the first ID under prefix from id on, or from the start if id is empty.
func (t *Tx) seek(table kv.Table, prefix, id string, inclusive, reverse bool) string {
	span := kv.Prefix(prefix, 1)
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
		return pair.Key[len(prefix):]
	}
	return ""
}
