package store

import (
	"encoding/hex"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store/internal/kv"
)

// Session is one run of an agent, under one key.
type Session struct {
	Key string `json:"key"`
	ID  string `json:"id"`
	// Root is the first project folder that the session gave. Goal, ProjectID and Branch are the latest.
	Root      string `json:"root,omitempty"`
	Goal      string `json:"goal,omitempty"`
	ProjectID string `json:"project_id,omitempty"`
	Branch    string `json:"branch,omitempty"`
	// Head is the commit from which the next report starts.
	Head string `json:"head,omitempty"`
	// Task is the first Goal, and Instruction what a person has written since the Goal last changed.
	Task        string `json:"task,omitempty"`
	Instruction string `json:"instruction,omitempty"`
	Host        string `json:"host,omitempty"`
	// Runner, if set, holds the session, and RunState is what it last said of it.
	Runner   string            `json:"runner,omitempty"`
	RunState wire.SessionState `json:"run_state,omitempty"`
	// Unread counts the latest orders, which wait for the next call. It stays zero under a runner.
	Unread int `json:"unread,omitempty"`
	// Parked holds the IDs of the parked requests that are pending, or whose yes is not yet used.
	Parked []string `json:"parked,omitempty"`
	// Passed counts the calls that were approved unasked, and Asked the requests that people were asked about.
	Passed  int `json:"passed,omitempty"`
	Asked   int `json:"asked,omitempty"`
	Refused int `json:"refused,omitempty"`
	Expired int `json:"expired,omitempty"`
	// Unreported is what the next report will tell.
	Unreported Activity `json:"unreported,omitzero"`
	// StoppedBy is set while the session is stopped. Its every request is denied, until a person resumes it.
	StoppedBy string `json:"stopped_by,omitempty"`
	// Ended is set when the host ends the session, and cleared by its next request.
	Ended     bool      `json:"ended,omitempty"`
	StartedAt time.Time `json:"started_at"`
	// SeenAt is when it last asked. Retention counts from then.
	SeenAt time.Time `json:"seen_at"`
}

// Stopped reports whether the session's requests are all to be denied.
func (s Session) Stopped() bool { return s.StoppedBy != "" }

// Activity is what a session did between two reports.
type Activity struct {
	// Passed counts the calls that were approved unasked, and Approved those that a person approved.
	Passed   int `json:"passed,omitempty"`
	Approved int `json:"approved,omitempty"`
	// Confined counts those of Passed that ran in the host's sandbox.
	Confined int `json:"confined,omitempty"`
	// Denied holds the IDs of the first requests that were refused or expired, and MoreDenied counts the rest.
	Denied     []string `json:"denied,omitempty"`
	MoreDenied int      `json:"more_denied,omitempty"`
}

// The sessions table holds the records, and an index of them by SeenAt.
const (
	sessionRecords = "r"
	sessionsByTime = "t"
)

func sessionKey(key, id string) string { return sessionRecords + term(id) + term(key) }

// sessionRows indexes by the minute, so that most calls of a session leave the index as it is.
func sessionRows(s Session) []row {
	if s.ID == "" {
		return nil
	}
	return []row{{kv.Sessions, sessionsByTime + moment(s.SeenAt.Truncate(time.Minute)) + sessionKey(s.Key, s.ID)}}
}

// Session returns a session of a key.
func (t *Tx) Session(key, id string) (Session, bool) {
	return load[Session](t, kv.Sessions, sessionKey(key, id))
}

// SessionsNamed returns the sessions of any key that have that ID.
func (t *Tx) SessionsNamed(id string) (sessions []Session) {
	for _, pair := range t.scan(kv.Sessions, kv.Prefix(sessionRecords+term(id), everything)) {
		sessions = append(sessions, decode[Session](t, pair.Value))
	}
	return sessions
}

// Sessions returns a page of the sessions of a key, or of all keys if it is empty. They come by the
// minute in which they were last seen, the latest first. next is the cursor of the page after, if there is one.
func (t *Tx) Sessions(key, cursor string, limit int) (page []Session, next string) {
	span := kv.Prefix(sessionsByTime, 256)
	span.Reverse = true
	if position, _ := hex.DecodeString(cursor); len(position) > 0 {
		span.High = sessionsByTime + string(position)
	}
	for {
		rows := t.scan(kv.Sessions, span)
		for _, indexed := range rows {
			record := string(indexed.Value)
			if key == "" || record[len(record)-termSize:] == term(key) {
				if len(page) == limit {
					return page, hex.EncodeToString([]byte(span.High[len(sessionsByTime):]))
				}
				page = append(page, follow[Session](t, kv.Sessions, record))
			}
			span.High = indexed.Key
		}
		if len(rows) < span.Limit {
			return page, ""
		}
	}
}

// SaveSession stores a new or changed session. old is the record as it was read, or the zero value.
func (t *Tx) SaveSession(old, s Session) {
	t.requireText(s.Key, s.ID)
	key := sessionKey(s.Key, s.ID)
	t.put(kv.Sessions, key, encode(t, s))
	t.reindex(key, sessionRows(old), sessionRows(s))
}

// PruneSessions deletes up to limit sessions that were last seen before the cutoff, and returns how many.
// It spares one that is stopped, or has a request pending.
func (t *Tx) PruneSessions(cutoff time.Time, limit int) (pruned int) {
	for indexed := range t.walk(kv.Sessions, kv.Span{Low: sessionsByTime, High: sessionsByTime + moment(cutoff.Truncate(time.Minute))}) {
		if pruned == limit {
			break
		}
		s := follow[Session](t, kv.Sessions, string(indexed.Value))
		waiting := t.nextIDs(append(labelPrefixes("", "", s.ID), scopePrefix(s.Key, Pending)), "", false, 1)
		if len(waiting) == 0 && !s.Stopped() {
			t.delete(kv.Sessions, string(indexed.Value))
			t.delete(kv.Sessions, indexed.Key)
			t.deleteOrders(s.Key, s.ID)
			pruned++
		}
	}
	return pruned
}
