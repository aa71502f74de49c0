package service

import (
	"cmp"
	"context"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// Explain says what Ask would do with a request. It stores nothing and asks nobody.
func (s *Service) Explain(ctx context.Context, caller auth.Caller, asked wire.Request) (explanation wire.Explanation, err error) {
	if err := cmp.Or(caller.RequireAgent(), checkTimeout(asked.TimeoutSeconds, s.Config().Limits)); err != nil {
		return explanation, err
	}
	r, err := draft(caller.Name(), asked)
	if err != nil {
		return explanation, err
	}
	var session store.Session
	if err := s.view(ctx, func(tx *transaction) error { session, _ = tx.Session(r.Key, r.SessionID); return nil }); err != nil {
		return explanation, err
	}
	r.Root = cmp.Or(session.Root, r.Root)
	j, err := s.settings.Load().judge(&r, asked.Tier)
	if err != nil {
		return explanation, err
	}
	err = s.view(ctx, func(tx *transaction) error { j = tx.withGrants(j); return nil })
	return j.explain(unlessStopped(j.conclude(), session)), err
}

func (j judgement) explain(result lifecycle.Judgement) wire.Explanation {
	words, outcome := text.In(j.settings.Language), result.Outcome
	explanation := wire.Explanation{
		Line: j.Line(), Status: wire.Status(outcome.Status), Via: outcome.Via, Reason: words.Cause(&outcome.Cause), GrantID: idOf(j.Grant),
		Tier: string(result.Tier), Rule: words.Cause(j.Match.Cause()), Effects: result.Effects, Approvers: []string{}, Parts: []wire.Part{}, Always: []wire.Reach{},
	}
	for _, part := range j.Parts[:min(len(j.Parts), maxExplainedParts)] {
		explanation.Parts = append(explanation.Parts, wire.Part{
			Text: display.Shorten(part.Text, 500), Effects: part.Effects.Names(), Basis: string(part.Basis),
			Rule: words.Cause(part.Match.Cause()), GrantID: idOf(part.Grant), NeedsPerson: part.NeedsPerson,
		})
	}
	explanation.Inside = outcome.Status == store.Approved && grants.RunsInside(j.call.Action, result.Effects)
	if outcome.Status != store.Pending {
		return explanation
	}
	kind := lifecycle.TraitsOf(j.call.Kind)
	terms := kind.Adjust(result.Terms)
	explanation.Approvers, explanation.Quorum = append(explanation.Approvers, terms.Approvers...), terms.Quorum
	if terms.Offer != nil {
		explanation.Always = reachOf(*terms.Offer)
	}
	cause := store.Cause{Code: "reason.would_mail", Who: strings.Join(terms.Approvers, ", "), Total: terms.Quorum}
	if terms.OnceOnly {
		cause.Then = &store.Cause{Code: "reason.asks_every_time", Because: []store.Cause{*j.Match.Cause()}}
	}
	if len(terms.Approvers) == 0 {
		cause = lifecycle.NoApprover()
	}
	explanation.Reason = words.Cause(&cause)
	return explanation
}

const maxExplainedParts = 1000

func idOf(grant *store.Grant) string {
	if grant == nil {
		return ""
	}
	return grant.ID
}
