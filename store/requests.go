package store

import (
	"fmt"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store/internal/kv"
)

// Request returns the request with that ID.
func (t *Tx) Request(id string) (Request, bool) {
	r, found := load[Request](t, kv.Requests, id)
	return t.completed(r), found && t.err == nil
}

// RequestByRelay returns the request that a key made under a relay key.
func (t *Tx) RequestByRelay(key, relayKey string) (Request, bool) {
	return t.requestAt(kv.Relays, relayRow(key, relayKey))
}

// relayRow keeps the start of the relay key as it is, since clients make them in ascending order.
func relayRow(key, relayKey string) string {
	const plain = 128
	if len(relayKey) > plain {
		relayKey = relayKey[:plain] + term(relayKey)
	}
	return term(key) + relayKey
}

// RequestByToken returns the request that has a voter with that token.
func (t *Tx) RequestByToken(token string) (Request, bool) { return t.requestAt(kv.Tokens, token) }

// HasTokenBeginning reports whether the token of any voter begins with start.
func (t *Tx) HasTokenBeginning(start string) bool {
	return len(t.scan(kv.Tokens, kv.Prefix(start, 1))) > 0
}

func (t *Tx) requestAt(index kv.Table, key string) (Request, bool) {
	id, found := t.get(index, key)
	if !found {
		return Request{}, false
	}
	return t.completed(follow[Request](t, kv.Requests, string(id))), t.err == nil
}

// SaveRequest stores a new or changed request. It sets ID if that is empty, and
// EventID when the request is first saved as settled. It refuses to settle one again.
func (t *Tx) SaveRequest(r *Request) {
	t.requireText(r.Key, r.RelayKey, r.TaskID, r.ProjectID, r.SessionID)
	var old Request
	if r.ID == "" {
		r.ID, r.Bytes = t.newID(), r.estimatedBytes()
		t.countBytes(r.Key, r.Bytes)
	} else {
		old = follow[Request](t, kv.Requests, r.ID)
		t.announce(RequestTopic(r.ID))
	}
	if r.EventID != old.EventID || (old.EventID != 0 && r.Status != old.Status) {
		t.fail(fmt.Errorf("request %s would get a second outcome", r.ID))
	}
	if r.Status != Pending && r.EventID == 0 {
		h := t.changeHead()
		h.LastEvent++
		r.EventID = h.LastEvent
		t.announce(OutcomesTopic(r.Key), OutcomesTopic(""))
	}
	switch was, is := old.Status == Pending, r.Status == Pending; {
	case is && !was:
		t.countPending(r, +1)
	case was && !is:
		t.countPending(r, -1)
	}
	if r.Runner != "" && !r.PatchWantedAt.IsZero() {
		t.announce(RunnerTopic(r.Key, r.Runner))
	}
	t.putRequest(r, old.BodyApart)
	t.reindex(r.ID, requestRows(&old), requestRows(r))
}

// row is an entry of an index. Its value is the ID of the record that it points to.
type row struct {
	table kv.Table
	key   string
}

func (t *Tx) reindex(id string, old, current []row) {
	for _, r := range old {
		if !slices.Contains(current, r) {
			t.delete(r.table, r.key)
		}
	}
	value := []byte(id)
	for _, r := range current {
		if !slices.Contains(old, r) {
			t.put(r.table, r.key, value)
		}
	}
}

// allKeys stands for the key in the index of all outcomes.
var allKeys = term("")

// requestRows is every index entry of a request.
func requestRows(r *Request) []row {
	if r.ID == "" {
		return nil
	}
	key := term(r.Key)
	rows := append(make([]row, 0, 10), row{kv.Relays, relayRow(r.Key, r.RelayKey)})
	for _, prefix := range filterPrefixes(r) {
		rows = append(rows, row{kv.Filters, prefix + r.ID})
	}
	for _, voter := range r.Voters {
		rows = append(rows, row{kv.Tokens, voter.Token})
		if voter.ConfirmToken != "" {
			rows = append(rows, row{kv.Tokens, voter.ConfirmToken})
		}
	}
	if r.Status == Pending {
		return append(rows, row{kv.Due, moment(r.nextDue()) + r.ID})
	}
	if !r.CollectBy.IsZero() {
		rows = append(rows, row{kv.Due, moment(r.CollectBy) + r.ID})
	}
	return append(rows, row{kv.Events, key + number(r.EventID)}, row{kv.Events, allKeys + number(r.EventID)})
}

func (r *Request) nextDue() time.Time {
	due := r.ExpiresAt
	for _, at := range []time.Time{r.RemindAt, r.EscalateAt} {
		if !at.IsZero() && at.Before(due) {
			due = at
		}
	}
	return due
}

// Due returns the IDs of the requests whose deadline, reminder, escalation or CollectBy comes by then, earliest first.
func (t *Tx) Due(by time.Time, limit int) []string {
	return ids(t.scan(kv.Due, kv.Span{High: moment(by.Add(time.Microsecond)), Limit: limit}))
}

func ids(rows []kv.Pair) []string {
	list := make([]string, len(rows))
	for i, r := range rows {
		list[i] = string(r.Value)
	}
	return list
}

// Outcomes returns the IDs of a key's requests that were settled after an event, in commit order.
// An empty key stands for all.
func (t *Tx) Outcomes(key string, afterEvent uint64, limit int) []string {
	span := kv.Prefix(term(key), limit)
	span.Low += after(number(afterEvent))
	return ids(t.scan(kv.Events, span))
}

func pendingKey(key string, reports bool) string {
	if reports {
		return "reports/" + term(key)
	}
	return "pending/" + term(key)
}

// PendingOf returns how many reports a key has pending, or how many other requests.
func (t *Tx) PendingOf(key string, reports bool) int { return int(t.count(pendingKey(key, reports))) }

func (t *Tx) countPending(r *Request, change int) {
	t.changeHead().Pending += change
	t.addToCount(pendingKey(r.Key, r.Kind == wire.KindReport), change)
}

// SeenReply reports whether MarkReply was called for this request and fingerprint.
func (t *Tx) SeenReply(requestID, fingerprint string) bool {
	_, seen := t.get(kv.Replies, requestID+term(fingerprint))
	return seen
}

// MarkReply notes that a mail has had its effect. A cursor alone cannot make
// that happen once: it is void when UIDVALIDITY changes or the mail changes folder.
func (t *Tx) MarkReply(requestID, fingerprint string) {
	t.put(kv.Replies, requestID+term(fingerprint), nil)
}
