package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Scope is what a grant covers.
type Scope struct {
	Key       string `json:"key"`
	SessionID string `json:"session_id"`
	Tool      string `json:"tool"`
	// Reach lists all that the grant covers.
	Reach []Reach `json:"reach"`
	// Earlier lists the parts of a request that other grants covered when it was asked.
	// A grant does not cover them. They are kept so that an offer tells all that its request needs.
	Earlier []Reach `json:"earlier,omitempty"`
}

// Commands lists the commands that the scope covers, as they are shown. It is never nil.
func (s Scope) Commands() []string {
	commands := []string{}
	for _, reach := range s.Reach {
		if reach.Command != "" {
			commands = append(commands, reach.Shown())
		}
	}
	return commands
}

// ReachKind is the sort of thing that a Reach covers.
type ReachKind string

const (
	// ReachTool is every use of the tool.
	ReachTool ReachKind = "tool"
	// ReachCommand is a subcommand or task, such as "gh pr view".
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
	// Form narrows a ReachCommand to these variables, options and targets, as in "git push origin deps". Without one, it takes any.
	Form string `json:"form,omitempty"`
	// Folder, with a command, is the one folder outside the project that it may work in.
	Folder string `json:"folder,omitempty"`
	// Digest is the SHA-256 of the arguments, for ReachArguments.
	Digest string `json:"digest,omitempty"`
	// Effects are those that the person saw. A call that has another is not covered.
	// Without any, it covers all.
	Effects []string `json:"effects,omitempty"`
}

// Shown is the command as people are told of it, or "".
func (r Reach) Shown() string { return cmp.Or(r.Form, r.Command) }

// SameSubject reports whether the two differ in nothing but their effects.
func (r Reach) SameSubject(other Reach) bool {
	return r.Kind == other.Kind && r.Command == other.Command && r.Form == other.Form && r.Folder == other.Folder && r.Digest == other.Digest
}

// Terms are what to index a grant by, within its key and session. They are distinct, and each is 32 hex digits.
func (s Scope) Terms() []string {
	var terms []string
	for _, reach := range s.Reach {
		terms = append(terms, reach.Term(s.Tool))
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// Term is the index term of a grant for the tool that has this reach. It leaves out
// the effects and a command's form and folder, so a grant that it finds may yet not apply.
func (r Reach) Term(tool string) string {
	subject := r.Command + r.Digest
	if subject == "" {
		subject = r.Folder
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s%s", len(tool), tool, subject))
	return hex.EncodeToString(sum[:16])
}
