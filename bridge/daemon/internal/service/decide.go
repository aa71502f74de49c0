package service

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Decide settles a request on an admin's word. chosen holds the indexes of a question's options.
func (s *Service) Decide(ctx context.Context, caller auth.Caller, id string, ruling wire.Ruling, chosen ...int) (wire.Approval, error) {
	if err := caller.RequireAdmin(); err != nil {
		return wire.Approval{}, err
	}
	if ruling.Decision != wire.Approved && ruling.Decision != wire.Denied {
		return wire.Approval{}, s.refusal(&store.Cause{Code: "refusal.no_decision"})
	}
	if length := utf8.RuneCountInString(strings.TrimSpace(ruling.Note)); length > lifecycle.MaxNote {
		return wire.Approval{}, s.refusal(&store.Cause{Code: "refusal.long_note", Count: length, Total: lifecycle.MaxNote})
	}
	var refused *store.Cause
	decided, err := s.end(ctx, caller, id, func(tx *transaction, t *lifecycle.Transition) {
		refused = t.Decide(lifecycle.AdminDecision{
			Allow: ruling.Decision == wire.Approved, Always: ruling.Always, Chosen: chosen, Note: tx.stripTokens(ruling.Note), By: caller.Actor(), KeyHash: caller.KeyHash(),
		})
	})
	return decided, cmp.Or(err, s.refusal(refused))
}

func (tx *transaction) stripTokens(typed string) string {
	return strings.TrimSpace(token.Strip(typed, tx.HasTokenBeginning))
}

// refusal is in the daemon's language, since the console shows it. It is nil for nil.
func (s *Service) refusal(cause *store.Cause) error {
	switch {
	case cause == nil:
		return nil
	case cause.Code == lifecycle.NeedsQuorum:
		return auth.Forbidden(s.Words().Cause(cause), "Have the approvers reply to their mail. An admin can still deny it.")
	}
	return Invalid(s.Words().Cause(cause))
}

// Cancel withdraws a request.
func (s *Service) Cancel(ctx context.Context, caller auth.Caller, id string) (wire.Approval, error) {
	if err := caller.RequireWriter(); err != nil {
		return wire.Approval{}, err
	}
	return s.end(ctx, caller, id, func(_ *transaction, t *lifecycle.Transition) {
		t.Settle(lifecycle.Cancelled(store.Cause{Code: "reason.withdrawn", Who: caller.Actor()}))
	})
}

// end has settle end a request that is still open. The loser of a race gets the outcome that stands.
func (s *Service) end(ctx context.Context, caller auth.Caller, id string, settle func(*transaction, *lifecycle.Transition)) (wire.Approval, error) {
	r, open, err := s.change(ctx, caller, id, settle)
	switch {
	case err != nil:
		return wire.Approval{}, err
	case !open:
		return wire.Approval{}, errAlreadyDecided(s.Approval(r))
	}
	return s.Approval(r), nil
}

// change moves one of the caller's requests if it is open, and returns it as it then stands.
// Neither a closed request nor a refusal by move fails the transaction: StillOpen may have changed something, and that must commit.
func (s *Service) change(ctx context.Context, caller auth.Caller, id string, move func(*transaction, *lifecycle.Transition)) (_ lifecycle.Snapshot, open bool, err error) {
	var r store.Request
	err = s.updateAs(ctx, caller, func(tx *transaction) (err error) {
		if r, err = tx.find(caller, id); err != nil {
			return err
		}
		open = tx.ifOpen(&r, func(t *lifecycle.Transition) { move(tx, t) })
		tx.LoadBody(&r)
		return nil
	})
	return lifecycle.SnapshotOf(r), open, err
}
