package wire

import "time"

// SessionState is where a session stands.
type SessionState string

// SessionWaiting means that the agent has ended its turn, and its report waits for the next instruction.
// Only a runner's session can be queued (behind others), paused (until a usage limit ends), failed or offline (its runner is away).
const (
	SessionActive  SessionState = "active"
	SessionWaiting SessionState = "waiting"
	SessionStopped SessionState = "stopped"
	SessionEnded   SessionState = "ended"
	SessionQueued  SessionState = "queued"
	SessionPaused  SessionState = "paused"
	SessionFailed  SessionState = "failed"
	SessionOffline SessionState = "offline"
)

// Session is one run of an agent, under one key.
type Session struct {
	ID    string       `json:"session_id"`
	Key   string       `json:"key"`
	State SessionState `json:"state"`
	// Root is the first that the session gave. Goal, ProjectID and Branch are the latest.
	Root      string `json:"root"`
	Goal      string `json:"goal"`
	ProjectID string `json:"project_id"`
	Branch    string `json:"branch"`
	// Task is the first Goal. Host is the agent's program. Machine is set if a runner holds the session, and names its computer.
	Task    string `json:"task"`
	Host    string `json:"host"`
	Machine string `json:"machine"`
	// Passed counts the calls that were approved unasked, and Asked the requests that people were asked about.
	// Refused and Expired count those outcomes, asked or not. Reports are not counted.
	Passed  int `json:"passed"`
	Asked   int `json:"asked"`
	Refused int `json:"refused"`
	Expired int `json:"expired"`
	Pending int `json:"pending"`
	// Parked counts those of the pending requests that the agent does not wait for.
	Parked int `json:"parked"`
	// Tally is set in a list of sessions.
	Tally Tally `json:"tally,omitzero"`
	// ReportID is the report that waits for an instruction, if one does.
	ReportID string `json:"report_id"`
	// StoppedBy is set while the session is stopped.
	StoppedBy string `json:"stopped_by"`
	// Deprecated: it is always null, since a stop holds until a person resumes the session.
	StoppedUntil *time.Time `json:"stopped_until"`
	StartedAt    time.Time  `json:"started_at"`
	SeenAt       time.Time  `json:"seen_at"`
}

// Tally sorts all the stored requests of a session, reports too, each under one head. The heads add up to Total.
// It counts up to 20,000 of each status, and looks for withdrawals among the latest 1,000 denials.
type Tally struct {
	Total int `json:"total"`
	// Passed counts those that were approved unasked, and Approved the other approved ones.
	Passed   int `json:"passed"`
	Approved int `json:"approved"`
	Answered int `json:"answered"`
	// Withdrawn counts those that were denied via cancelled, and Refused the other denied ones.
	Refused   int `json:"refused"`
	Withdrawn int `json:"withdrawn"`
	Expired   int `json:"expired"`
	Sent      int `json:"sent"`
	Pending   int `json:"pending"`
}

// SessionQuery selects a page of sessions, the most recently seen first.
type SessionQuery struct {
	// Limit is the most on a page; 0 means 100.
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
}

// SessionPage is part of the list of sessions. Next is empty on the last page.
type SessionPage struct {
	Sessions []Session `json:"sessions"`
	Next     string    `json:"next"`
}
