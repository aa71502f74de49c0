package service

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// listed is how many requests an Overview holds in each of its lists.
const listed = 5

// Overview is a session as a person is shown it. Only its reports have their bodies.
type Overview struct {
	wire.Session
	Handle string
	Tally  Tally
	// Waiting are the oldest requests that wait, and NotDone the latest calls that were refused or expired.
	Waiting, NotDone []lifecycle.Snapshot
	// Report waits for an instruction, PastReport is the latest that no longer does, and Last is the newest request of all. Each may be nil.
	Report, PastReport, Last *lifecycle.Snapshot
}

// Tally sorts a session's stored requests, each under one head. It is counted from the indexes that a search reads, so the two agree.
type Tally struct {
	Total, Passed, Approved, Refused, Withdrawn, Expired, Answered, Sent, Pending int
}

// urgency is 0 for a session that needs nobody. An agent that is held up comes before one that has finished.
func (o Overview) urgency() int {
	switch {
	case o.State == wire.SessionStopped:
		return 0
	case len(o.Waiting) > 0:
		return 3
	case o.State == wire.SessionFailed, o.State == wire.SessionOffline:
		return 2
	case o.Report != nil:
		return 1
	}
	return 0
}

// NeedsPerson reports whether the session will get no further by itself.
func (o Overview) NeedsPerson() bool { return o.urgency() > 0 }

// Overviews returns a page of sessions, the most recently seen first. All that need a person lead the first page, and are
// on no other. Those with the handles in also are added, wherever they would fall.
func (s *Service) Overviews(ctx context.Context, caller auth.Caller, query wire.SessionQuery, also []string) (page []Overview, next string, err error) {
	if _, err := hex.DecodeString(query.Cursor); err != nil {
		return nil, "", errCursor()
	}
	err = s.view(ctx, func(tx *transaction) error {
		tx.SkipBodies()
		var recent []store.Session
		recent, next = tx.Sessions(caller.Scope(), query.Cursor, pageSize(query.Limit))
		handles := slices.Clone(also)
		for _, session := range recent {
			handles = append(handles, store.SessionHandle(session.Key, session.ID))
		}
		if query.Cursor == "" {
			handles = append(handles, tx.heldUp(caller)...)
		}
		slices.Sort(handles)
		page = nil
		for _, handle := range slices.Compact(handles) {
			if o, err := tx.overview(caller, handle); err == nil && (query.Cursor == "" || !o.NeedsPerson() || slices.Contains(also, handle)) {
				page = append(page, o)
			}
		}
		return nil
	})
	slices.SortFunc(page, func(a, b Overview) int { return cmp.Or(b.urgency()-a.urgency(), b.SeenAt.Compare(a.SeenAt)) })
	return page, next, err
}

// heldUp returns the handles of the sessions that may need a person, some more than once.
func (tx *transaction) heldUp(caller auth.Caller) (handles []string) {
	for r := range tx.Requests(store.Filter{Key: caller.Scope(), Status: store.Pending}) {
		handles = append(handles, store.SessionHandle(r.Key, r.SessionID))
	}
	return handles
}

// SessionAt returns the session that a handle names.
func (s *Service) SessionAt(ctx context.Context, caller auth.Caller, handle string) (session store.Session, err error) {
	err = s.view(ctx, func(tx *transaction) (err error) {
		session, err = tx.sessionAt(caller, handle)
		return err
	})
	return session, err
}

func (tx *transaction) sessionAt(caller auth.Caller, handle string) (store.Session, error) {
	session, found := tx.SessionByHandle(handle)
	if !found || !caller.Sees(session.Key) {
		return store.Session{}, errNotFound("session", "Check the id with `mayi sessions list`.")
	}
	return session, nil
}

func (tx *transaction) overview(caller auth.Caller, handle string) (Overview, error) {
	session, err := tx.sessionAt(caller, handle)
	if err != nil {
		return Overview{}, err
	}
	o := Overview{Session: tx.describeSession(session), Handle: handle}
	var newest, pastReport string
	// count gives visit up to so many of the latest calls with a status, less those that were withdrawn.
	count := func(status store.Status, most int, visit func(lifecycle.Snapshot)) int {
		ids := tx.RequestIDs(store.Filter{Key: o.Key, SessionID: o.ID, Status: status, NewestFirst: true}, MaxSearched)
		for _, id := range ids[:min(len(ids), most)] {
			stored, _ := tx.Request(id)
			r := lifecycle.SnapshotOf(stored)
			newest = max(newest, id)
			if r.Via == wire.ViaCancelled {
				o.Tally.Withdrawn++
			}
			switch {
			case r.Kind.Report && !r.Pending():
				pastReport = max(pastReport, id)
			case !r.Kind.Report && r.Via != wire.ViaCancelled:
				visit(r)
			}
		}
		o.Tally.Total += len(ids)
		return len(ids)
	}
	notDone := func(r lifecycle.Snapshot) { o.NotDone = append(o.NotDone, r) }
	skip := func(lifecycle.Snapshot) {}
	approved, denied := count(store.Approved, 1, skip), count(store.Denied, maxPage, notDone)
	o.Tally.Passed, o.Tally.Approved = min(o.Passed, approved), max(approved-o.Passed, 0)
	o.Tally.Refused = denied - o.Tally.Withdrawn
	o.Tally.Expired, o.Tally.Answered, o.Tally.Sent = count(store.Expired, listed, notDone), count(store.Answered, listed, skip), count(store.Sent, 1, skip)
	o.Tally.Pending = count(store.Pending, maxPage, func(r lifecycle.Snapshot) { o.Waiting = append(o.Waiting, r) })

	slices.Reverse(o.Waiting)
	slices.SortFunc(o.NotDone, func(a, b lifecycle.Snapshot) int { return strings.Compare(b.ID, a.ID) })
	o.Waiting, o.NotDone = o.Waiting[:min(len(o.Waiting), listed)], o.NotDone[:min(len(o.NotDone), listed)]
	o.Report, o.PastReport, o.Last = tx.snapshot(o.ReportID), tx.snapshot(pastReport), tx.snapshot(newest)
	return o, nil
}

// snapshot returns a request, with its body if it is a report or a plan. It is nil if there is none.
func (tx *transaction) snapshot(id string) *lifecycle.Snapshot {
	r, found := tx.Request(id)
	if !found {
		return nil
	}
	if lifecycle.TraitsOf(r.Kind).Markdown {
		tx.LoadBody(&r)
	}
	return new(lifecycle.SnapshotOf(r))
}
