package text

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Shown is the text of a request in the reader's language.
// It is still the agent's text, and must go through package display.
type Shown struct {
	Summary, Why, Detail string
	// DetailIsProse is false for JSON.
	DetailIsProse bool
	Paths         []string
	// Marked is the parts of the command that need a person.
	Marked []string
	Facts  []wire.Fact
}

// Show words a request.
func (w Words) Show(r lifecycle.Snapshot) Shown {
	shown := Shown{Summary: w.Summary(r), Why: r.Why, Facts: w.Facts(r.Action), Detail: display.Detail(r.Detail), DetailIsProse: bytes.HasPrefix(r.Detail, []byte(`"`))}
	if shown.Detail == "" && r.Command == "" && r.Content == "" && len(r.Paths) == 0 {
		// Rules look at the arguments, so a person must be able to.
		shown.Detail, shown.DetailIsProse = display.Detail(r.Arguments), false
	}
	for _, path := range r.Paths {
		if rest, unanchored := strings.CutPrefix(path, wire.AnyFolder); unanchored {
			path = w.With("label.in_any_folder", Args{Text: rest})
		}
		shown.Paths = append(shown.Paths, path)
	}
	for _, span := range r.Marked {
		if span.End <= len(r.Command) {
			shown.Marked = append(shown.Marked, r.Command[span.Start:span.End])
		}
	}
	return shown
}

// Effect says in plain words what an effect is.
func (w Words) Effect(name string) string { return w.Say("effect." + name) }

// Reach lists what a grant covers, a line for each thing. The lines hold the agent's text.
func (w Words) Reach(scope store.Scope) (lines []string) {
	for _, reach := range scope.Reach {
		line := w.With("reach."+string(reach.Kind), Args{Text: cmp.Or(reach.Shown(), reach.Folder)})
		if reach.Command != "" && reach.Folder != "" {
			line = w.With("reach.in_folder", Args{Text: line, Who: reach.Folder})
		}
		lines = append(lines, line)
	}
	return lines
}
