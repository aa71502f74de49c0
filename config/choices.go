package config

import "strings"

// Tier is how much an agent may do unasked.
type Tier string

// The tiers, from lowest to highest.
const (
	TierPlan      Tier = "plan"
	TierWorkspace Tier = "workspace"
	TierFull      Tier = "full"
)

// Role is what a key is for.
type Role string

// An agent asks; an admin decides; a viewer only reads.
const (
	RoleAgent  Role = "agent"
	RoleAdmin  Role = "admin"
	RoleViewer Role = "viewer"
)

// Action is what a rule does with the requests that it matches.
type Action string

// The actions, in the order in which they are tried.
const (
	ActionDeny  Action = "deny"
	ActionRead  Action = "read"
	ActionAsk   Action = "ask"
	ActionAllow Action = "allow"
)

// Permits reports whether the action approves, as read and allow do.
func (a Action) Permits() bool { return a == ActionRead || a == ActionAllow }

// Language is that of mail, reasons and the console.
type Language string

// Languages are those that mayi writes. Each has a catalogue of that name.
var Languages = []Language{English, Chinese}

// Check says which languages there are, if this is none of them.
func (l Language) Check() error { return checkChoice(string(l), l.choices()) }

// LanguageNames lists the languages, for a prompt or a flag.
func LanguageNames() string { return strings.Join(names(Languages...), ", ") }

// The languages that the set-up and the demo speak too.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Verify is the proof demanded of a reply's sender.
type Verify string

// VerifyDKIM demands a signature as well as the token and the address.
const (
	VerifyToken Verify = "token"
	VerifyDKIM  Verify = "dkim"
)

// Acknowledge says which replies are answered.
type Acknowledge string

// A surprise is a reply that was unclear, late or beaten by another decision, or that made a grant.
// Problems are the same but for the grants.
const (
	AcknowledgeSurprises Acknowledge = "surprises"
	AcknowledgeProblems  Acknowledge = "problems"
	AcknowledgeAll       Acknowledge = "all"
	AcknowledgeNone      Acknowledge = "none"
)

// Covers is the reach of a grant for a shell command.
type Covers string

// A grant covers the whole tool, or only the command that was asked.
const (
	CoversTool    Covers = "tool"
	CoversCommand Covers = "command"
)

// choice is a setting that takes one of a few words.
type choice interface{ choices() []string }

func (Tier) choices() []string     { return names(TierPlan, TierWorkspace, TierFull) }
func (Role) choices() []string     { return names(RoleAgent, RoleAdmin, RoleViewer) }
func (Action) choices() []string   { return names(ActionDeny, ActionRead, ActionAsk, ActionAllow) }
func (Language) choices() []string { return names(Languages...) }
func (Verify) choices() []string   { return names(VerifyToken, VerifyDKIM) }
func (Covers) choices() []string   { return names(CoversTool, CoversCommand) }
func (Acknowledge) choices() []string {
	return names(AcknowledgeSurprises, AcknowledgeProblems, AcknowledgeAll, AcknowledgeNone)
}

func names[T ~string](values ...T) []string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	return words
}
