package engine

import (
	"context"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// Lines of the judging table that the engine must tell apart.
const (
	linePlan    = 3
	lineFull    = 4
	lineAskRule = 5
	lineGrant   = 7
	lineAsk     = 8
)

// judgement is a verdict and what it rests on.
type judgement struct {
	grants.Verdict
	settings *settings
	call     grants.Call
}

// judge applies the tiers and rules, but no grants. It parses shell, so it is
// best done before the transaction that all other requests wait behind.
func (s *settings) judge(r *store.Request, askedTier string) (judgement, error) {
	tier, err := grants.EffectiveTier(s.byName[r.Key].Tier, askedTier)
	if err != nil {
		return judgement{}, Invalid(err.Error())
	}
	call := grants.Call{Key: r.Key, Tier: tier, Action: r.Action}
	return judgement{Verdict: grants.Judge(s.Config, call, nil, r.CreatedAt), settings: s, call: call}, nil
}

// withGrants completes the judgement from the grants that the store holds.
func (j judgement) withGrants(tx *store.Tx) judgement {
	if j.Line == lineAsk && j.call.SessionID != "" {
		if held := tx.SessionGrants(j.call.Key, j.call.SessionID); len(held) > 0 {
			j.Verdict = grants.Judge(j.settings.Config, j.call, held, tx.Now())
		}
	}
	return j
}

// outcome is how the request ends unasked; its status is pending when people must be asked.
func (j judgement) outcome() store.Outcome {
	say := phrases{j.settings.Language}
	switch {
	case j.Ruling == grants.Ask:
		return store.Outcome{Status: store.Pending}
	case j.Ruling != grants.Permit && j.Line == linePlan:
		return bySystemVia(store.Denied, wire.ViaTier, say.planTier())
	case j.Ruling != grants.Permit:
		return bySystemVia(store.Denied, wire.ViaRule, say.deniedByRule(j.RuleName))
	case j.Line == lineFull:
		return bySystemVia(store.Approved, wire.ViaTier, say.fullTier())
	case j.Line == lineGrant:
		return bySystemVia(store.Approved, wire.ViaGrant, say.granted(j.Grant))
	default:
		return bySystemVia(store.Approved, wire.ViaRule, say.allowedByRule(j.RuleName))
	}
}

// panel is who would be asked. One answer is enough for a question.
func (j judgement) panel() config.Panel {
	panel := j.settings.PanelFor(j.Rule)
	if j.call.Kind == store.KindQuestion {
		panel.Quorum = 1
	}
	return panel
}

// Explain says what Ask would do with a request. It stores nothing and asks nobody.
func (e *Engine) Explain(ctx context.Context, caller Caller, asked wire.Request) (wire.Explanation, error) {
	if err := caller.requireAgent(); err != nil {
		return wire.Explanation{}, err
	}
	r, err := draft(caller.name, asked)
	if err != nil {
		return wire.Explanation{}, err
	}
	j, err := e.settings.Load().judge(&r, asked.Tier)
	if err != nil {
		return wire.Explanation{}, err
	}
	if err := e.view(ctx, func(tx *store.Tx) error { j = j.withGrants(tx); return nil }); err != nil {
		return wire.Explanation{}, err
	}
	outcome := j.outcome()
	explanation := wire.Explanation{
		Line: j.Line, Status: wire.Status(outcome.Status), Via: wire.Via(outcome.Via), Reason: outcome.Reason,
		Tier: string(j.call.Tier), Rule: j.RuleName, Approvers: []string{}, Effects: []string{},
	}
	if j.Grant != nil {
		explanation.GrantID = j.Grant.ID
	}
	if outcome.Status == store.Pending {
		panel := j.panel()
		explanation.Approvers, explanation.Quorum = append(explanation.Approvers, panel.Approvers...), panel.Quorum
		explanation.Reason = phrases{j.settings.Language}.wouldAsk(panel, j.RuleName)
	}
	return explanation, nil
}
