package store

import (
	"slices"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

// overdue returns how many of a sequence of records, from its start, retention
// may remove. One dated in the future was made under a wrong clock, and goes
// with the first old one after it; otherwise it would hold up all the rest.
func (t *Tx) overdue(cutoff time.Time, length int, dateOf func(int) time.Time) (count int) {
	for i := 0; i < length && t.err == nil; i++ {
		if date := dateOf(i); date.Before(cutoff) {
			count = i + 1
		} else if !date.After(t.now) {
			break
		}
	}
	return count
}

// PruneRequests deletes up to limit requests that were settled before the cutoff, and returns how many.
func (t *Tx) PruneRequests(cutoff time.Time, limit int) (pruned int) {
	ids := t.Outcomes("", 0, limit)
	var old []Request
	pruned = t.overdue(cutoff, len(ids), func(i int) time.Time {
		r := follow[Request](t, kv.Requests, ids[i])
		r.setBody(body{}) // large, and in no index
		old = append(old, r)
		return r.DecidedAt
	})
	for _, r := range old[:pruned] {
		// Mail and replies need a voter, and most requests have none.
		if len(r.Voters) > 0 {
			t.deleteCorrespondence(r)
		}
		t.reindex(r.ID, requestRows(&r), nil)
		t.delete(kv.Requests, r.ID)
		t.countBytes(r.Key, -r.Bytes)
		if len(r.Commits) > 0 {
			t.delete(kv.Bodies, patchKey(r.ID))
		}
		if r.BodyApart {
			t.delete(kv.Bodies, r.ID)
		}
	}
	return pruned
}

func (t *Tx) deleteCorrespondence(r Request) {
	for _, mail := range t.MailOf(r) {
		t.DeleteMail(mail)
	}
	for _, reply := range t.scan(kv.Replies, kv.Prefix(r.ID, everything)) {
		t.delete(kv.Replies, reply.Key)
	}
}

// PruneAudit removes up to limit entries made before the cutoff from the start
// of the chain, and returns how many. It appends an entry that vouches for the new start.
func (t *Tx) PruneAudit(cutoff time.Time, limit int) int {
	pairs := t.scan(kv.Audit, kv.Span{Limit: limit})
	var old []Entry
	count := t.overdue(cutoff, len(pairs), func(i int) time.Time {
		old = append(old, decode[Entry](t, pairs[i].Value))
		return old[i].At
	})
	old = old[:count]
	worthIt := slices.ContainsFunc(old, func(e Entry) bool { return e.Event != EventPruned })
	if count == 0 || (!worthIt && count < limit) {
		return 0 // or an idle daemon would prune its own pruning for ever
	}
	for _, e := range old {
		t.delete(kv.Audit, number(e.Seq))
		t.delete(kv.Trails, e.RequestID+number(e.Seq))
	}
	last := old[count-1]
	t.Audit(Entry{Event: EventPruned, PrunedSeq: last.Seq, PrunedHash: last.Hash})
	return count
}
