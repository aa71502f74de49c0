// Package grants decides what counts as permission: answers, tiers, rules and
// the reach of "always". It does no I/O.
package grants

import (
	"cmp"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// Call is a request as it is judged.
type Call struct {
	// Key is the name of the agent's key.
	Key  string
	Tier config.Tier
	store.Action
}

// Judgement is a verdict with all that was worked out on the way to it.
type Judgement struct {
	Verdict
	// Parts are in the order of the command. A question and a report have none.
	Parts []Part
	// Asked are the effects for which people are asked. The gravest says why the mail came.
	Asked config.EffectSet
	// Offer is the grant that "always" would make. It is nil unless Basis is ByDefault, and whenever "always" would count as once.
	Offer *store.Scope

	settings *config.Config
	call     Call
}

// Examine judges a call as Judge does, but without grants. It does all the reading, so call
// it before a transaction, and WithGrants within.
func Examine(settings *config.Config, call Call) Judgement {
	return Judgement{settings: settings, call: call}.WithGrants(nil, time.Time{})
}

// Terms lists the index terms of the session's grants that could cover the call. It is empty if none could.
func (j Judgement) Terms() []string { return TermsFor(j.Offer) }

// WithGrants completes the judgement. held may include grants that have expired or are another's.
func (j Judgement) WithGrants(held []store.Grant, now time.Time) Judgement {
	j.Verdict, j.Offer, j.Asked = Judge(j.settings, j.call, held, now), nil, 0
	if j.Basis == ByDefault {
		j.Offer = Offer(j.call, j.settings.Grants.Covers)
	}
	if j.Ruling == Ask {
		j.Asked = j.Effects
	}
	if j.Effects != 0 {
		j.Parts = []Part{{
			Text: cmp.Or(j.call.Command, j.call.Tool), End: len(j.call.Command), Effects: j.Effects,
			Basis: j.Basis, Match: j.Match, Grant: j.Grant, NeedsPerson: j.Ruling == Ask,
		}}
	}
	return j
}

// Judge rules on a call. The first line that applies wins:
//
//  1. A deny rule matches: refused.
//  2. Read rules cover it, and no ask rule matches: permitted.
//  3. The tier is plan: refused.
//  4. The tier is full: permitted.
//  5. An ask rule matches: people are asked, and "always" counts as once.
//  6. Read and allow rules cover it: permitted.
//  7. Those rules and live grants cover it: permitted.
//  8. People are asked. A question comes straight here.
//
// Where only running a command would tell whether it meets a deny rule, that counts
// as an ask rule; in the tier full, which asks nobody, it counts as met
// if anything in the command points to the rule.
//
// held may include grants that have expired or are another's.
func Judge(settings *config.Config, call Call, held []store.Grant, now time.Time) Verdict {
	verdict := judge(settings, call, held, now)
	verdict.Line = lines[verdict.Basis]
	if call.Kind != store.KindQuestion {
		verdict.Effects = config.SetOf(config.EffectRun)
	}
	return verdict
}

func judge(settings *config.Config, call Call, held []store.Grant, now time.Time) Verdict {
	if call.Kind == store.KindQuestion {
		return Verdict{Basis: ByDefault, Ruling: Ask}
	}
	h := hearing{Call: call, settings: settings, script: shell.New(call.Command)}
	denying := h.firstMet(config.ActionDeny)
	if denying.match == shell.Yes || denying.match == shell.Maybe && call.Tier == config.TierFull {
		return denying.verdict(ByDenyRule, Refuse)
	}
	asking := h.firstMet(config.ActionAsk)
	if asking.match == shell.No {
		asking = denying
	}
	if asking.match == shell.No && h.coverWithRules(config.ActionRead) {
		return h.covering.verdict(ByReadRule, Permit)
	}
	switch {
	case call.Tier == config.TierFull:
		return Verdict{Basis: ByFullTier, Ruling: Permit}
	case call.Tier != config.TierWorkspace:
		return Verdict{Basis: ByPlanTier, Ruling: Refuse}
	case asking.match != shell.No:
		return asking.verdict(ByAskRule, Ask)
	case h.coverWithRules(config.ActionAllow):
		return h.covering.verdict(ByAllowRule, Permit)
	}
	if grant := h.coverWithGrants(held, now); grant != nil {
		return Verdict{Basis: ByGrant, Ruling: Permit, Grant: grant}
	}
	return Verdict{Basis: ByDefault, Ruling: Ask}
}
