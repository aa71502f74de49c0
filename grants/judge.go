// Package grants decides what counts as permission: answers, tiers, rules and
// the reach of "always". It does no I/O.
package grants

import (
	"slices"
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

// Ruling is what to do with a call. The zero value refuses it.
type Ruling int

// Ask means that people decide.
const (
	Refuse Ruling = iota
	Permit
	Ask
)

// Basis is what a ruling rests on.
type Basis string

// ByDefault means that nothing else applied, so people are asked.
const (
	ByDenyRule  Basis = "deny rule"
	ByReadRule  Basis = "read rule"
	ByPlanTier  Basis = "plan tier"
	ByFullTier  Basis = "full tier"
	ByAskRule   Basis = "ask rule"
	ByAllowRule Basis = "allow rule"
	ByGrant     Basis = "grant"
	ByDefault   Basis = "default"
)

// judgingOrder is the judging table.
var judgingOrder = []Basis{ByDenyRule, ByReadRule, ByPlanTier, ByFullTier, ByAskRule, ByAllowRule, ByGrant, ByDefault}

// Verdict is a ruling with its grounds.
type Verdict struct {
	Basis Basis
	// Line is the place of Basis in the judging table, from 1 to 8. It is for showing.
	Line   int
	Ruling Ruling
	// Rule is set on lines 1, 2, 5 and 6, and RuleName then names it and what it matched.
	// On line 5 it is an ask rule, or a deny rule that the call might meet.
	Rule     *config.Rule
	RuleName string
	// Grant is set on line 7.
	Grant *store.Grant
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
	verdict.Line = slices.Index(judgingOrder, verdict.Basis) + 1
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
