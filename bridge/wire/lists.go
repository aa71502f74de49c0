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
	Commands  []string  `json:"commands"`
	RequestID string    `json:"request_id"`
	GrantedBy string    `json:"granted_by"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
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
}
