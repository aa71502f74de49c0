package store

import (
	"cmp"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store/internal/kv"
)

// toFormat3 rewrites the records of formats 1 and 2, which a store of format 2 holds side by side.
// This file alone knows their shapes: each old type is today's record with the fields that it has lost.
// The audit chain is only read.
var toFormat3 = []migrationStep{
	{kv.Sessions, migrateSession},
	{kv.Requests, migrateRequest},
	{kv.Audit, indexEntry},
	{kv.GrantIndex, func(t *Tx, row kv.Pair) { t.delete(kv.GrantIndex, row.Key) }},
	{kv.Grants, migrateGrant},
	{kv.Values, migrateValue},
}

// causeOr returns the cause or, where only its words were stored, those. It is nil if there is neither.
func causeOr(cause *Cause, words string) *Cause {
	if cause == nil && words != "" {
		return Prose(words)
	}
	return cause
}

type oldSession struct {
	Session
	StoppedUntil time.Time `json:"stopped_until"`
}

// migrateSession makes a stop that is in force hold. One that has lapsed does not come back.
func migrateSession(t *Tx, row kv.Pair) {
	if !strings.HasPrefix(row.Key, sessionRecords) {
		return
	}
	old := decode[oldSession](t, row.Value)
	if !t.now.Before(old.StoppedUntil) {
		old.StoppedBy = ""
	}
	t.SaveSession(old.Session, old.Session)
}

type oldRequest struct {
	Request
	RuleWords  string     `json:"rule"`
	Reason     string     `json:"reason"`
	IgnoredWhy string     `json:"ignored_why"`
	OldVoters  []oldVoter `json:"voters"`
	OldOffer   *oldOffer  `json:"offer"`
}

type oldVoter struct {
	Voter
	Lost string `json:"lost"`
}

func migrateRequest(t *Tx, row kv.Pair) {
	old := decode[oldRequest](t, row.Value)
	r := old.Request
	r.Rule, r.Cause, r.IgnoredCause = causeOr(r.Rule, old.RuleWords), causeOr(r.Cause, old.Reason), causeOr(r.IgnoredCause, old.IgnoredWhy)
	if offer := old.OldOffer; offer != nil {
		offer.Reach = offer.reach()
		r.Offer = &offer.Scope
	}
	for _, voter := range old.OldVoters {
		voter.LostCause = causeOr(voter.LostCause, voter.Lost)
		r.Voters = append(r.Voters, voter.Voter)
	}
	if r.Bytes == 0 { // format 1 had neither quotas nor sessions
		r.Bytes = r.estimatedBytes()
		t.countBytes(r.Key, r.Bytes)
		t.joinSession(r.Key, r.SessionID, r.ProjectID, r.CreatedAt, func(s *Session) { countInSession(s, old) })
	}
	if r.Status == Pending && r.Kind == wire.KindReport { // they were counted with the rest
		t.addToCount(pendingKey(r.Key, false), -1)
		t.addToCount(pendingKey(r.Key, true), +1)
	}
	t.putRequest(&r, r.BodyApart)
}

// joinSession makes the record of a session that was seen at some time, or adds to it.
func (t *Tx) joinSession(key, id, projectID string, seen time.Time, count func(*Session)) {
	if id == "" {
		return
	}
	old, found := t.Session(key, id)
	s := old
	s.Key, s.ID, s.ProjectID = key, id, cmp.Or(s.ProjectID, projectID)
	if !found || seen.Before(s.StartedAt) {
		s.StartedAt = seen
	}
	if seen.After(s.SeenAt) {
		s.SeenAt = seen
	}
	count(&s)
	t.SaveSession(old, s)
}

func countInSession(s *Session, r oldRequest) {
	asked := len(r.OldVoters) > 0
	if asked {
		s.Asked++
	}
	switch {
	case r.Cause != nil: // it was settled, and counted, under format 2
	case r.Status == Approved && !asked:
		s.Passed++
	case r.Status == Denied && r.Via != "cancelled":
		s.Refused++
	case r.Status == Expired:
		s.Expired++
	}
}

// indexEntry completes the trails: format 2 left out the entries that were written with their request.
func indexEntry(t *Tx, row kv.Pair) {
	entry := decode[Entry](t, row.Value)
	t.addToTrail(entry.RequestID, entry.Seq)
}

// oldScope has the two forms of a scope. Format 2 wrote Narrowed, and repeated its commands in OldCommands.
type oldScope struct {
	OldCommands []string `json:"commands"`
	Narrowed    []Reach  `json:"narrowed"`
}

// reach covers just what the scope did. With neither form, that is every use of the tool.
func (s oldScope) reach() (list []Reach) {
	if len(s.Narrowed) > 0 {
		return s.Narrowed
	}
	for _, command := range s.OldCommands {
		list = append(list, Reach{Kind: ReachCommand, Command: command})
	}
	if list == nil {
		return []Reach{{Kind: ReachTool}}
	}
	return list
}

type oldOffer struct {
	Scope
	oldScope
}

type oldGrant struct {
	Grant
	oldScope
}

func migrateGrant(t *Tx, row kv.Pair) {
	old := decode[oldGrant](t, row.Value)
	g := old.Grant
	g.Reach = old.reach()
	if len(g.Grantors) == 0 { // format 1 named only the last of them
		g.Grantors = t.grantorsOf(g)
		t.joinSession(g.Key, g.SessionID, g.ProjectID, g.CreatedAt, func(*Session) {}) // its request may have been pruned
	}
	t.put(kv.Grants, g.ID, encode(t, g))
	t.reindex(g.ID, nil, grantRows(g))
}

func (t *Tx) grantorsOf(g Grant) []Grantor {
	if name, isAdmin := strings.CutPrefix(g.GrantedBy, "admin:"); isAdmin {
		return []Grantor{{KeyName: name}}
	}
	grantors := []Grantor{{Approver: g.GrantedBy}}
	r, _ := load[Request](t, kv.Requests, g.RequestID)
	for _, voter := range r.Voters {
		if voter.Vote != nil && voter.Vote.Allow && voter.Address != g.GrantedBy {
			grantors = append(grantors, Grantor{Approver: voter.Address})
		}
	}
	return grantors
}

type oldMailHealth struct {
	MailHealth
	InboxError string `json:"inbox_error"`
	SendError  string `json:"send_error"`
}

func migrateValue(t *Tx, row kv.Pair) {
	switch {
	case row.Key == healthKey:
		old := decode[oldMailHealth](t, row.Value)
		old.InboxCause, old.SendCause = causeOr(old.InboxCause, old.InboxError), causeOr(old.SendCause, old.SendError)
		t.SaveMailHealth(old.MailHealth)
	case strings.HasPrefix(row.Key, "footers/"):
		// Any text that came twice was taken for a footer, a condition too. Each is asked about once more.
		t.delete(kv.Values, row.Key)
	}
}
