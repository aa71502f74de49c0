package wire

import "time"

// Query selects a page of approvals. Empty fields select everything.
type Query struct {
	Status    Status
	TaskID    string
	ProjectID string
	SessionID string
	// RelayKey selects the one request that the caller's own key made under it.
	RelayKey string
	// Limit is the most on a page; 0 means 100.
	Limit int
	// Cursor is the Next of the page before.
	Cursor      string
	NewestFirst bool
}

// Page is part of a list of approvals. Next is empty on the last page.
type Page struct {
	Approvals []Approval `json:"approvals"`
	Next      string     `json:"next"`
}

// Grant is a remembered "always".
type Grant struct {
	ID        string `json:"id"`
	Key       string `json:"key"`
	SessionID string `json:"session_id"`
	Tool      string `json:"tool"`
	// Commands, unless empty, narrows the grant to these programs and subcommands.
	Commands []string `json:"commands"`
	// Reach is exactly what it covers.
	Reach     []Reach `json:"reach"`
	ProjectID string  `json:"project_id"`
	RequestID string  `json:"request_id"`
	// GrantedBy is the last of the Grantors, all of whom said "always".
	GrantedBy string    `json:"granted_by"`
	Grantors  []string  `json:"grantors"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Reach is one thing that a grant covers.
type Reach struct {
	// Kind is tool, command, exact, project, folder or arguments.
	Kind    string `json:"kind"`
	Command string `json:"command"`
	Folder  string `json:"folder"`
	// Effects, unless empty, are the only ones that it covers.
	Effects []string `json:"effects"`
}

// GrantList is the live grants.
type GrantList struct {
	Grants []Grant `json:"grants"`
}

// Explanation says what would happen to a request.
type Explanation struct {
	// Line is the line of the judging table that applies, from 1 to 8.
	Line int `json:"line"`
	// Status is StatusPending when people would be asked.
	Status    Status   `json:"status"`
	Via       Via      `json:"via"`
	Tier      string   `json:"tier"`
	Rule      string   `json:"rule"`
	GrantID   string   `json:"grant_id"`
	Reason    string   `json:"reason"`
	Approvers []string `json:"approvers"`
	Quorum    int      `json:"quorum"`
	// Effects names what the call would do, the gravest first.
	Effects []string `json:"effects"`
	Parts   []Part   `json:"parts"`
	// Inside is set if a confined call would be approved for the host's sandbox alone.
	Inside bool `json:"inside,omitempty"`
	// Always is what the answer "always" would cover. It is empty if that would count as once.
	Always []Reach `json:"always"`
}

// Part is one thing that a call does: a simple command, a file, or else the whole call.
type Part struct {
	Text    string   `json:"text"`
	Effects []string `json:"effects"`
	// Basis is what covers the part or holds it back, such as "allow rule" or "grant". With "default", nothing does.
	Basis   string `json:"basis"`
	Rule    string `json:"rule"`
	GrantID string `json:"grant_id"`
	// NeedsPerson marks the parts for which people would be asked.
	NeedsPerson bool `json:"needs_person"`
}
