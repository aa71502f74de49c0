package grants

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects"
	"github.com/mayi/mayi/grants/internal/files"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/grants/internal/shell/survey"
)

// coverage adds up what the read and allow rules cover.
//
// A rule without effects covers a plain command by its leading words, or a file by its path. Where the
// settings have rules with effects, those cover any part, and the others the parts that are plain.
type coverage struct {
	*Judgement
	// commands are the script's plain commands that no rule has covered yet, and paths are such paths of the request.
	commands [][]shell.Word
	paths    []string
	// last is the latest rule to cover something, and whole is set once all is covered.
	last  finding
	whole bool
}

// add applies the rules with one action, and reports whether the whole call is now covered.
func (c *coverage) add(action config.Action, basis Basis) bool {
	e, byParts := c.exam, speaksOfEffects(c.exam.settings)
	leaves := slices.ContainsFunc(e.Parts, func(part effects.Part) bool { return part.Leaves })
	for i := range e.settings.Rules {
		rule := &e.settings.Rules[i]
		if c.whole || rule.Action != action || !e.selectedBy(rule) || len(rule.Arguments) > 0 && e.meetsArguments(rule) != survey.Yes {
			continue
		}
		if len(rule.Effects) == 0 && e.writesDespite(rule) {
			continue
		}
		found := finding{match: survey.Yes, rule: rule, index: i}
		c.whole = len(rule.Effects) == 0 && !leaves && c.coversPlainly(&found)
		for n := range c.Parts {
			part := &c.Parts[n]
			covers := part.open
			if !c.whole && covers != 0 {
				covers &= e.coversPart(&found, part.Part)
			}
			if covers == 0 {
				continue
			}
			if len(rule.Effects) > 0 {
				found.effect = covers.List()[0]
			}
			part.open, c.last = part.open&^covers, found
			if part.open == 0 {
				part.Basis, part.Match = basis, found.ruleMatch()
			}
		}
		if c.whole {
			c.last = found
		}
		c.whole = c.whole || byParts && c.noneOpen()
	}
	if action == config.ActionAllow && !c.whole && c.noneOpen() { // each part has a rule, but the command is not plain
		for n, part := range c.Parts {
			c.Parts[n] = unjudged(part.Part)
		}
	}
	return c.whole
}

func (c *coverage) noneOpen() bool {
	return len(c.Parts) > 0 && !slices.ContainsFunc(c.Parts, func(part Part) bool { return part.open != 0 })
}

// speaksOfEffects reports whether any rule does. If none does, only a plain command can be covered.
func speaksOfEffects(settings *config.Config) bool {
	return slices.ContainsFunc(settings.Rules, func(rule config.Rule) bool { return len(rule.Effects) > 0 && rule.Action.Permits() })
}

// coversPart returns the effects of the part that the rule covers.
func (e *examination) coversPart(found *finding, part effects.Part) config.EffectSet {
	rule := found.rule
	covers := config.AllEffects
	if len(rule.Effects) > 0 {
		covers = config.SetOf(rule.Effects...)
	}
	switch namesRun := slices.Contains(rule.Effects, config.EffectRun); {
	case part.Leaves && !namesRun: // only a rule that says so lets a command out of the sandbox
		covers &^= config.SetOf(config.EffectRun)
	case namesRun && part.Uncounted.Has(config.EffectRun):
		covers |= config.SetOf(config.EffectBuild)
	}
	inPaths := func(file shell.Word) bool { return !file.Expands() && e.within(found, string(file)) }
	switch {
	case covers&part.Effects == 0 || runsAny(part, rule.Except):
	case len(rule.Commands) > 0:
		// An operand is seen from the request's folder, so with paths the command must stay there.
		if part.Typed && (len(rule.Paths) == 0 || len(e.Dirs) == 0 && !e.LostDir) && e.coversWords(found, part.Commands[0]) {
			return covers
		}
	case len(rule.Paths) == 0:
		return covers
	case (len(rule.Effects) > 0 || e.Command == "" && e.Kind == wire.KindFileChange) && len(part.Files) > 0 && !slices.ContainsFunc(part.Files, func(file shell.Word) bool { return !inPaths(file) }):
		return covers
	}
	return 0
}

