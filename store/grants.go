package store

import (
	"slices"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

const (
	grantsBySession = "s"
	grantsByExpiry  = "e"
	grantsByTerm    = "t"
)

func grantRows(g Grant) []row {
	if g.ID == "" {
		return nil
	}
	rows := []row{
		{kv.GrantIndex, grantsBySession + term(g.Key) + term(g.SessionID) + g.ID},
		{kv.GrantIndex, grantsByExpiry + moment(g.ExpiresAt) + g.ID},
	}
	for _, scopeTerm := range g.Terms() {
		rows = append(rows, row{kv.GrantIndex, termPrefix(g.Key, g.SessionID, scopeTerm) + g.ID})
	}
	return rows
}

func termPrefix(key, sessionID, scopeTerm string) string {
	return grantsByTerm + term(term(key)+term(sessionID)+scopeTerm)
}

// Grant returns the grant with that ID. Like the other readers of grants, it does not look at expiry.
func (t *Tx) Grant(id string) (Grant, bool) { return load[Grant](t, kv.Grants, id) }

// SaveGrant stores a new or changed grant. It sets ID if that is empty.
func (t *Tx) SaveGrant(g *Grant) {
	t.requireText(g.Key, g.SessionID)
	var old Grant
	if g.ID == "" {
		g.ID = t.newID()
	} else {
		old = follow[Grant](t, kv.Grants, g.ID)
	}
	t.put(kv.Grants, g.ID, encode(t, g))
	t.reindex(g.ID, grantRows(old), grantRows(*g))
}

// DeleteGrant removes a grant as it was read.
func (t *Tx) DeleteGrant(g Grant) {
	t.delete(kv.Grants, g.ID)
	t.reindex(g.ID, grantRows(g), nil)
}

// Grants returns the grants of a key, or of all keys if it is empty.
func (t *Tx) Grants(key string) []Grant {
	prefix := grantsBySession
	if key != "" {
		prefix += term(key)
	}
	return t.grantsIn(kv.Prefix(prefix, everything))
}

// SessionGrants returns the grants of one session of a key.
func (t *Tx) SessionGrants(key, sessionID string) []Grant {
	return t.grantsIn(kv.Prefix(grantsBySession+term(key)+term(sessionID), everything))
}

// GrantsWithTerms returns those of a session's grants that have any of the terms of [Scope.Terms], oldest first.
func (t *Tx) GrantsWithTerms(key, sessionID string, terms []string) []Grant {
	var found []string
	for _, scopeTerm := range terms {
		found = append(found, ids(t.scan(kv.GrantIndex, kv.Prefix(termPrefix(key, sessionID, scopeTerm), everything)))...)
	}
	slices.Sort(found)
	return slices.Collect(followAll[Grant](t, kv.Grants, slices.Compact(found)))
}

// GrantsExpired returns grants that have ended by then.
func (t *Tx) GrantsExpired(by time.Time, limit int) []Grant {
	return t.grantsIn(kv.Span{Low: grantsByExpiry, High: grantsByExpiry + moment(by.Add(time.Microsecond)), Limit: limit})
}

func (t *Tx) grantsIn(span kv.Span) []Grant {
	return slices.Collect(followAll[Grant](t, kv.Grants, ids(t.scan(kv.GrantIndex, span))))
}

// GrantedByAll names everyone on whose word the grant rests, ending with GrantedBy.
func (g Grant) GrantedByAll() (names []string) {
	for _, grantor := range g.Grantors {
		if grantor.Approver != "" && grantor.Approver != g.GrantedBy {
			names = append(names, grantor.Approver)
		}
	}
	return append(names, g.GrantedBy)
}
