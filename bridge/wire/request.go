// Package wire holds the JSON types of mayi's HTTP API.
package wire

import (
	"encoding/json"
	"time"
)

// The most that a request may hold. Text is counted in characters.
const (
	MaxSummary = 2_000
	MaxDetail  = 20_000
	// MaxContent bounds Command and Content together.
	MaxContent = 1 << 20
	// MaxArguments bounds Arguments, in bytes.
	MaxArguments = 1 << 20
	// MaxLabel bounds Tool, SessionID, TaskID, ProjectID, RelayKey, Branch, Actor, Commit and each option.
	MaxLabel = 256
	// MaxContext bounds Goal, Why and Link.
	MaxContext = 20_000
	MaxOptions = 20
	// MaxPath bounds each path, and MaxPaths the number of Paths and of Links.
	MaxPath  = 4_096
	MaxPaths = 1_000
	// MaxBody bounds an encoded HTTP body, in bytes.
	MaxBody = 4 << 20
)

// Kind is the sort of thing that is asked.
type Kind string

// KindUserInput is a question. KindReport is an agent's last message, and its answer is the next instruction.
// The other kinds ask for permission. The Content of a report or a plan is Markdown.
const (
	KindElicitation Kind = "elicitation"
	KindCommand     Kind = "command"
	KindFileChange  Kind = "file_change"
	KindPermissions Kind = "permissions"
	KindUserInput   Kind = "user_input"
	KindPlan        Kind = "plan"
	KindReport      Kind = "report"
)

// Request is what an agent asks. Only Summary is required.
type Request struct {
	Summary string `json:"summary"`
	// Detail is context for the person: any JSON value. Text makes one from a string.
	Detail json.RawMessage `json:"detail"`
	Kind   Kind            `json:"kind"`
	// Tool and SessionID are the scope of "always".
	Tool      string `json:"tool"`
	SessionID string `json:"session_id"`
	// Command, Paths and Cwd are what rules look at.
	Command string   `json:"command"`
	Paths   []string `json:"paths"`
	Cwd     string   `json:"cwd"`
	// Root is the project's folder. A session keeps the first that it gave. Without one, no file is inside the project.
	Root string `json:"root,omitempty"`
	// Home is the home folder on the agent's machine, for which "~" stands.
	Home string `json:"home,omitempty"`
	// Links are the symbolic links that the paths and the command lead through.
	// The daemon may be on another machine, and cannot look for itself.
	Links []Link `json:"links,omitempty"`
	// ReadOnly marks a call that the host lets through by itself, as it only reads. If the daemon
	// too finds that it only reads, it is approved unless a deny or an ask rule matches.
	ReadOnly bool `json:"read_only,omitempty"`
	// Arguments is the tool's input, as a JSON object. Rules with arguments look at it.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Opaque marks a call whose command or changes could not be established. No grant covers it, and its mail says so.
	Opaque bool `json:"opaque,omitempty"`
	// Goal is what the user asked of the agent, Why the agent's reason for this call, and Link the address of a CI run.
	// These and the next three are the agent's word: they are shown, and never judged.
	Goal string `json:"goal,omitempty"`
	Why  string `json:"why,omitempty"`
	Link string `json:"link,omitempty"`
	// Actor is who started the CI run, and Commit what it runs on.
	Branch string `json:"branch,omitempty"`
	Actor  string `json:"actor,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Options are the choices of a question. A reply of a number or a label gives that label.
	// With Multiple it may name several, which are joined by ", ".
	Options  []string `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
	// DropsNote says that the host cannot pass the note of a yes to its model, so that the mail does not promise it.
	DropsNote bool `json:"drops_note,omitempty"`
	// DropsReason says the same of a refusal: the model gets neither the reason nor the person's words.
	DropsReason bool `json:"drops_reason,omitempty"`
	// NoReply marks a report that waits for no answer. It is pending until its mail has gone, and then has StatusSent.
	NoReply bool `json:"no_reply,omitempty"`
	// Content is a file's text, a diff, a plan or a report.
	Content   string `json:"content"`
	TaskID    string `json:"task_id"`
	ProjectID string `json:"project_id"`
	// Tier may lower the key's tier: "plan", "workspace" or "full".
	Tier           string `json:"tier"`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty"`
	// RelayKey names one call, so that sending it again is safe.
	RelayKey string `json:"relay_key"`
}

// Link is a symbolic link on the agent's machine. Both paths are absolute, and Target has no link left in it.
type Link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
}

// Text returns s as a Detail, or nil if s is empty.
func Text(s string) json.RawMessage {
	if s == "" {
		return nil
	}
	encoded, _ := json.Marshal(s) // a string always encodes
	return encoded
}

// Status is where a request stands.
type Status string

// Every status but StatusPending is final. Only a report with NoReply gets StatusSent, and it has no Via.
const (
	StatusPending  Status = "pending"
	StatusApproved Status = "approved"
	StatusDenied   Status = "denied"
	StatusExpired  Status = "expired"
	StatusAnswered Status = "answered"
	StatusSent     Status = "sent"
)

// Decision is yes or no.
type Decision string

// The two decisions.
const (
	Approved Decision = "approved"
	Denied   Decision = "denied"
)

// Via is the cause of an outcome.
type Via string

// ViaTimeout means that nobody answered; ViaTransport and ViaPermanentFailure
// that nobody could be asked, for now or until something is repaired.
const (
	ViaHuman            Via = "human"
	ViaRule             Via = "rule"
	ViaTier             Via = "tier"
	ViaGrant            Via = "grant"
	ViaCancelled        Via = "cancelled"
	ViaTimeout          Via = "timeout"
	ViaTransport        Via = "transport"
	ViaPermanentFailure Via = "permanent-failure"
)

// Approval is a request and where it stands. The zero value allows nothing.
type Approval struct {
	ID string `json:"id"`
	Request
	RequestedBy string `json:"requested_by"`
	Status      Status `json:"status"`
	// Effects names what the call would do, the gravest first.
	Effects []string `json:"effects"`
	// Decision is nil while pending, for an answered question or report, and for a report that was only sent.
	Decision *Decision `json:"decision"`
	// Allowed is the one field to act on.
	Allowed bool `json:"allowed"`
	// Always reports that a grant was made.
	Always bool `json:"always"`
	// Stop reports that the person wants the whole session to stop.
	Stop bool `json:"stop"`
	// Approvers were asked, and Quorum of them must agree.
	Approvers []string `json:"approvers"`
	Quorum    int      `json:"quorum"`
	Votes     []Vote   `json:"votes"`
	Via       Via      `json:"via"`
	// Reason explains the outcome and says what the agent can do next.
	Reason string `json:"reason"`
	// Note is what the person typed.
	Note string `json:"note"`
	// Remark is the note of a yes that said more than yes. A model should be told it.
	Remark    string     `json:"remark"`
	DecidedBy string     `json:"decided_by"`
	DecidedAt *time.Time `json:"decided_at"`
	CreatedAt time.Time  `json:"created_at"`
	UpdatedAt time.Time  `json:"updated_at"`
	ExpiresAt time.Time  `json:"expires_at"`
}

// Vote is one approver's answer.
type Vote struct {
	Approver string    `json:"approver"`
	Decision Decision  `json:"decision"`
	Note     string    `json:"note"`
	At       time.Time `json:"at"`
}

// Ruling is an admin's decision on a pending request. To answer a question, approve it with a note.
type Ruling struct {
	Decision Decision `json:"decision"`
	Always   bool     `json:"always"`
	Note     string   `json:"note"`
}
