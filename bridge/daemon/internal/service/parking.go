package service

import (
	"context"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// yesHolds is how long the yes to a parked call waits for that call to be made again.
const yesHolds = time.Hour

// Park lets the caller stop waiting for a request of a runner's session. It stays pending, and its outcome
// becomes a message. The request is returned as it stands: it is not parked if it is settled, or if too many are.
func (s *Service) Park(ctx context.Context, caller auth.Caller, id string) (wire.Approval, error) {
	if err := caller.RequireAgent(); err != nil {
		return wire.Approval{}, err
	}
	r, _, err := s.change(ctx, caller, id, func(tx *transaction, t *lifecycle.Transition) {
		if r := t.Request; len(tx.parkedIn(r.Key, r.SessionID)) < wire.MaxParked && t.Park() {
			tx.editSession(r.Key, r.SessionID, func(s *store.Session) { s.Parked = append(tx.stillParked(*s), id) })
		}
	})
	if err != nil {
		return wire.Approval{}, err
	}
	if r.Parked { // on a retry it may be settled by now, and a yes must not count both here and at the repeated call
		r.Outcome = store.Outcome{Status: store.Pending}
	}
	return s.Approval(s.collected(ctx, caller, r)), nil
}

// stillParked returns those of a session's parked requests that wait, or whose yes does.
func (tx *transaction) stillParked(session store.Session) []string {
	return slices.DeleteFunc(slices.Clone(session.Parked), func(id string) bool {
		r, _ := tx.Request(id)
		age := tx.Now().Sub(r.DecidedAt)
		return r.Status != store.Pending && (r.Status != store.Approved || age < -clockSlack || age >= yesHolds)
	})
}

// parkedIn returns the parked requests of a session that are pending.
func (tx *transaction) parkedIn(key, sessionID string) (parked []lifecycle.Snapshot) {
	session, _ := tx.Session(key, sessionID)
	for _, id := range session.Parked {
		if r, _ := tx.Request(id); r.Status == store.Pending {
			parked = append(parked, lifecycle.SnapshotOf(r))
		}
	}
	return parked
}

// parkedAs returns the request under which a new call was parked, if that is still of use on the terms now in force.
func (tx *transaction) parkedAs(r *store.Request, session store.Session, result lifecycle.Judgement) (earlier store.Request, found bool) {
	if result.Outcome.Status != store.Pending {
		return earlier, false
	}
	for _, id := range tx.stillParked(session) {
		earlier, _ = tx.Request(id)
		tx.LoadBody(&earlier)
		removed := func(approver string) bool { return !tx.HasApprover(approver, r.Key) }
		if lifecycle.SameCall(earlier.Action, r.Action) && earlier.Quorum >= result.Terms.Quorum && !slices.ContainsFunc(lifecycle.SnapshotOf(earlier).Agreed(), removed) {
			return earlier, earlier.Status == store.Approved || tx.Now().Before(earlier.ExpiresAt)
		}
	}
	return earlier, false
}

// spend uses up the yes to a parked request, and returns the outcome of the call that it lets pass.
func spend(session *store.Session, earlier store.Request) lifecycle.Outcome {
	session.Parked = slices.DeleteFunc(slices.Clone(session.Parked), func(id string) bool { return id == earlier.ID })
	return lifecycle.Outcome{
		Status: store.Approved, Via: earlier.Via, DecidedBy: earlier.DecidedBy,
		Cause: store.Cause{Code: "reason.approved_parked", Text: earlier.ID, Because: []store.Cause{*earlier.Cause}},
	}
}

// wordParked tells a model how a call that it parked was decided.
func (tx *transaction) wordParked(r *store.Request) string {
	tx.LoadBody(r)
	words, code := text.In(tx.settings.Language), "reason.parked_settled"
	if r.Status == store.Approved {
		code = "reason.parked_approved"
	}
	call := r.Summary
	if r.Command != "" {
		call = lifecycle.Shorten(r.Command, 2_000)
	}
	told := words.With(code, text.Args{Text: call, Because: []store.Cause{*r.Cause}})
	if r.Note != "" && !r.Plain {
		told += "\n" + words.With("reason.their_words", text.Args{Text: r.Note})
	}
	return told
}
