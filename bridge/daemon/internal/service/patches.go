package service

import (
	"context"
	"reflect"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// SendPatch takes the patch that a person has asked for. One that nobody asked for is dropped.
func (s *Service) SendPatch(ctx context.Context, caller auth.Caller, id string, patch wire.Patch) error {
	if err := caller.RequireAgent(); err != nil {
		return err
	}
	if faults := excesses("", reflect.ValueOf(patch), "", 0); len(faults) > 0 {
		return Invalid(strings.Join(faults, "; "))
	}
	return s.updateAs(ctx, caller, func(tx *transaction) error {
		r, err := tx.find(caller, id)
		if err != nil || r.PatchWantedAt.IsZero() {
			return err
		}
		r.PatchWantedAt = time.Time{}
		tx.save(&r)
		if patch.Text != "" || len(patch.LeftOut) > 0 { // else a later try may do better
			tx.SavePatch(id, patch)
		}
		return nil
	})
}

// patchOrders asks a runner for the patches that mails are held for.
func (tx *transaction) patchOrders(key, runner string) (orders []wire.Order) {
	for _, mail := range tx.AnswersOf(key) {
		if mail.Kind != store.MailPatch {
			continue
		}
		if r, _ := tx.Request(mail.RequestID); r.Runner == runner && lifecycle.AwaitsPatch(&r, tx.Now()) {
			orders = append(orders, wire.Order{ID: r.ID, Kind: wire.OrderPatch, SessionID: r.SessionID})
		}
	}
	return orders
}

// errFactsWanted is no fault: it has the caller gather the facts, and ask again.
func errFactsWanted(since string) error {
	return &wire.Error{
		Code: wire.CodeFactsWanted, Message: "a person is needed", Detail: "nothing was stored, since facts_follow is set",
		Suggestion: "Ask again without facts_follow.", Since: since,
	}
}
