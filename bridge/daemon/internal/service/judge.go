package service

import (
	"path"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// judgement is a verdict and what it rests on.
type judgement struct {
	grants.Judgement
	settings *settings
	call     grants.Call
}

// judge applies the tiers and rules, but no grants. It parses shell, so it is
// best done before the transaction that all other requests wait behind.
func (s *settings) judge(r *store.Request, askedTier string) (judgement, error) {
	tier, err := grants.EffectiveTier(s.keys.Key(r.Key).Tier, askedTier)
	if err != nil {
		return judgement{}, Invalid(err.Error())
	}
	j := judgement{settings: s, call: grants.Call{Key: r.Key, Tier: tier, Action: r.Action}}
	j.Verdict = grants.Verdict{Basis: grants.ByDefault, Handling: grants.Ask}
	if kind := lifecycle.TraitsOf(r.Kind); kind.Permission {
		j.Judgement = grants.Examine(s.Config, j.call)
	}
	return j, nil
}

// withGrants completes the judgement from the grants that the store holds.
func (tx *transaction) withGrants(j judgement) judgement {
	if held := tx.liveGrants(j.call.Key, j.call.SessionID, j.Terms()); len(held) > 0 {
		j.Judgement = j.WithGrants(held, tx.Now())
	}
	return j
}

// conclude puts the judgement in the lifecycle's terms.
func (j judgement) conclude() lifecycle.Judgement {
	result := lifecycle.Judgement{Outcome: j.outcome(), Tier: j.call.Tier, Effects: j.Effects.Names()}
	if j.Rule != nil {
		result.Rule = j.Match.Cause()
	}
	result.Terms.JudgedUnder = j.settings.digest
	if j.Handling != grants.Ask {
		return result
	}
	result.Terms = lifecycle.Terms{
		Panel: j.settings.PanelForKey(j.call.Key, j.Rule), OnceOnly: j.Basis == grants.ByAskRule, Confirm: j.settings.Confirms(j.Rule),
		AskedFor: j.Asked.Names(), Offer: j.Offer, JudgedUnder: j.settings.digest,
	}
	for _, part := range j.Parts {
		if len(j.Parts) > 1 && part.NeedsPerson && part.Start < part.End && len(result.Marked) < maxMarked {
			result.Marked = append(result.Marked, store.Span{Start: part.Start, End: part.End})
		}
	}
	if len(result.Marked) == maxMarked {
		result.Marked = nil // marking only some would say that the rest is harmless
	}
	return result
}

const maxMarked = 64

// outcome is how the request ends unasked; its status is pending when people must be asked.
func (j judgement) outcome() lifecycle.Outcome {
	byRule := func(code string) store.Cause {
		return store.Cause{Code: code, Because: []store.Cause{*j.Match.Cause()}}
	}
	switch {
	case j.Handling == grants.Ask:
		return lifecycle.Outcome{Status: store.Pending}
	case j.Basis == grants.ByPlanTier:
		return lifecycle.BySystem(store.Denied, wire.ViaTier, store.Cause{Code: "reason.plan_tier"})
	case j.Basis == grants.ByExposure:
		files := j.call.Exposes
		return lifecycle.BySystem(store.Denied, wire.ViaRule, store.Cause{Code: "reason.exposes", Who: strings.Join(files, ", "), Text: path.Base(files[0])})
	case j.Handling != grants.Permit:
		return lifecycle.BySystem(store.Denied, wire.ViaRule, byRule("reason.denied_by_rule"))
	case j.Basis == grants.ByFullTier:
		return lifecycle.BySystem(store.Approved, wire.ViaTier, store.Cause{Code: "reason.full_tier"})
	case j.Basis == grants.ByReadOnly:
		return lifecycle.BySystem(store.Approved, wire.ViaTier, store.Cause{Code: "reason.only_reads"})
	case j.Basis == grants.ByGrant:
		return coveredBy(j.Grant)
	}
	return lifecycle.BySystem(store.Approved, wire.ViaRule, byRule("reason.allowed_by_rule"))
}

func coveredBy(grant *store.Grant) lifecycle.Outcome {
	return lifecycle.BySystem(store.Approved, wire.ViaGrant, store.Cause{Code: "reason.granted", Who: strings.Join(grant.GrantedByAll(), ", "), Text: grant.ID})
}
