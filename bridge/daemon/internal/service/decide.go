package service

import (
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
func (s *Service) Decide(ctx context.Context, caller auth.Caller, id string, ruling wire.Ruling, chosen ...int) (lifecycle.Snapshot, error) {
	if err := caller.RequireAdmin(); err != nil {
		return lifecycle.Snapshot{}, err
	}
	if ruling.Decision != wire.Approved && ruling.Decision != wire.Denied {
		return lifecycle.Snapshot{}, s.refusal(store.Cause{Code: "refusal.no_decision"})
	}
	if length := utf8.RuneCountInString(strings.TrimSpace(ruling.Note)); length > lifecycle.MaxNote {
		return lifecycle.Snapshot{}, s.refusal(store.Cause{Code: "refusal.long_note", Count: length, Total: lifecycle.MaxNote})
	}
	return s.end(ctx, caller, id, func(tx *transaction, t *lifecycle.Transition) *store.Cause {
		return t.Decide(lifecycle.AdminDecision{
			Allow: ruling.Decision == wire.Approved, Always: ruling.Always, Chosen: chosen, Note: tx.stripTokens(ruling.Note), By: caller.Actor(), KeyHash: caller.KeyHash(),
		})
	})
}

func (tx *transaction) stripTokens(typed string) string {
	return strings.TrimSpace(token.Strip(typed, tx.HasTokenBeginning))
}

// refusal is in the daemon's language, since the console shows it.
func (s *Service) refusal(cause store.Cause) error {
	if cause.Code == lifecycle.NeedsQuorum {
		return auth.Forbidden(s.Words().Cause(&cause), "Have the approvers reply to their mail. An admin can still deny it.")
	}
	return Invalid(s.Words().Cause(&cause))
}

// Cancel withdraws a request.
func (s *Service) Cancel(ctx context.Context, caller auth.Caller, id string) (lifecycle.Snapshot, error) {
	if err := caller.RequireWriter(); err != nil {
		return lifecycle.Snapshot{}, err
	}
	return s.end(ctx, caller, id, func(_ *transaction, t *lifecycle.Transition) *store.Cause {
		t.Settle(lifecycle.Cancelled(store.Cause{Code: "reason.withdrawn", Who: caller.Actor()}))
		return nil
	})
}

// end has settle end a request that is still open, or say why not. The loser of a race gets the outcome that stands.
func (s *Service) end(ctx context.Context, caller auth.Caller, id string, settle func(*transaction, *lifecycle.Transition) *store.Cause) (lifecycle.Snapshot, error) {
	var r store.Request
	var open bool
	var refused *store.Cause
	// Neither losing nor a refusal is an error of the transaction: StillOpen may have changed something, and that must commit.
	err := s.updateAs(ctx, caller, func(tx *transaction) (err error) {
		r, err = tx.find(caller, id)
		if err != nil {
			return err
		}
		tx.step(&r, func(t *lifecycle.Transition) {
			open, refused = t.StillOpen(), nil
			if open {
				refused = settle(tx, t)
			}
		})
		tx.LoadBody(&r)
		return nil
	})
	switch {
	case err != nil:
		return lifecycle.Snapshot{}, err
	case !open:
		return lifecycle.Snapshot{}, errAlreadyDecided(s.Approval(lifecycle.SnapshotOf(r)))
	case refused != nil:
		return lifecycle.Snapshot{}, s.refusal(*refused)
	}
	return lifecycle.SnapshotOf(r), nil
}
