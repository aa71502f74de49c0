package effects

import (
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// Read says what a call does. script holds its command. There is at least one part.
//
// In the host's sandbox, an unknown command can do no more than a test can, so its run counts as build. Outside it,
// a test can do as much as any program, so for a call that must leave, build counts as run. A confined call so has
// the effect build just when it is to stay inside.
func Read(a store.Action, script *shell.Script) Reading {
	r := readAction(a, script)
	if !a.Confined || a.Command == "" {
		return r.Reading
	}
	if !a.Leaves && r.mustLeave(a) {
		a.Leaves = true
		r = readAction(a, script)
	}
	for i := range r.Parts {
		part := &r.Parts[i]
		part.Uncounted = part.Effects & (build | run)
		switch {
		case part.Uncounted == 0:
		case a.Leaves:
			part.Effects, part.Leaves = part.Effects&^build|run, true
		default:
			part.Effects = part.Effects&^run | build
		}
	}
	return r.Reading
}

// mustLeave reports a call that cannot be judged by what the sandbox would let it do. A known build
// beside a fetch stays inside: the fetch may be from a registry, and if it fails the agent can part the two.
func (r *reader) mustLeave(a store.Action) bool {
	all := r.All()
	return a.Opaque || IsForeignShell(a.Tool) || !IsOnlyCommand(a) || r.Unread != "" || r.discardsData ||
		all&(publish|outside|install|secret|control) != 0 || r.fetchesFar && all&run != 0
}
