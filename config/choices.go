package config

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

// An agent asks; an admin decides.
const (
	RoleAgent Role = "agent"
	RoleAdmin Role = "admin"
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

// Language is that of mail, reasons and the console.
type Language string

// The languages that mayi writes.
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
const (
	AcknowledgeSurprises Acknowledge = "surprises"
	AcknowledgeAll       Acknowledge = "all"
	AcknowledgeNone      Acknowledge = "none"
)

// Covers is the reach of a grant for a shell command.
type Covers string

// A grant covers the whole tool, or only the same program and subcommand.
const (
	CoversTool    Covers = "tool"
	CoversCommand Covers = "command"
)

// Security is how a mail connection is protected. The zero value is the strictest.
type Security int

// Plaintext is for loopback only.
const (
	ImplicitTLS Security = iota
	StartTLS
	Plaintext
)
