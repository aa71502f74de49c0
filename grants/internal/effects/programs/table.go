package programs

import (
	"bytes"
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

// entry is a block of the table as it is written. Its key is a program and its subcommands, each with alternatives between bars.
type entry struct {
	// Does are the command's own effects.
	Does string
	// Options lists every option that is understood, with its spellings between bars. "=" takes a value, "?" takes one only if it
	// is attached, and "*" ends a family. After ":" comes an effect, or the value's role; with the role text, "always" ignores
	// the option. "@name" includes a shared list.
	Options string
	// Operands has each operand's role, and "..." repeats one. A file's role is a key of fileRoles.
	// The others are dir, text, pattern, variable, script, command, rest and none.
	Operands string
	Prints   Output
	// Reader is a key of readers, for what a table cannot say.
	Reader string
	// Here means that without a file the command takes the working folder. Local keeps its options from its subcommands.
	Here, Local bool
	// Whole means that -exec is one option, as Go reads it, and not -e -x -e -c.
	Whole bool
	// Open means that an option which is not listed passes, as it would to one of the project's own tasks: unless its name
	// says that it does more, or its value lies outside the project. It is for builds, whose plugins add options of their own.
	Open bool
	// Switches means that it may check out, or rename, a branch.
	Switches bool
	// Exact means that its arguments matter so much that "always" covers only the same words.
	Exact bool
	// Wraps is the Manner in which it runs other commands, where the role command does not say so.
	// Each "operand " in front of that is one that comes before the command.
	Wraps string
	// When gives another Does or Operands for a command that Has certain options or operands. The first that fits applies.
	When []struct{ Has, Does, Operands string }
	// Examples are commands, each with " # " and its effects.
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

// index finds the blocks of the table that speak of a program, or of a shared list, without decoding them.
// A hook meets a few programs, and to decode all of them would take a third of its time.
var index = sync.OnceValue(func() map[string]*listing {
	listings := make(map[string]*listing, 800) // about as many as there are names
	files, _ := fs.Glob(tableFiles, "table/*.toml")
	for _, file := range files {
		text, _ := tableFiles.ReadFile(file)
		_, text, _ = bytes.Cut(text, blockStart)
		for block := range bytes.SplitSeq(text, blockStart) {
			key := bytes.TrimPrefix(block, []byte(`"`))
			for name := range strings.SplitSeq(string(key[:bytes.IndexAny(key, `" ]`)]), "|") {
				if listings[name] == nil {
					listings[name] = new(listing)
				}
				listings[name].blocks = append(listings[name].blocks, block)
			}
		}
	}
	return listings
})

var blockStart = []byte("\n[")

// listing is all that the table says of one name.
type listing struct {
	blocks  [][]byte
	once    sync.Once
	program *command
}

func (l *listing) entries() (entries map[string]entry) {
	text := slices.Concat(blockStart, bytes.Join(l.blocks, blockStart))
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&entries); err != nil {
		panic(fmt.Errorf("%w, in the table at %.80s", err, text)) // the files are part of the program, and a test loads them
	}
	return entries
}

// lookUp returns a program of the table, or nil. It takes python3.12 for python.
func lookUp(name string) *command {
	if stem := withoutVersion(name); stem == "python" || stem == "pip" {
		name = stem
	}
	l := index()[name]
	if l == nil || name[0] == '@' {
		return nil
	}
	l.once.Do(func() {
		l.program = &command{name: name}
		for key, written := range l.entries() {
			options, families := parseOptions(written.Options)
			for _, c := range l.program.descend(strings.Fields(key)[1:]) {
				if c.options != nil {
					panic("the table has " + c.name + " twice, once in " + key)
				}
				c.entry, c.options, c.families = written, options, families
			}
		}
	})
	return l.program
}

func withoutVersion(name string) string { return strings.TrimRight(name, "0123456789.") }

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
func parseOptions(list string) (options map[string]*option, families []string) {
	options = map[string]*option{}
	for item := range strings.FieldsSeq(list) {
		if strings.HasPrefix(item, "@") {
			shared, more := parseOptions(index()[item].entries()[item].Options)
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

var fileRoles = map[string]File{
	"name": {Use: List}, "look": {Use: List, Keeps: true}, "file": {Use: Read}, "tree": {Use: ReadTree}, "load": {Use: Load},
	"write": {Use: Write}, "touch": {Use: Write, Keeps: true}, "writetree": {Use: WriteTree},
	"move": {Use: Move}, "remove": {Use: Remove}, "removetree": {Use: RemoveTree},
}

// Examples returns those of every entry, each a command, " # " and its effects. Tests run them.
func Examples() (examples []string) {
	for name, l := range index() {
		lookUp(name) // so that a fault in any entry shows
		for _, written := range l.entries() {
			examples = append(examples, written.Examples...)
		}
	}
	slices.Sort(examples)
	return slices.Compact(examples)
}
