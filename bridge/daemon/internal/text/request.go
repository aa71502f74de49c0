package text

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/adapt"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Shown is the text of a request with the adapters' English in the reader's language.
// It is still the agent's text, and must go through package display.
type Shown struct {
	Summary, Why, Detail string
	// DetailIsProse is false for JSON.
	DetailIsProse bool
	Paths         []string
	// Marked is the parts of the command that need a person.
	Marked []string
}

// Summary is Show for a list.
func (w Words) Summary(r lifecycle.Snapshot) string {
	phrase, _ := adapt.Summary(r.Request())
	return w.phrase(phrase)
}

// Show words a request.
func (w Words) Show(r lifecycle.Snapshot) Shown {
	shown := Shown{Summary: w.Summary(r), Why: r.Why, Detail: display.Detail(r.Detail), DetailIsProse: bytes.HasPrefix(r.Detail, []byte(`"`))}
	for _, path := range r.Paths {
		shown.Paths = append(shown.Paths, w.phrase(adapt.Path(path)))
	}
	for _, span := range r.Marked {
		if span.End <= len(r.Command) {
			shown.Marked = append(shown.Marked, r.Command[span.Start:span.End])
		}
	}
	if lines := adapt.Detail(r.Request()); lines != nil {
		w.showArguments(&shown, lines)
	}
	return shown
}

// showArguments says in words what the arguments of a host's own tool mean, and leaves out those that are switched off.
func (w Words) showArguments(shown *Shown, lines []adapt.Line) {
	var kept []string
	for _, line := range lines {
		isReason := line.Code == adapt.CodeFieldDescription || line.Code == adapt.CodeFieldReason || line.Code == adapt.CodeFieldInstruction
		isSwitch := line.Code == adapt.CodeFieldBackground || line.Code == adapt.CodeFieldReplaceAll || line.Code == adapt.CodeFieldNoSandbox
		switch {
		case isReason && (shown.Why == "" || shown.Why == line.Value):
			shown.Why = line.Value
		case isSwitch && line.Value == "false":
		case isSwitch && line.Value != "true":
			kept = append(kept, line.String())
		default:
			kept = append(kept, w.phrase(line.Phrase))
		}
	}
	shown.Detail = strings.Join(kept, "\n")
}

func (w Words) phrase(p adapt.Phrase) string {
	if p.Code == "" {
		return p.Text
	}
	items := make([]string, len(p.Items))
	for i, item := range p.Items {
		items[i] = w.phrase(item)
	}
	return w.With(string(p.Code), Args{Text: p.Text, Count: p.Count, Who: strings.Join(items, w.Say("language.comma"))})
}

// Effect says in plain words what an effect is.
func (w Words) Effect(name string) string { return w.Say("effect." + name) }

// Reach lists what a grant covers, a line for each thing. The lines hold the agent's text.
func (w Words) Reach(scope store.Scope) (lines []string) {
	for _, reach := range scope.Reach() {
		line := w.With("reach."+string(reach.Kind), Args{Text: cmp.Or(reach.Command, reach.Folder)})
		if reach.Command != "" && reach.Folder != "" {
			line = w.With("reach.in_folder", Args{Text: line, Who: reach.Folder})
		}
		lines = append(lines, line)
	}
	return lines
}

// Verified words how a reply's sender was checked, which the audit log holds in English.
func (w Words) Verified(how string) string {
	english := In(config.English)
	for _, code := range []string{"verify.by_receiver", "verify.by_signature", "verify.by_address"} {
		if rest, found := strings.CutPrefix(how, english.Say(code)); found {
			return w.With(code, Args{Text: rest})
		}
	}
	return how
}
