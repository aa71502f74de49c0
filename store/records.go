package store

import (
	"encoding/json"
	"time"
)

// The JSON names in this file are the stored format. Fields may be added; one
// that is renamed or changes its meaning needs a new format version.

// Action is what an agent asked to do. It never changes once stored.
type Action struct {
	Kind    string          `json:"kind"`
	Summary string          `json:"summary"`
	Detail  json.RawMessage `json:"detail,omitempty"`
	Tool    string          `json:"tool,omitempty"`
	Command string          `json:"command,omitempty"`
	Paths   []string        `json:"paths,omitempty"`
	Cwd     string          `json:"cwd,omitempty"`
	Content string          `json:"content,omitempty"`
	// Root is the project's folder, and Home the home folder on the agent's machine.
	Root string `json:"root,omitempty"`
	Home string `json:"home,omitempty"`
	// ReadOnly marks a call that its host lets through by itself, as it only reads.
	ReadOnly bool `json:"read_only,omitempty"`
	// Links are the symbolic links that the call's paths lead through.
	Links     []Link `json:"links,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	TaskID    string `json:"task_id,omitempty"`
	ProjectID string `json:"project_id,omitempty"`
}

// Link is a symbolic link on the agent's machine. Both paths are absolute, and Target has no link left in it.
type Link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
}

// KindQuestion is the Action.Kind that asks for an answer, not for permission.
const KindQuestion = "user_input"

// Status is where a request stands.
type Status string

// Only a pending request changes.
const (
	Pending  Status = "pending"
	Approved Status = "approved"
	Denied   Status = "denied"
	Expired  Status = "expired"
	Answered Status = "answered"
)

// Request is one question of an agent, from asking to outcome.
type Request struct {
	// ID is given by the store. IDs sort in the order of creation.
	ID string `json:"id"`
	// Key is the name of the agent's key.
	Key      string `json:"key"`
	RelayKey string `json:"relay_key"`
	// Digest is the SHA-256 of the request as the agent sent it.
	Digest string `json:"digest"`
	// Tier is the tier that it was judged under.
	Tier string `json:"tier"`
	// Gateway marks a request in the dialect of AgentMail bridges.
	Gateway bool `json:"gateway,omitempty"`
	Action
	// Rule names the rule that settled or routed it.
	Rule string `json:"rule,omitempty"`
	Poll
	Outcome
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Poll is the asking of people. It is empty when nobody had to be asked.
type Poll struct {
	Quorum int     `json:"quorum,omitempty"`
	Voters []Voter `json:"voters,omitempty"`
	// OnceOnly is set under an ask rule, where "always" counts as once.
	OnceOnly bool `json:"once_only,omitempty"`
	// Offer is the grant that "always" would make, as the mail describes it; nil if none.
	Offer *Scope `json:"offer,omitempty"`
	// RemindAt and EscalateAt are zero when not wanted, and once done.
	RemindAt   time.Time `json:"remind_at,omitzero"`
	EscalateAt time.Time `json:"escalate_at,omitzero"`
	EscalateTo []string  `json:"escalate_to,omitempty"`
	// Ignored counts the replies that came but did not count; IgnoredWhy is the last one's cause.
	Ignored    int    `json:"ignored,omitempty"`
	IgnoredWhy string `json:"ignored_why,omitempty"`
}

// Voter is one approver's copy of a request.
type Voter struct {
	Address string `json:"address"`
	// Token proves that a reply answers this copy. It must appear only in mail to Address.
	Token     string    `json:"token"`
	Escalated bool      `json:"escalated,omitempty"`
	MailedAt  time.Time `json:"mailed_at,omitzero"`
	// Lost says why this approver cannot answer; LostForGood that trying again would not help.
	Lost        string `json:"lost,omitempty"`
	LostForGood bool   `json:"lost_for_good,omitempty"`
	// Removed is set once the settings no longer name the approver. The token is then void.
	Removed bool  `json:"removed,omitempty"`
	Vote    *Vote `json:"vote,omitempty"`
}

// Vote is an approver's answer.
type Vote struct {
	Allow  bool      `json:"allow,omitempty"`
	Always bool      `json:"always,omitempty"`
	Note   string    `json:"note,omitempty"`
	At     time.Time `json:"at"`
}

// Outcome is how a request ended; while it is pending only Status is set.
type Outcome struct {
	Status    Status    `json:"status"`
	Via       string    `json:"via,omitempty"`
	Reason    string    `json:"reason,omitempty"`
	Note      string    `json:"note,omitempty"`
	DecidedBy string    `json:"decided_by,omitempty"`
	DecidedAt time.Time `json:"decided_at,omitzero"`
	// Always is set when the decision made a grant or, for a gateway request, told the client to remember.
	Always bool `json:"always,omitempty"`
	Stop   bool `json:"stop,omitempty"`
	// EventID is the place of this outcome among all outcomes, in commit order. The store sets it.
	EventID uint64 `json:"event_id,omitempty"`
}

// Grant is a remembered "always".
type Grant struct {
	ID string `json:"id"`
	Scope
	RequestID string    `json:"request_id"`
	GrantedBy string    `json:"granted_by"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// MailKind is the purpose of an outgoing mail.
type MailKind string

// The kinds of outgoing mail. Those that begin with Ack answer a reply.
const (
	MailRequest  MailKind = "request"
	MailReminder MailKind = "reminder"
	// MailNotice tells the other approvers that a request is settled.
	MailNotice MailKind = "notice"

	AckUnclear        MailKind = "unclear"
	AckTooLate        MailKind = "too_late"
	AckAlreadyDecided MailKind = "already_decided"
	AckGranted        MailKind = "granted"
	// AckOnce says that "always" counted as once.
	AckOnce    MailKind = "once"
	AckStopped MailKind = "stopped"
	// AckCounted confirms a reply that did just what it said.
	AckCounted MailKind = "counted"
)

// Mail is an outgoing mail that is not yet sent. Its text is written at sending, from the request.
type Mail struct {
	// ID is given by the store.
	ID        uint64   `json:"id"`
	Kind      MailKind `json:"kind"`
	RequestID string   `json:"request_id"`
	// Key is the request's key. Keys take turns in the queue.
	Key string `json:"key"`
	To  string `json:"to"`
	// InReplyTo and Typed belong to the reply that an acknowledgement answers:
	// its Message-ID without brackets, and the first words typed.
	InReplyTo string `json:"in_reply_to,omitempty"`
	Typed     string `json:"typed,omitempty"`
}

// Cursor is how far one mail folder has been read.
type Cursor struct {
	UIDValidity uint32 `json:"uid_validity"`
	NextUID     uint32 `json:"next_uid"`
}

// MailHealth is what the daemon that does the mail last saw of its two servers.
type MailHealth struct {
	// InboxReadAt is a recent good read, and InboxReadableSince the start of the unbroken run of them.
	InboxReadAt        time.Time `json:"inbox_read_at,omitzero"`
	InboxReadableSince time.Time `json:"inbox_readable_since,omitzero"`
	// InboxError is empty unless the last try failed.
	InboxError   string `json:"inbox_error,omitempty"`
	LoginRefused bool   `json:"login_refused,omitempty"`
	// InboxDown is set once the inbox has been unreadable for mail.retry_for.
	InboxDown bool      `json:"inbox_down,omitempty"`
	SentAt    time.Time `json:"sent_at,omitzero"`
	SendError string    `json:"send_error,omitempty"`
}
