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

const (
	// listed is how many of the calls that were not done an Overview holds.
	listed = 5
	// maxHeldUp is how many sessions are taken out of their order to lead the first page.
	maxHeldUp = 100
)

// Overview is a session as a person is shown it. Only its reports have their bodies.
type Overview struct {
	lifecycle.LiveSession
	Handle string
	// Title is what the session is known by: a runner's task, or else the goal that its agent last gave.
	Title string
	// Stranded says that its runner has gone away with work to do.
	Stranded bool
	// NotDone are the latest calls that were refused or expired.
	NotDone []lifecycle.Snapshot
	// Report waits for an instruction, and PastReport is the latest that no longer does. Each may be nil.
	Report, PastReport *lifecycle.Snapshot
}

// urgency is 0 for a session that needs nobody. An agent that is held up comes before one that has finished.
func (o Overview) urgency() int {
	switch {
	case o.State == wire.SessionStopped, o.State == wire.SessionEnded:
		return 0
	case len(o.Waiting) > 0:
		return 3
	case o.State == wire.SessionFailed, o.Stranded:
		return 2
	case o.Report != nil:
		return 1
	}
	return 0
}

// NeedsPerson reports whether the session will get no further by itself.
func (o Overview) NeedsPerson() bool { return o.urgency() > 0 }

// Overviews returns a page of sessions, the most recently seen first. Those that need a person lead the first page, and are
// on no other. Those with the handles in also are added, wherever they would fall.
func (s *Service) Overviews(ctx context.Context, caller auth.Caller, query wire.SessionQuery, also []string) (page []Overview, next string, err error) {
	if _, err := hex.DecodeString(query.Cursor); err != nil {
		return nil, "", errCursor()
	}
	err = s.view(ctx, func(tx *transaction) error {
		var recent []store.Session
		recent, next = tx.Sessions(caller.Scope(), query.Cursor, pageSize(query.Limit))
		handles, heldUp := slices.Clone(also), tx.heldUp(caller)
		for _, session := range recent {
			if handle := store.SessionHandle(session.Key, session.ID); !slices.Contains(heldUp, handle) {
				handles = append(handles, handle)
			}
		}
		if query.Cursor == "" {
			handles = append(handles, heldUp...)
		}
		slices.Sort(handles)
		page = nil
		for _, handle := range slices.Compact(handles) {
			if session, err := tx.sessionAt(caller, handle); err == nil {
				page = append(page, tx.overview(session))
			}
		}
		return nil
	})
	slices.SortFunc(page, func(a, b Overview) int { return cmp.Or(b.urgency()-a.urgency(), b.SeenAt.Compare(a.SeenAt)) })
	return page, next, err
}

// heldUp returns the handles of the sessions that need a person, the most urgent first.
func (tx *transaction) heldUp(caller auth.Caller) (handles []string) {
	var asking, broken, reporting []string
	for r := range tx.Requests(store.Filter{Key: caller.Scope(), Status: store.Pending, NewestFirst: true}) {
		switch handle := store.SessionHandle(r.Key, r.SessionID); {
		case r.SessionID == "" || r.NoReply:
		case lifecycle.TraitsOf(r.Kind).Report:
			reporting = append(reporting, handle)
		default:
			asking = append(asking, handle)
		}
	}
	for _, runner := range tx.Runners(caller.Scope()) {
		for _, id := range slices.Concat(runner.Failed, tx.stranded(runner)) {
			broken = append(broken, store.SessionHandle(runner.Key, id))
		}
	}
	for _, handle := range slices.Concat(asking, broken, reporting) {
		if len(handles) < maxHeldUp && !slices.Contains(handles, handle) {
			handles = append(handles, handle)
		}
	}
	return handles
}

// stranded returns the IDs of the sessions for which a runner that has lately gone away had work.
func (tx *transaction) stranded(runner store.Runner) []string {
	if !runner.Away || tx.Now().Sub(runner.SeenAt) > wire.ResumeFor {
		return nil
	}
	ids := slices.Clone(runner.Working)
	for _, order := range tx.OrdersFor(runner.Key, runner.ID) {
		ids = append(ids, order.SessionID)
	}
	return ids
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

// overview is the one account of a session, for the API's list, the console and the mail about the status.
// Its tally is counted from the indexes that a search reads, so the two agree.
func (tx *transaction) overview(session store.Session) Overview {
	o := Overview{Handle: store.SessionHandle(session.Key, session.ID), Title: session.Goal}
	o.Session = tx.describeSession(session)
	if runner, held := tx.Runner(session.Key, session.Runner); held {
		o.Title, o.Stranded = o.Task, slices.Contains(tx.stranded(runner), session.ID)
	}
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
	o.Waiting, o.NotDone = o.Waiting[:min(len(o.Waiting), wire.MaxParked+1)], o.NotDone[:min(len(o.NotDone), listed)]
	o.Report, o.PastReport, o.Last = tx.snapshot(o.ReportID), tx.snapshot(pastReport), tx.snapshot(newest)
	return o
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
