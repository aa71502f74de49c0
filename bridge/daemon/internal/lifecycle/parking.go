package lifecycle

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Park marks an open request as one whose caller has gone on. Only a runner can be told its outcome
// later, and a call that could not be established could not be known again.
func (t *Transition) Park() bool {
	r := t.Request
	if r.Runner == "" || r.Parked || r.Opaque || t.kind().Report || r.Kind == wire.KindTask {
		return false
	}
	r.Parked, t.Changed = true, true
	t.audit(store.Entry{Event: store.EventParked, Actor: "agent:" + r.Key})
	return true
}

// WasDecided reports whether a settled request's outcome is worth waking its agent for. Silence is not, nor a stop.
func WasDecided(r *store.Request) bool {
	return !r.Stop && (r.Via == wire.ViaHuman || r.Via == wire.ViaGrant || r.Via == wire.ViaRule || r.Via == wire.ViaTier)
}

// SameCall reports whether two calls differ in nothing but what the agent says of them. A new field so counts as a difference.
func SameCall(a, b store.Action) bool { return bytes.Equal(essence(a), essence(b)) }

func essence(action store.Action) []byte {
	var arguments map[string]json.RawMessage
	if json.Unmarshal(action.Arguments, &arguments) == nil && action.Command != "" {
		// A model words its reason for a command anew each time.
		maps.DeleteFunc(arguments, func(name string, _ json.RawMessage) bool { return name == "description" || name == "justification" })
		action.Arguments, _ = json.Marshal(arguments)
	}
	action.Goal, action.Why = "", ""
	action.Worktrees = nil // each other task in the repository adds one
	if action.Seal != "" { // it stands for all in them that matters
		action.Facts, action.Commits = nil, nil
	}
	encoded, _ := json.Marshal(action) // it was encoded when it came
	return encoded
}
