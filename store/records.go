package store

import (
	"time"

	"github.com/mayi/mayi/bridge/wire"
)

// The JSON names in this file are the stored format. Fields may be added; one
// that is renamed or changes its meaning needs a new format version.

// Status is where a request stands.
type Status string

// Only a pending request changes.
const (
	Pending  Status = "pending"
	Approved Status = "approved"
	Denied   Status = "denied"
	Expired  Status = "expired"
	Answered Status = "answered"
	Sent     Status = "sent"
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
	Rule *Cause `json:"rule_cause,omitempty"`
	// Effects names what the call would do.
	Effects []string `json:"effects,omitempty"`
	// Marked is the parts of Command that need a person.
	Marked []Span `json:"marked,omitempty"`
	// Activity is, for a report, what its session did since the report before.
	Activity *Activity `json:"activity,omitempty"`
	// Runner holds the request's session, or would start its task. Parked says that the caller has gone on.
	Runner string `json:"runner,omitempty"`
	Parked bool   `json:"parked,omitempty"`
	// PatchWantedAt is set while the agent's machine is asked for the patch of Commits.
	PatchWantedAt time.Time `json:"patch_wanted_at,omitzero"`
	// Messages go to the agent with the outcome.
	Messages []string `json:"messages,omitempty"`
	// CollectBy is set from when a person decides until the agent fetches the outcome. If it passes, they are told.
	CollectBy time.Time `json:"collect_by,omitzero"`
	// Bytes is what the request counts towards its key's disk quota. The store sets it.
	Bytes int `json:"bytes,omitempty"`
	// BodyApart is set by the store on a large request; see [Tx.SkipBodies].
	BodyApart bool `json:"body_apart,omitempty"`
	Voting
	Outcome
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Span is a part of a text, from byte Start up to byte End.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Voting is who is asked about a request, on what terms, and what they have said. It is empty when nobody had to be asked.
type Voting struct {
	Quorum int     `json:"quorum,omitempty"`
	Voters []Voter `json:"voters,omitempty"`
	// OnceOnly is set under an ask rule, where "always" counts as once.
	OnceOnly bool `json:"once_only,omitempty"`
	// AskedFor names the effects for which people are asked, the gravest first.
	AskedFor []string `json:"asked_for,omitempty"`
	// Confirm has a yes that says more held, until its writer confirms it.
	Confirm bool `json:"confirm,omitempty"`
	// JudgedUnder is a digest of the rules and tiers that last found that people must be asked.
	JudgedUnder string `json:"judged_under,omitempty"`
	// Offer is the grant that "always" would make, as the mail describes it; nil if none.
	Offer *Scope `json:"offer,omitempty"`
	// RemindAt and EscalateAt are zero when not wanted, and once done.
	RemindAt   time.Time `json:"remind_at,omitzero"`
	EscalateAt time.Time `json:"escalate_at,omitzero"`
	EscalateTo []string  `json:"escalate_to,omitempty"`
	// Ignored counts the replies that came but did not count. IgnoredCause is the last one's.
	Ignored      int    `json:"ignored,omitempty"`
	IgnoredCause *Cause `json:"ignored_cause,omitempty"`
}

// Voter is one approver's copy of a request.
type Voter struct {
	Address string `json:"address"`
	// Token proves that a reply answers this copy, and ConfirmToken that it answers
	// the mail about a held yes. They must appear only in mail to Address.
	Token        string    `json:"token"`
	ConfirmToken string    `json:"confirm_token,omitempty"`
	Escalated    bool      `json:"escalated,omitempty"`
	MailedAt     time.Time `json:"mailed_at,omitzero"`
	// LostCause says why this approver cannot be reached. LostForGood means that trying again would not help.
	LostCause   *Cause `json:"lost_cause,omitempty"`
	LostForGood bool   `json:"lost_for_good,omitempty"`
	// Removed is set once the settings no longer name the approver. The token is then void.
	Removed bool  `json:"removed,omitempty"`
	Vote    *Vote `json:"vote,omitempty"`
	// Held is a yes that waits for confirmation. It is no vote.
	Held *HeldYes `json:"held,omitempty"`
	// Stopped is set once the approver has replied "stop" to this copy, or been told of a stop. They may then reply "resume".
	Stopped bool `json:"stopped,omitempty"`
	// Echoed is set once they have been told that a reply was taken for an auto-responder's.
	Echoed bool `json:"echoed,omitempty"`
}

// HeldYes is a yes that said more than the word.
type HeldYes struct {
	Text   string `json:"text"`
	Always bool   `json:"always,omitempty"`
	// Quoted are the hashes of the passages that may stand again in the confirmation.
	Quoted []string `json:"quoted,omitempty"`
	// Footer is the passages that its writer is offered to call their footer, with a blank line between them.
	Footer string `json:"footer,omitempty"`
	// Times counts this approver's held replies in a row.
	Times int `json:"times"`
	// MailedAt is when the mail that asks for confirmation went out.
	MailedAt time.Time `json:"mailed_at,omitzero"`
}

// Vote is an approver's answer.
type Vote struct {
	Allow  bool   `json:"allow,omitempty"`
	Always bool   `json:"always,omitempty"`
	Note   string `json:"note,omitempty"`
	// Plain marks a yes whose note says no more than that.
	Plain bool      `json:"plain,omitempty"`
	At    time.Time `json:"at"`
}

// Outcome is how a request ended; while it is pending only Status is set.
type Outcome struct {
	Status    Status    `json:"status"`
	Via       wire.Via  `json:"via,omitempty"`
	Cause     *Cause    `json:"cause,omitempty"`
	Note      string    `json:"note,omitempty"`
	DecidedBy string    `json:"decided_by,omitempty"`
	DecidedAt time.Time `json:"decided_at,omitzero"`
	// Always is set when the decision made a grant or, for a gateway request, told the client to remember.
	Always bool `json:"always,omitempty"`
	Stop   bool `json:"stop,omitempty"`
	// Plain is set when the note of a yes says no more than that.
	Plain bool `json:"plain,omitempty"`
	// EventID is the place of this outcome among all outcomes, in commit order. The store sets it.
	EventID uint64 `json:"event_id,omitempty"`
}

// Grant is a remembered "always".
type Grant struct {
	ID string `json:"id"`
	Scope
	RequestID string `json:"request_id"`
	ProjectID string `json:"project_id,omitempty"`
	// GrantedBy is the last of the Grantors.
	GrantedBy string    `json:"granted_by"`
	Grantors  []Grantor `json:"grantors,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Grantor is someone on whose "always" a grant rests: an approver, or the holder of an admin key.
type Grantor struct {
	Approver string `json:"approver,omitempty"`
	// KeyHash is the SHA-256 of the admin key, so that a replaced secret takes its grants with it.
	KeyHash string `json:"key_hash,omitempty"`
	// KeyName names the admin key instead, where its secret is not known.
	KeyName string `json:"key_name,omitempty"`
}

// MailKind is the purpose of an outgoing mail.
type MailKind string

// The kinds of outgoing mail. Those that begin with Ack answer a reply.
const (
	MailRequest  MailKind = "request"
	MailReminder MailKind = "reminder"
	// MailConfirm asks the writer of a held yes for the word alone.
	MailConfirm MailKind = "confirm"
	// MailNotice tells the other approvers that a request is settled.
	MailNotice MailKind = "notice"
	// MailPatch answers the reply "diff".
	MailPatch MailKind = "patch"
	// MailStatus lists the live sessions.
	MailStatus MailKind = "status"

	AckUnclear        MailKind = "unclear"
	AckTooLate        MailKind = "too_late"
	AckAlreadyDecided MailKind = "already_decided"
	// AckReadLate says that a reply arrived in time, but that the daemon read it too late.
	AckReadLate MailKind = "read_late"
	// AckTooLarge says that a reply was too large to count.
	AckTooLarge MailKind = "too_large"
	AckGranted  MailKind = "granted"
	// AckOnce says that "always" counted as once.
	AckOnce    MailKind = "once"
	AckStopped MailKind = "stopped"
	AckResumed MailKind = "resumed"
	// AckQuestion says whether a question back was passed to the agent, which is then to answer it and ask again.
	AckQuestion MailKind = "question"
	// AckCounted confirms a reply that did just what it said.
	AckCounted MailKind = "counted"
	// AckUnheard says that no agent has fetched what was decided.
	AckUnheard MailKind = "unheard"
	// AckNotCounted says that a mail which may be the approver's had no effect.
	AckNotCounted MailKind = "not_counted"
	// These say what became of a message: it waits for the next call, or for a runner that is away;
	// its session is stopped, or has ended; its text is in doubt, or may be an auto-responder's.
	AckMessage      MailKind = "message"
	AckKept         MailKind = "kept"
	AckWhileStopped MailKind = "while_stopped"
	AckUndelivered  MailKind = "undelivered"
	AckNotPassedOn  MailKind = "not_passed_on"
	AckEcho         MailKind = "echo"
	// These answer a mail without a token: a task that cannot start, and a reply to the status.
	AckNoTask    MailKind = "no_task"
	AckNoSession MailKind = "no_session"
)

// Mail is an outgoing mail that is not yet sent. Its text is written at sending, from the request.
// The answer to a mail without a token has neither RequestID nor Key.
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
	// Cause is why what they wrote had no effect. Last marks the last answer that the limits allow for now.
	Cause *Cause `json:"cause,omitempty"`
	Last  bool   `json:"last,omitempty"`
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
	// InboxCause is nil unless the last try to read failed, and SendCause unless the last try to send did.
	InboxCause   *Cause `json:"inbox_cause,omitempty"`
	LoginRefused bool   `json:"login_refused,omitempty"`
	// InboxDown is set once the inbox has been unreadable for mail.retry_for.
	InboxDown bool      `json:"inbox_down,omitempty"`
	SentAt    time.Time `json:"sent_at,omitzero"`
	SendCause *Cause    `json:"send_cause,omitempty"`
	// InboxFailingSince and SendFailingSince are when the failures began.
	InboxFailingSince time.Time `json:"inbox_failing_since,omitzero"`
	SendFailingSince  time.Time `json:"send_failing_since,omitzero"`
	// SendFailingTo is set if only the mail to that address fails. Mail to others then does not clear the failure.
	SendFailingTo string `json:"send_failing_to,omitempty"`
}