// coversPlainly adds a rule without effects, and reports whether the whole call is now covered.
func (c *coverage) coversPlainly(found *finding) bool {
	e, rule := c.exam, found.rule
	switch {
	case len(rule.Commands) > 0:
		return c.coversCommands(found)
	case len(rule.Paths) == 0:
		return true
	case e.Command != "" || e.Kind == wire.KindPermissions || len(e.Paths) == 0:
		return false
	}
	c.paths = slices.DeleteFunc(c.paths, func(name string) bool { return e.within(found, name) })
	return len(c.paths) == 0
}

// writesDespite reports a change of files under a read rule that names no tool, and so cannot have meant it.
func (e *examination) writesDespite(rule *config.Rule) bool {
	return rule.Action == config.ActionRead && len(rule.Tools) == 0 && (e.Content != "" || e.Kind == wire.KindFileChange)
}

// pathsAreInCommand reports that the call's paths only repeat what its command says.
func (e *examination) pathsAreInCommand() bool {
	named := map[string]bool{}
	for _, words := range e.Plain.Commands {
		for _, word := range words[1:] {
			named[files.Clean(string(word), e.Cwd)] = true
		}
	}
	return !slices.ContainsFunc(e.Paths, func(name string) bool { return !named[files.Clean(name, e.Cwd)] })
}

func (c *coverage) coversCommands(found *finding) bool {
	e, rule, script := c.exam, found.rule, c.exam.Plain
	if !effects.IsOnlyCommand(e.Action) || len(script.Commands) == 0 || len(rule.Paths) == 0 && !e.pathsAreInCommand() {
		return false
	}
	if len(rule.Paths) > 0 && (!e.allWithin(found, e.Paths) || !e.allWithin(found, script.Inputs) || slices.ContainsFunc(script.Commands, changesDir)) {
		return false
	}
	c.commands = slices.DeleteFunc(c.commands, func(words []shell.Word) bool { return e.coversWords(found, words) })
	return len(c.commands) == 0
}

func (e *examination) coversWords(found *finding, words []shell.Word) bool {
	for _, entry := range found.rule.Commands {
		leading := strings.Fields(entry)
		if len(leading) > 0 && len(words) >= len(leading) && slices.EqualFunc(words[:len(leading)], leading, func(word shell.Word, want string) bool { return word.Is(want) }) &&
			!survey.MeetsAny(words, found.rule.Except) && e.operandsWithin(found, words[len(leading):]) {
			found.entry = entry
			return true
		}
	}
	return false
}

func changesDir(words []shell.Word) bool { return words[0].Is("cd", "pushd", "popd") }

// operandsWithin takes every argument for a path, if the rule has paths. With none, the command works on its folder.
func (e *examination) operandsWithin(found *finding, args []shell.Word) bool {
	if len(found.rule.Paths) == 0 {
		return true
	}
	var names []string
	optionsEnded := false
	for _, arg := range args {
		option, value, hasValue := strings.Cut(string(arg), "=")
		if hasValue && !optionsEnded {
			names = append(names, value)
		}
		switch {
		case optionsEnded || !arg.HasPrefix("-"):
			names = append(names, string(arg))
		case strings.ContainsAny(option, "/."):
			return false // -f../x
		default:
			optionsEnded = arg == "--"
		}
	}
	if len(names) == 0 && len(e.Paths) == 0 {
		names = []string{"."}
	}
	return e.allWithin(found, names)
}

func (e *examination) allWithin(found *finding, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !e.within(found, name) })
}

// within reports whether the rule's paths cover a name, and also the file that links make of it.
func (e *examination) within(found *finding, name string) bool {
	covering := func(name string) int {
		return slices.IndexFunc(found.rule.Paths, func(pattern string) bool { return files.Covers(pattern, name, e.Cwd) })
	}
	i := covering(name)
	if i >= 0 && e.resolve != nil && covering(e.resolve(name)) < 0 {
		return false
	}
	if i >= 0 {
		found.entry = found.rule.Paths[i]
	}
	return i >= 0
}
