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
	MaxContext   = 20_000
	MaxOptions   = 20
	MaxWorktrees = 100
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
	// KindTask asks whether a task that came by mail is to start. Only the daemon makes one.
	KindTask Kind = "task"
)

// Request is what an agent asks. Only Summary, or Phrase in its place, is required.
//
// The tags are the API's description and its limits: "max" counts characters, and is MaxLabel
// where it is left out; "items" bounds a list. A field that is added here is added to store.Action too.
type Request struct {
	Summary string  `json:"summary" max:"2000" jsonschema:"The question, in the caller's own words."`
	Phrase  *Phrase `json:"phrase,omitempty" jsonschema:"Stands for a summary that is left out. The daemon words it: in English for programs, and in their language for people."`
	// Text makes a Detail from a string.
	Detail json.RawMessage `json:"detail" jsonschema:"Context for the person: any JSON value, of at most 20,000 characters."`
	Kind   Kind            `json:"kind"`

	Tool      string `json:"tool" jsonschema:"With session_id, the scope of an always."`
	SessionID string `json:"session_id"`

	// Rules look at these.
	Command   string          `json:"command" max:"1048576" jsonschema:"The shell command. It shares its limit with content."`
	Paths     []string        `json:"paths" max:"4096" items:"1000" jsonschema:"The files that would be touched."`
	Cwd       string          `json:"cwd" max:"4096" jsonschema:"The folder of the command and the paths."`
	Root      string          `json:"root,omitempty" max:"4096" jsonschema:"The project's folder. A session keeps the first that it gave. Without one, no file is inside the project."`
	Home      string          `json:"home,omitempty" max:"4096" jsonschema:"The home folder on the agent's machine, for which ~ stands."`
	Links     []Link          `json:"links,omitempty" items:"1000" jsonschema:"The symbolic links that the paths and the command lead through. The daemon cannot look for itself."`
	Worktrees []string        `json:"worktrees,omitempty" max:"4096" items:"100" jsonschema:"The work trees of the project's repository. They count as the project."`
	Exposes   []string        `json:"exposes,omitempty" max:"4096" items:"1000" jsonschema:"The secret files that a search or a wildcard of the call would print, and the secret or governing ones that it would change."`
	Confined  bool            `json:"confined,omitempty" jsonschema:"The host runs commands in its sandbox, unless it is told to let one out. The approval's inside says which."`
	Leaves    bool            `json:"leaves,omitempty" jsonschema:"With confined: the call asks to leave the sandbox."`
	ReadOnly  bool            `json:"read_only,omitempty" jsonschema:"The host lets this call through by itself. If the daemon too finds that it only reads, it is approved unless a deny or an ask rule matches."`
	Insists   bool            `json:"insists,omitempty" jsonschema:"The host's own settings want a person asked. In the tier workspace, a grant then covers the call, and no rule does."`
	Arguments json.RawMessage `json:"arguments,omitempty" jsonschema:"The tool's input: a JSON object of at most 1 MiB."`
	Opaque    bool            `json:"opaque,omitempty" jsonschema:"The call's command or changes could not be established. No grant covers it, and its mail says so."`

	// These are how an adapter's facts come about. Only Adds is judged.
	Adds        []AddedEffects `json:"adds,omitempty" items:"100" jsonschema:"Effects that the agent's machine found in the command, such as in the text of a task. They never take one away."`
	FactsFollow bool           `json:"facts_follow,omitempty" jsonschema:"If a person is needed, the daemon stores nothing and answers facts_wanted. The caller then asks again, with its facts."`
	Seal        string         `json:"seal,omitempty" jsonschema:"A digest of all that the facts rest on. A call with another seal is another call."`
	Head        string         `json:"head,omitempty" jsonschema:"The commit that the project is at. A session's next report starts from its first, or from that of its last report."`
	Commits     []CommitRange  `json:"commits,omitempty" items:"20" jsonschema:"The commits that the facts show, whose patch a person may ask for."`

	// These are shown, and never judged.
	Facts  []Fact `json:"facts,omitempty" items:"100" jsonschema:"What mayi saw for itself on the agent's machine."`
	Goal   string `json:"goal,omitempty" max:"20000" jsonschema:"What the user asked of the agent."`
	Why    string `json:"why,omitempty" max:"20000" jsonschema:"The agent's reason for this call."`
	Link   string `json:"link,omitempty" max:"20000" jsonschema:"The address of a CI run."`
	Host   string `json:"host,omitempty" jsonschema:"The agent program that asks, such as Claude Code."`
	Branch string `json:"branch,omitempty"`
	Actor  string `json:"actor,omitempty" jsonschema:"Who started the CI run."`
	Commit string `json:"commit,omitempty" jsonschema:"What the CI run runs on."`

	Options     []string `json:"options,omitempty" items:"20" jsonschema:"The choices of a question. A reply that names one gives its label."`
	Multiple    bool     `json:"multiple,omitempty" jsonschema:"A reply may name several options, which are joined by commas."`
	DropsNote   bool     `json:"drops_note,omitempty" jsonschema:"The host cannot pass the note of a yes to its model, so the mail does not promise that."`
	DropsReason bool     `json:"drops_reason,omitempty" jsonschema:"The same of a refusal: the model gets neither the reason nor the person's words."`
	NoReply     bool     `json:"no_reply,omitempty" jsonschema:"A report that waits for no answer. Its status becomes sent once its mail has gone."`

	Content   string `json:"content" max:"1048576" jsonschema:"A file's text or a diff. For a plan or a report it is Markdown."`
	TaskID    string `json:"task_id" jsonschema:"A label for filters."`
	ProjectID string `json:"project_id" jsonschema:"A label for filters and rules."`

	Tier           string `json:"tier" jsonschema:"plan, workspace or full. It may lower the key's tier."`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty" jsonschema:"Above zero, and within the daemon's limits."`
	RelayKey       string `json:"relay_key" jsonschema:"Names one call, so that sending it again is safe."`
}

