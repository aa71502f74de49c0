package service

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// editSession changes a session's record. A request without a session has none.
func (tx *transaction) editSession(key, id string, edit func(*store.Session)) {
	if old, found := tx.Session(key, id); found {
		session := old
		edit(&session)
		tx.SaveSession(old, session)
	}
}

// liftStop is for a person's word alone. Nothing else ends a stop: not time, not the agent, not retention.
func liftStop(session *store.Session) { session.StoppedBy = "" }

// stopSession leaves a stop that is in force under the name of whoever gave it.
func (tx *transaction) stopSession(key, id string, outcome lifecycle.Outcome) {
	tx.clearSession(key, id, outcome, outcome.DecidedBy, "cause.session_stopped")
	if id == "" {
		return
	}
	old, _ := tx.Session(key, id) // retention may have taken it before its last request
	session := old
	session.Key, session.ID, session.StartedAt, session.SeenAt = key, id, cmp.Or(old.StartedAt, tx.Now()), cmp.Or(old.SeenAt, tx.Now())
	session.StoppedBy = cmp.Or(old.StoppedBy, outcome.DecidedBy)
	tx.SaveSession(old, session)
	if session.Runner != "" {
		tx.AddOrder(store.Order{Order: wire.Order{Kind: wire.OrderStop, SessionID: id}, Key: key, Runner: session.Runner, From: outcome.DecidedBy})
	}
}

// clearSession gives outcome to all that a session waits for, revokes its grants for the cause
// that code names, and gives up its messages and the yeses to its parked calls.
func (tx *transaction) clearSession(key, id string, outcome lifecycle.Outcome, by, code string) {
	if id == "" {
		return
	}
	for r := range tx.Requests(store.Filter{Key: key, SessionID: id, Status: store.Pending}) {
		if !r.NoReply {
			tx.settleIfOpen(&r, outcome)
		}
	}
	for _, grant := range tx.SessionGrants(key, id) {
		tx.revoke(grant, by, &store.Cause{Code: code})
	}
	tx.editSession(key, id, func(session *store.Session) {
		session.Parked = nil
		tx.takeMessages(session, true)
	})
}

// EndSession revokes the grants of one of the caller's sessions, and cancels what it has pending. A stop stays.
func (s *Service) EndSession(ctx context.Context, caller auth.Caller, id string) error {
	if err := caller.RequireAgent(); err != nil {
		return err
	}
	return s.updateAs(ctx, caller, func(tx *transaction) error {
		tx.clearSession(caller.Name(), id, lifecycle.Cancelled(store.Cause{Code: "reason.session_ended"}), caller.Actor(), "cause.session_ended")
		tx.editSession(caller.Name(), id, func(session *store.Session) {
			if !session.Ended {
				tx.auditSession(store.EventEnded, caller, *session)
			}
			session.Ended = true
		})
		return nil
	})
}

// StopSession does what a reply of "stop" does. key may be empty, unless several keys have a session with that ID.
func (s *Service) StopSession(ctx context.Context, caller auth.Caller, key, id string) (wire.Session, error) {
	if err := caller.RequireWriter(); err != nil {
		return wire.Session{}, err
	}
	return s.steerSession(ctx, caller, key, id, func(tx *transaction, session store.Session) error {
		tx.auditSession(store.EventStopped, caller, session)
		tx.stopSession(session.Key, id, lifecycle.Stopped(caller.Actor()))
		return nil
	})
}

// ResumeSession lifts a stop. The grants that the stop revoked do not come back.
func (s *Service) ResumeSession(ctx context.Context, caller auth.Caller, key, id string) (wire.Session, error) {
	if err := caller.RequireAdmin(); err != nil {
		return wire.Session{}, err
	}
	return s.steerSession(ctx, caller, key, id, func(tx *transaction, session store.Session) error {
		tx.auditSession(store.EventResumed, caller, session)
		tx.editSession(session.Key, id, liftStop)
		return nil
	})
}

func (tx *transaction) auditSession(event store.Event, caller auth.Caller, session store.Session) {
	tx.audit(store.Entry{Event: event, Actor: caller.Actor(), Key: session.Key, SessionID: session.ID, ProjectID: session.ProjectID})
}

func (s *Service) steerSession(ctx context.Context, caller auth.Caller, key, id string, steer func(*transaction, store.Session) error) (result wire.Session, err error) {
	err = s.updateAs(ctx, caller, func(tx *transaction) error {
		session, err := tx.findSession(caller, key, id)
		if err != nil {
			return err
		}
		err = steer(tx, session)
		session, _ = tx.Session(session.Key, id)
		result = tx.describeSession(session)
		return err
	})
	return result, err
}

func (tx *transaction) findSession(caller auth.Caller, key, id string) (store.Session, error) {
	found := slices.DeleteFunc(tx.SessionsNamed(id), func(s store.Session) bool { return !caller.Sees(s.Key) || key != "" && s.Key != key })
	switch len(found) {
	case 0:
		return store.Session{}, errNotFound("session", "Check the id with `mayi sessions list`.")
	case 1:
		return found[0], nil
	}
	return store.Session{}, Invalid(fmt.Sprintf("%d keys have a session with that id, among them %q and %q; name the key too", len(found), found[0].Key, found[1].Key))
}

// Sessions returns a page of the sessions that the caller may see, the most recently seen first.
func (s *Service) Sessions(ctx context.Context, caller auth.Caller, query wire.SessionQuery) (page wire.SessionPage, err error) {
	if _, err := hex.DecodeString(query.Cursor); err != nil {
		return page, errCursor()
	}
	err = s.view(ctx, func(tx *transaction) error {
		sessions, next := tx.Sessions(caller.Scope(), query.Cursor, pageSize(query.Limit))
		slices.SortStableFunc(sessions, func(a, b store.Session) int { return b.SeenAt.Compare(a.SeenAt) })
		page = wire.SessionPage{Sessions: make([]wire.Session, len(sessions)), Next: next}
		for i, session := range sessions {
			page.Sessions[i] = tx.overview(session).Session
		}
		return nil
	})
	return page, err
}

func (tx *transaction) describeSession(s store.Session) wire.Session {
	runner, _ := tx.Runner(s.Key, s.Runner)
	session := wire.Session{
		ID: s.ID, Key: s.Key, State: wire.SessionActive, Root: s.Root, Goal: cmp.Or(s.Instruction, s.Goal), ProjectID: s.ProjectID, Branch: s.Branch,
		Task: cmp.Or(s.Task, s.Goal), Host: s.Host, Machine: runner.Machine,
		Passed: s.Passed, Asked: s.Asked, Refused: s.Refused, Expired: s.Expired, StartedAt: s.StartedAt, SeenAt: s.SeenAt,
	}
	for r := range tx.Requests(store.Filter{Key: s.Key, SessionID: s.ID, Status: store.Pending}) {
		kind := lifecycle.TraitsOf(r.Kind)
		switch {
		case r.Parked:
			session.Pending++
			session.Parked++
		case !kind.Report:
			session.Pending++
		case !r.NoReply:
			session.ReportID, session.State = r.ID, wire.SessionWaiting
		}
	}
	switch {
	case s.Stopped():
		session.State, session.StoppedBy = wire.SessionStopped, s.StoppedBy
	case s.Ended:
		session.State = wire.SessionEnded
	case runner.Away:
		session.State = wire.SessionOffline
	case s.Runner != "":
		session.State = s.RunState
	}
	return session
}
