// Package effects works out what each part of a call does. It looks at no file.
//
// What it cannot work out is run, and a target that it cannot work out is taken at its worst.
// Package programs knows the programs; this one knows the shell, the hosts' tools, and what a path's place means.
package effects

import (
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// Reading is what a call does.
type Reading struct {
	Parts  []Part
	Plain  Plain
	Places Places
	// Unread is why some of the command could not be read, which may then do anything.
	Unread shell.Fault
	// Dirs are the folders that its commands may run in. LostDir means that there may be others.
	Dirs    []shell.Word
	LostDir bool
}

// Part is a simple command, a redirection, a file, or else the whole call.
type Part struct {
	// Text is the part as it was typed, a file's path, or the tool's name. It is the agent's text, and may be long.
	Text string
	// Start and End are its bytes in the call's command. They are equal if it has no place there.
	// A command within another, as in a substitution, lies within the other's span.
	Start, End int
	Effects    config.EffectSet
	// Uncounted are its run and build as they would be without a sandbox, if the call is confined. Leaves is set if they will be outside it.
	Uncounted config.EffectSet
	Leaves    bool
	// Commands are the command and those that it runs in turn. Typed is set if the first has only
	// known words and no variables in front, and so says all that the part does.
	Commands [][]shell.Word
	Typed    bool
	// Files are the absolute paths that it names, and those that links make of them.
	Files []shell.Word
	// Elsewhere is set if it may run in another folder than the project's, or the request's if there is no project.
	Elsewhere bool
	// Reach is the narrowest grant that would cover it, but for its effects. Its Kind is empty if none can.
	Reach store.Reach
}

var (
	read         = config.SetOf(config.EffectRead)
	fetch        = config.SetOf(config.EffectFetch)
	edit         = config.SetOf(config.EffectEdit)
	build        = config.SetOf(config.EffectBuild)
	install      = config.SetOf(config.EffectInstall)
	outside      = config.SetOf(config.EffectOutside)
	publish      = config.SetOf(config.EffectPublish)
	irreversible = config.SetOf(config.EffectIrreversible)
	secret       = config.SetOf(config.EffectSecret)
	control      = config.SetOf(config.EffectControl)
	run          = config.SetOf(config.EffectRun)
)

// All joins the effects of the parts.
func (r Reading) All() (all config.EffectSet) {
	for _, part := range r.Parts {
		all |= part.Effects
	}
	return all
}

// Possible is All, and also the effects that count as others for a confined call. Rules that hold a call back go by it.
func (r Reading) Possible() (all config.EffectSet) {
	for _, part := range r.Parts {
		all |= part.Effects | part.Uncounted
	}
	return all
}

// settled says read of a part only if that is all there is to say.
func settled(effects config.EffectSet) config.EffectSet {
	if effects&^read == 0 {
		return read
	}
	return effects &^ read
}
