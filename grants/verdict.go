package grants

import (
	"slices"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects"
	"github.com/mayi/mayi/store"
)

// Handling is what to do with a call. The zero value refuses it.
type Handling int

// Ask means that people decide.
const (
	Refuse Handling = iota
	Permit
	Ask
)

// Basis is what the handling rests on.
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
	// ByExposure refuses a call that would pass but for the secret or governing files that it sweeps up. The agent can leave those out.
	ByExposure Basis = "exposure"
	// ByReadOnly approves a call that its host lets through by itself, and that only reads. It shares line 2.
	ByReadOnly Basis = "read only"
)

// lines is the judging table.
var lines = map[Basis]int{
	ByDenyRule: 1, ByExposure: 1, ByReadRule: 2, ByReadOnly: 2, ByPlanTier: 3, ByFullTier: 4, ByAskRule: 5, ByAllowRule: 6, ByGrant: 7, ByDefault: 8,
}

// Verdict is the handling of a call, with its grounds.
type Verdict struct {
	Basis    Basis
	Handling Handling
	// Rule is set when Basis is a rule. Under ByAskRule it is an ask rule, or a deny rule that the call might meet.
	// Match then names it and what it matched.
	Rule  *config.Rule
	Match RuleMatch
	// Grant is set under ByGrant.
	Grant *store.Grant
	// Effects are those of all the call's parts. A question and a report have none.
	Effects config.EffectSet
}

// Line is the place of the basis in the judging table, from 1 to 8. It is for showing.
func (v Verdict) Line() int { return lines[v.Basis] }

// RunsInside reports whether a call with these effects, if a rule, a grant or a tier approves it, must stay in the host's sandbox.
func RunsInside(a store.Action, effects []string) bool {
	return a.Confined && slices.Contains(effects, string(config.EffectBuild))
}

// RuleMatch names a rule, and says what of it a call met.
type RuleMatch struct {
	// Name is the rule's name, or else its place in the settings, as in "rules[2]". It is empty if there is no rule.
	Name string
	// Entry is the command, path or argument of the rule that was met, cut to 80 characters, or else the effect. It may be empty.
	Entry string
	// Doubt is set when the call only possibly meets the rule.
	Doubt Doubt
}

// Doubt is why it cannot be told whether a call meets a rule.
type Doubt string

// These and the faults of package shell are the doubts, as the catalogues name them under rule_doubt.
const (
	doubtPath      Doubt = "path"
	doubtWords     Doubt = "words"
	doubtArguments Doubt = "arguments"
)

// Cause names the rule, as in "pushes (git push)".
func (m RuleMatch) Cause() *store.Cause {
	switch {
	case m.Doubt != "":
		return &store.Cause{Code: "cause.possibly", Who: m.Name, Text: m.Entry, Because: []store.Cause{{Code: "rule_doubt." + string(m.Doubt)}}}
	case m.Entry != "":
		return store.Prose(m.Name + " (" + m.Entry + ")") // only names
	}
	return store.Prose(m.Name)
}

// Part is one thing that a call does, as it was judged.
type Part struct {
	effects.Part
	// Basis is the rule or grant that holds the part back or covers it, or ByDefault if none does.
	Basis Basis
	Match RuleMatch
	Grant *store.Grant
	// NeedsPerson marks the parts for which people are asked. If the handling is Ask, at least one has it.
	NeedsPerson bool

	// open are the effects that no rule covers.
	open config.EffectSet
}

func unjudged(part effects.Part) Part { return Part{Part: part, Basis: ByDefault, open: part.Effects} }
