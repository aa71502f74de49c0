package programs

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/mayi/mayi/config"
)

//go:embed table/*.toml
var tableFiles embed.FS

// entry is a block of the table as it is written. docs/effects.md describes the fields.
type entry struct {
	Does, Options, Operands, Prints, Reader string
	// Here means that without a file the command takes the working folder. Local keeps its options from its subcommands.
	Here, Local bool
	// Whole means that -exec is one option, as Go reads it, and not -e -x -e -c.
	Whole bool
	// Exact means that its arguments matter so much that "always" covers only the same words.
	Exact    bool
	When     []struct{ Has, Does, Operands string }
	Examples []string
}

// command is a program or a subcommand, ready for use.
type command struct {
	entry
	parent   *command
	children map[string]*command
	name     string
	options  map[string]*option
	// families are the options that end in *, without it.
	families []string
}

type option struct {
	// name is the first of its spellings.
	name string
	// value is "=" if it takes a value, and "?" if it takes one only when that is attached.
	value    string
	meanings []string
}

func readEntries() map[string]entry {
	entries := map[string]entry{}
	names, _ := fs.Glob(tableFiles, "table/*.toml")
	for _, name := range names {
		file, _ := tableFiles.Open(name)
		var more map[string]entry
		if err := toml.NewDecoder(file).DisallowUnknownFields().Decode(&more); err != nil {
			panic(fmt.Errorf("%s: %w", name, err)) // the files are part of the program, and a test loads them
		}
		maps.Copy(entries, more)
	}
	return entries
}

// table has the programs as its children. It is loaded on first use, so a hook does not pay for it.
var table = sync.OnceValue(func() *command {
	root, entries := new(command), readEntries()
	for key, written := range entries {
		if strings.HasPrefix(key, "@") {
			continue
		}
		options, families := parseOptions(written.Options, entries)
		for _, c := range root.descend(strings.Fields(key)) {
			if c.options != nil {
				panic("the table has " + c.name + " twice, once in " + key)
			}
			c.entry, c.options, c.families = written, options, families
		}
	}
	return root
})

// descend returns the commands that a key names, and makes those that are missing. Each word lists names between bars.
func (c *command) descend(key []string) (found []*command) {
	if len(key) == 0 {
		return []*command{c}
	}
	if c.children == nil {
		c.children = map[string]*command{}
	}
	for name := range strings.SplitSeq(key[0], "|") {
		if c.children[name] == nil {
			c.children[name] = &command{parent: c, name: name}
		}
		found = append(found, c.children[name].descend(key[1:])...)
	}
	return found
}

// parseOptions reads a list such as "-f|--force:irreversible -o=:write --no-* @shared".
func parseOptions(list string, entries map[string]entry) (options map[string]*option, families []string) {
	options = map[string]*option{}
	for item := range strings.FieldsSeq(list) {
		if strings.HasPrefix(item, "@") {
			shared, more := parseOptions(entries[item].Options, entries)
			maps.Copy(options, shared)
			families = append(families, more...)
			continue
		}
		if family, isFamily := strings.CutSuffix(item, "*"); isFamily {
			families = append(families, family)
			continue
		}
		fields := strings.Split(item, ":")
		names := strings.TrimRight(fields[0], "=?")
		spellings := strings.Split(names, "|")
		parsed := &option{name: spellings[0], value: fields[0][len(names):], meanings: fields[1:]}
		for _, spelling := range spellings {
			options[spelling] = parsed
		}
	}
	return options, families
}

// scopes yields the command, and those above it whose options it shares.
func (c *command) scopes(yield func(*command) bool) {
	for scope := c; scope != nil && (scope == c || !scope.Local) && yield(scope); scope = scope.parent {
	}
}

func (c *command) option(name string) *option {
	for scope := range c.scopes {
		if found := scope.options[name]; found != nil {
			return found
		}
	}
	return nil
}

// tolerates reports whether an option that is not listed belongs to a family that is.
func (c *command) tolerates(name string) bool {
	for scope := range c.scopes {
		if slices.ContainsFunc(scope.families, func(family string) bool { return strings.HasPrefix(name, family) }) {
			return true
		}
	}
	return false
}

// optionEffects returns what the options that begin so could add.
func (c *command) optionEffects(prefix string) (effects config.EffectSet) {
	for name, option := range c.options {
		for _, meaning := range option.meanings {
			if strings.HasPrefix(name, prefix) && isEffect(meaning) {
				effects |= config.SetOf(meaning)
			}
		}
	}
	return effects
}

func isEffect(name string) bool { return name == string(config.EffectRun) || config.SetOf(name) != run }

var uses = map[string]Use{
	"name": List, "file": Read, "tree": ReadTree, "load": Load, "write": Write, "writetree": WriteTree,
	"move": Move, "remove": Remove, "removetree": RemoveTree,
}

// Examples returns those of every entry, each a command, " # " and its effects. Tests run them.
func Examples() (examples []string) {
	for _, written := range readEntries() {
		examples = append(examples, written.Examples...)
	}
	slices.Sort(examples)
	return examples
}
