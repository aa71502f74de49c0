package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/shell"
)

// Manner is how a program takes what it runs.
type Manner string

// The manners, as the table's field wraps names them.
const (
	AsCommand Manner = "command" // the words that follow its own, as nice does
	AsScript  Manner = "script"  // those words joined and handed to a shell, as watch does
	AsFed     Manner = "fed"     // a command with words from its input, as xargs does
	AsFedText Manner = "fed script"
	AsShell   Manner = "shell" // after -c, or on its input
	AsExec    Manner = "exec"  // after -exec, up to a semicolon, as find does
	AsCode    Manner = "code"  // in some other language
)

// Wrapping says where among a command's words another may stand.
type Wrapping struct {
	Manner Manner
	// Args follow the program or subcommand that wraps. Operands is how many of them, beside options, are its own.
	Args     []Word
	Operands int
}

// Wrappings lists the ways in which a command might run others. Describe says what it does if all its options
// are known; this assumes nothing of them, and takes any word that names a subcommand for that subcommand.
func Wrappings(words []Word) []Wrapping {
	name := string(shell.ProgramName(words[0]))
	if program := cmp.Or(lookUp(name), lookUp(withoutVersion(name))); program != nil {
		return program.wrappings(words[1:])
	}
	return nil
}

func (c *command) wrappings(args []Word) (found []Wrapping) {
	roles := strings.Fields(c.Operands)
	switch {
	case c.Wraps != "":
		found = []Wrapping{{Manner(strings.ReplaceAll(c.Wraps, "operand ", "")), args, strings.Count(c.Wraps, "operand ")}}
	case slices.Contains(roles, "command"):
		found = []Wrapping{{AsCommand, args, len(roles) - 1}}
	}
	var seen []*command
	for i, arg := range args {
		if child := c.children[string(arg)]; child != nil && !slices.Contains(seen, child) {
			seen, found = append(seen, child), append(found, child.wrappings(args[i+1:])...)
		}
	}
	return found
}
