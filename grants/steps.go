package grants

import (
	"slices"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects"
	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

type (
	// Step is one program that a command would run, as the table of programs reads it.
	Step = effects.Step
	// Word is an argument, with marks for what only running the command would tell.
	Word = shell.Word
)

const (
	// AnyFolders is a name in a Step's path that stands for any number of folders.
	AnyFolders = programs.Deep
	// SomeName stands in a word for the output of a Step that PrintsNames.
	SomeName = programs.SomeName
	// PrintsNames is the Prints of a step whose output is a hash, a number or a branch.
	PrintsNames = programs.Names
)

// Script is a command as the collector of facts needs it.
type Script struct {
	Steps []Step
	// Effects are all of its own, the gravest first.
	Effects []string
	// Grave are those of them by which it publishes or destroys, and GraveParts the parts that do so.
	Grave, GraveParts []string
}

// ReadScript reads a request's command. isRebuilt, which may be nil, knows further paths in the project whose removal loses nothing.
func ReadScript(request wire.Request, isRebuilt func(path string) bool) Script {
	steps, reading := effects.Steps(store.Action(request), isRebuilt)
	grave := config.SetOf(config.EffectPublish, config.EffectIrreversible)
	script := Script{Steps: steps, Effects: reading.All().Names(), Grave: (reading.All() & grave).Names()}
	for _, part := range reading.Parts {
		if part.Effects&grave != 0 {
			script.GraveParts = append(script.GraveParts, part.Text)
		}
	}
	return script
}

// DiscardsData reports a statement for a database that does so.
func DiscardsData(statement string) bool { return programs.DiscardsData(Word(statement)) }

// addEffects gives the parts what the agent's machine found that they also do. Nothing is ever taken away.
func addEffects(parts []effects.Part, adds []wire.AddedEffects) {
	for _, added := range adds {
		at := func(part effects.Part) bool { return part.Start == added.At }
		placed := slices.ContainsFunc(parts, at)
		for i := range parts {
			if !added.IfAsked && (!placed || at(parts[i])) {
				parts[i].Effects |= config.SetOf(added.Effects...)
			}
		}
	}
}