// Link is a symbolic link on the agent's machine. Both paths are absolute, and Target has no link left in it.
type Link struct {
	Path   string `json:"path" max:"4096"`
	Target string `json:"target" max:"4096"`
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

// Every status but StatusPending is final. StatusSent has no Via, and is for a report that waits for no reply, or no longer.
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
	RequestedBy string     `json:"requested_by" jsonschema:"The name of the agent's key."`
	Status      Status     `json:"status"`
	Effects     []string   `json:"effects" jsonschema:"What the call would do, the gravest first."`
	Decision    *Decision  `json:"decision" jsonschema:"Null while pending, for an answered question or report, and for a report that was only sent."`
	Allowed     bool       `json:"allowed" jsonschema:"The one field to act on."`
	Inside      bool       `json:"inside,omitempty" jsonschema:"The call is allowed only in the host's sandbox. A confined call that is allowed without this is let out."`
	Always      bool       `json:"always" jsonschema:"A grant was made."`
	Stop        bool       `json:"stop" jsonschema:"The person wants the whole session to stop."`
	Approvers   []string   `json:"approvers" jsonschema:"Who was asked."`
	Quorum      int        `json:"quorum" jsonschema:"How many of them must agree."`
	Votes       []Vote     `json:"votes"`
	Via         Via        `json:"via"`
	Reason      string     `json:"reason" jsonschema:"The cause of the outcome, and what the agent can do next."`
	Note        string     `json:"note" jsonschema:"What the person typed."`
	Remark      string     `json:"remark" jsonschema:"The note of a yes that said more than yes. A model should be told it."`
	Messages    []string   `json:"messages,omitempty" jsonschema:"What people have written to the session since its last call. A model should be told them. Only a request with a host gets any."`
	Parked      bool       `json:"parked,omitempty" jsonschema:"Its caller has gone on, and the outcome comes as a message."`
	PatchWanted bool       `json:"patch_wanted,omitempty" jsonschema:"A person has asked for the patch of its commits. This ends a wait of the agent's."`
	DecidedBy   string     `json:"decided_by" jsonschema:"An address, admin:KEYNAME, system or system-timeout."`
	DecidedAt   *time.Time `json:"decided_at"`
	CreatedAt   time.Time  `json:"created_at"`
	UpdatedAt   time.Time  `json:"updated_at"`
	ExpiresAt   time.Time  `json:"expires_at"`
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
