// Package grants decides what counts as permission: answers, tiers, rules and
// the reach of "always". It does no I/O.
package grants

import (
	"slices"
	"sync"

	"github.com/mayi/mayi/grants/internal/effects"
	"github.com/mayi/mayi/grants/internal/files"
	"github.com/mayi/mayi/grants/internal/shell/survey"

	"github.com/mayi/mayi/bridge/wire"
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

	exam *examination
}

// examination is one call before the rules. The survey and its suspects are made once, and only if a deny or ask rule needs them.
type examination struct {
	Call
	settings *config.Config
	effects.Reading
	survey   func() *survey.Survey
	suspects func() *files.Suspects
	// resolve is nil if the call has no links.
	resolve func(name string) string
}

func examine(settings *config.Config, call Call) *examination {
	e, script := &examination{Call: call, settings: settings}, shell.New(call.Command)
	if call.Kind != wire.KindPlan { // leave to carry out a plan has no effects, and so may be asked in the tier plan
		e.Reading = effects.Read(call.Action, script)
		addEffects(e.Parts, call.Adds)
	}
	e.survey = sync.OnceValue(func() *survey.Survey {
		if effects.IsForeignShell(e.Tool) {
			return survey.OfForeign(e.Command)
		}
		return survey.Of(script)
	})
	e.suspects = sync.OnceValue(e.findSuspects)
	if len(call.Links) > 0 {
		e.resolve = effects.Resolver(call.Action)
	}
	return e
}

// Examine rules on a call. The first line that applies wins:
//
//  1. A deny rule matches, or all that holds it back is a file that it sweeps up without naming it: refused.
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
// Line 7 is left to WithGrants. Examine does all the reading, so call it before a transaction, and WithGrants within.
func Examine(settings *config.Config, call Call) Judgement {
	if call.Kind == wire.KindUserInput {
		return Judgement{Verdict: Verdict{Basis: ByDefault, Handling: Ask}}
	}
	e := examine(settings, call)
	j := Judgement{exam: e}
	for _, part := range e.Parts {
		j.Parts = append(j.Parts, unjudged(part))
	}
	j.Verdict = j.rule()
	if j.Handling != Permit && len(call.Exposes) > 0 {
		call.Exposes = nil
		if Examine(settings, call).Handling == Permit {
			j.Verdict = Verdict{Basis: ByExposure, Handling: Refuse}
		}
	}
	if j.Handling == Ask && slices.ContainsFunc(call.Adds, func(added wire.AddedEffects) bool { return added.IfAsked }) {
		call = e.Call
		call.Adds = slices.Clone(call.Adds)
		for i := range call.Adds {
			call.Adds[i].IfAsked = false
		}
		return Examine(settings, call)
	}
	j.Effects = e.All()
	j.findWhoIsNeeded()
	return j
}

// findWhoIsNeeded marks the parts for which people are asked, and works out what "always" would grant.
func (j *Judgement) findWhoIsNeeded() {
	j.Asked, j.Offer = 0, nil
	for i := range j.Parts {
		part := &j.Parts[i]
		held := part.Basis == ByAskRule || part.Basis == ByDenyRule
		part.NeedsPerson = j.Handling == Ask && (held || part.open != 0 && part.Grant == nil)
		if part.NeedsPerson && held {
			j.Asked |= part.Effects
		} else if part.NeedsPerson {
			j.Asked |= part.open
		}
	}
	if j.mayHaveGrants() {
		j.Offer = j.offer()
	}
}

// rule goes through the lines, but for that of grants.
func (j *Judgement) rule() Verdict {
	e := j.exam
	denying := e.firstMet(config.ActionDeny)
	if denying.match == survey.Yes || denying.match == survey.Maybe && e.Tier == config.TierFull {
		return j.holdBack(denying, ByDenyRule, Refuse)
	}
	asking := e.firstMet(config.ActionAsk)
	if asking.match == survey.No {
		asking = denying
	}
	if e.Insists && e.Tier == config.TierWorkspace && asking.match == survey.No {
		return Verdict{Basis: ByDefault, Handling: Ask}
	}
	cover := coverage{Judgement: j, commands: slices.Clone(e.Plain.Commands), paths: slices.Clone(e.Paths)}
	if cover.add(config.ActionRead, ByReadRule) && asking.match == survey.No {
		return cover.last.verdict(ByReadRule, Permit)
	}
	onlyReads := e.ReadOnly && e.Command == "" && e.All()&^config.SetOf(config.EffectRead, config.EffectFetch) == 0 && len(j.Parts) > 0
	switch {
	case onlyReads && asking.match == survey.No:
		return Verdict{Basis: ByReadOnly, Handling: Permit}
	case e.Tier == config.TierFull:
		return Verdict{Basis: ByFullTier, Handling: Permit}
	case e.Tier != config.TierWorkspace && (e.Tier != config.TierPlan || e.Kind != wire.KindPlan):
		return Verdict{Basis: ByPlanTier, Handling: Refuse}
	}
	covered := e.Tier == config.TierWorkspace && cover.add(config.ActionAllow, ByAllowRule)
	switch {
	case asking.match != survey.No:
		return j.holdBack(asking, ByAskRule, Ask)
	case covered:
		return cover.last.verdict(ByAllowRule, Permit)
	}
	return Verdict{Basis: ByDefault, Handling: Ask}
}
