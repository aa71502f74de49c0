package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Scope is what a grant covers. With neither Commands nor Narrowed, that is every use of the tool.
type Scope struct {
	Key       string `json:"key"`
	SessionID string `json:"session_id"`
	Tool      string `json:"tool"`
	// Commands narrows the grant to these programs and subcommands, such as "git push".
	// Where Narrowed is set, this only repeats the commands in it.
	Commands []string `json:"commands,omitempty"`
	// Narrowed lists all that the grant covers. Grants of format 1 lack it; Reach reads both forms.
	Narrowed []Reach `json:"narrowed,omitempty"`
	// Earlier lists the parts of a request that other grants covered when it was asked.
	// A grant does not cover them. They are kept so that an offer tells all that its request needs.
	Earlier []Reach `json:"earlier,omitempty"`
}

// ReachKind is the sort of thing that a Reach covers.
type ReachKind string

const (
	// ReachTool is every use of the tool.
	ReachTool ReachKind = "tool"
	// ReachCommand is a subcommand or task, such as "gh pr view", with any arguments.
	ReachCommand ReachKind = "command"
	// ReachExact is one command, word for word.
	ReachExact ReachKind = "exact"
	// ReachProject is the files of the project whose root is Folder.
	ReachProject ReachKind = "project"
	// ReachFolder is the files directly in Folder.
	ReachFolder ReachKind = "folder"
	// ReachArguments is the tool with the very arguments that were shown.
	ReachArguments ReachKind = "arguments"
)

// Reach is one thing that a grant covers.
type Reach struct {
	Kind    ReachKind `json:"kind"`
	Command string    `json:"command,omitempty"`
	// Folder, with a command, is the one folder outside the project that it may work in.
	Folder string `json:"folder,omitempty"`
	// Digest is the SHA-256 of the arguments, for ReachArguments.
	Digest string `json:"digest,omitempty"`
	// Effects are those that the person saw. A call that has another is not covered.
	// They are empty for ReachTool, and in grants of format 1.
	Effects []string `json:"effects,omitempty"`
}

// Reach lists what the grant covers. It is never empty.
func (s Scope) Reach() []Reach {
	if len(s.Narrowed) > 0 {
		return s.Narrowed
	}
	if len(s.Commands) == 0 {
		return []Reach{{Kind: ReachTool}}
	}
	reach := make([]Reach, len(s.Commands))
	for i, command := range s.Commands {
		reach[i] = Reach{Kind: ReachCommand, Command: command}
	}
	return reach
}

// Terms are what to index a grant by, within its key and session. They are distinct, and each is 32 hex digits.
func (s Scope) Terms() []string {
	var terms []string
	for _, reach := range s.Reach() {
		terms = append(terms, reach.Term(s.Tool))
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// Term is the index term of a grant for the tool that has this reach. It leaves out
// the effects and a command's folder, so a grant that it finds may yet not apply.
func (r Reach) Term(tool string) string {
	subject := r.Command + r.Digest
	if subject == "" {
		subject = r.Folder
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s%s", len(tool), tool, subject))
	return hex.EncodeToString(sum[:16])
}
