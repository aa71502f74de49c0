package programs

import (
	"slices"
	"strings"
)

var (
	// further are the words in an option's name that say that it does more than build, and furtherStems say so within a word too.
	further      = strings.Fields(`exec push share drop reset remove flush truncate nuke clean empty overwrite loss migrate send remote real install init`)
	furtherStems = strings.Fields(`shell deploy publish upload delete destroy purge wipe dropdb resetdb`)
	// outputs are the words in an option's name that say that its value is written, if the name ends in one of them or in one of places.
	outputs = strings.Fields(`out output outdir outfile dest destination report reports junit log cache coverage`)
	places  = strings.Fields(`out output outdir outfile dest destination dir directory folder file path location xml json html`)
)

// passesOn checks the arguments of a conventional task, whose options cannot be known.
func (p *parser) passesOn(args []Word) {
	runner := Word(p.Path[0])
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, attached := strings.Cut(string(arg), "=")
		isNpms := runner == "npm" && p.afterDashes == 0 && !slices.Contains(args[:i], "--") // npm takes these for itself, wherever they stand
		switch use, isOutput := outputUse(name); {
		// To these runners a further word may be a further task.
		case arg == ":::" || runner.Is("just", "task", "turbo") && !arg.IsOption() && (!strings.Contains(name, "/") || strings.Contains(name, "#")) && !isConventional(arg) && p.afterDashes == 0,
			arg.Expands(), !isInert(arg) && runner.Is("just", "task", "poe", "turbo", "nx", "lerna", "deno", "hatch", "pdm", "pipenv", "rye", "pixi"), // the others quote each argument
			arg.IsOption() && (saysMore(name) || name == "--node-options" || isNpms && (strings.Contains(name, "config") || strings.Contains(name, "prefix"))):
			p.unknown()
		case isOutput && attached:
			p.use(use, Word(value))
		case isOutput && i+1 < len(args) && !args[i+1].IsOption():
			i++
			p.use(use, args[i])
		case arg.IsOption():
			p.use(Load, Word(value))
		case i == 0 || !args[i-1].Is("-t", "-k", "-run", "--grep", "-g"):
			p.use(Load, arg)
		}
	}
}

// saysMore takes an option's name. One that turns something off, or is about mocks, does not.
func saysMore(option string) bool {
	words := wordsOfName(option)
	return len(words) > 0 && !Word(words[0]).Is("no", "skip") && !Word(words[len(words)-1]).Is("mocks", "modules", "comments", "imports") && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(further, word) || slices.ContainsFunc(furtherStems, func(stem string) bool { return strings.Contains(word, stem) })
	})
}

// outputUse reports an option such as --junit-xml or --outDir. Many builds empty such a folder first.
func outputUse(option string) (use Use, isOutput bool) {
	words := wordsOfName(option)
	if !strings.HasPrefix(option, "--") || len(words) == 0 || words[0] == "no" || !slices.Contains(places, words[len(words)-1]) ||
		!slices.ContainsFunc(words, func(word string) bool { return slices.Contains(outputs, word) }) {
		return 0, false
	}
	if Word(words[len(words)-1]).Is("outdir", "dir", "directory", "folder") {
		return RemoveTree, true
	}
	return Write, true
}
