package store

// Scope is what a grant covers.
type Scope struct {
	Key       string `json:"key"`
	SessionID string `json:"session_id"`
	Tool      string `json:"tool"`
	// Commands narrows the grant to these programs and subcommands, such as "git push".
	Commands []string `json:"commands,omitempty"`
}
