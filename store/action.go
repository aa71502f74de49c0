package store

import (
	"encoding/json"

	"github.com/mayi/mayi/bridge/wire"
)

// Action is what an agent asked to do. It is a [wire.Request] under the JSON names of the stored format, and
// each converts to the other: the compiler so holds them to the same fields, in the same order.
type Action struct {
	Summary string          `json:"summary"`
	Phrase  *wire.Phrase    `json:"phrase,omitempty"`
	Detail  json.RawMessage `json:"detail,omitempty"`
	Kind    wire.Kind       `json:"kind"`

	Tool      string `json:"tool,omitempty"`
	SessionID string `json:"session_id,omitempty"`

	Command   string          `json:"command,omitempty"`
	Paths     []string        `json:"paths,omitempty"`
	Cwd       string          `json:"cwd,omitempty"`
	Root      string          `json:"root,omitempty"`
	Home      string          `json:"home,omitempty"`
	Links     []wire.Link     `json:"links,omitempty"`
	Worktrees []string        `json:"worktrees,omitempty"`
	Exposes   []string        `json:"exposes,omitempty"`
	Confined  bool            `json:"confined,omitempty"`
	Leaves    bool            `json:"leaves,omitempty"`
	ReadOnly  bool            `json:"read_only,omitempty"`
	Insists   bool            `json:"insists,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Opaque    bool            `json:"opaque,omitempty"`

	// FactsFollow and Head matter only while the request is being opened.
	Adds        []wire.AddedEffects `json:"adds,omitempty"`
	FactsFollow bool                `json:"-"`
	Seal        string              `json:"seal,omitempty"`
	Head        string              `json:"-"`
	Commits     []wire.CommitRange  `json:"commits,omitempty"`

	Facts  []wire.Fact `json:"facts,omitempty"`
	Goal   string      `json:"goal,omitempty"`
	Why    string      `json:"why,omitempty"`
	Link   string      `json:"link,omitempty"`
	Host   string      `json:"host,omitempty"`
	Branch string      `json:"branch,omitempty"`
	Actor  string      `json:"actor,omitempty"`
	Commit string      `json:"commit,omitempty"`

	Options     []string `json:"options,omitempty"`
	Multiple    bool     `json:"multiple,omitempty"`
	DropsNote   bool     `json:"drops_note,omitempty"`
	DropsReason bool     `json:"drops_reason,omitempty"`
	NoReply     bool     `json:"no_reply,omitempty"`

	Content   string `json:"content,omitempty"`
	TaskID    string `json:"task_id,omitempty"`
	ProjectID string `json:"project_id,omitempty"`

	// These three are always empty. The Request around the action says what became of them.
	Tier           string `json:"-"`
	TimeoutSeconds int    `json:"-"`
	RelayKey       string `json:"-"`
}

// TakesOnlyAChoice reports whether the action is a question whose agent can be told one choice, and no other words.
func (a *Action) TakesOnlyAChoice() bool { return a.DropsReason && len(a.Options) > 0 && !a.Multiple }
