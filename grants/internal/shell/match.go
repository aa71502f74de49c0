package shell

import (
	"path"
	"slices"
	"strings"
)

// Match is how sure it is that a pattern is met. The values are ordered: min is "and", max is "or".
type Match int

// Maybe means that the text points to it, but only running the command would tell.
// Opaque means that nothing points to it, but a program is not named, as in $CC x.c.
const (
	No Match = iota
	Opaque
	Maybe
	Yes
)

// Command is a simple command that a script might run.
type Command struct {
	program   Word
	args      []Word
	certainty Match
}

// NewCommand makes a command of the known words in Plain.Commands.
func NewCommand(words []string) Command {
	args := make([]Word, len(words)-1)
	for i, word := range words[1:] {
		args[i] = Word(word)
	}
	return Command{program: programName(Word(words[0])), args: args, certainty: Yes}
}

// Pattern is a command as a deny or ask rule gives it: a program by its base
// name, operands that must come in order, and options that may come anywhere.
type Pattern struct {
	program string
	words   []string
}

// NewPattern takes words separated by spaces, each of which may be a glob.
func NewPattern(text string) Pattern {
	words := strings.Fields(text)
	if len(words) == 0 {
		return Pattern{}
	}
	return Pattern{program: string(programName(Word(words[0]))), words: words[1:]}
}

// Runs reports whether the script runs a command that meets the pattern.
func (s *Survey) Runs(p Pattern) Match {
	best := No
	if s.Unread != "" {
		best = Maybe
	}
	for _, command := range s.Commands {
		if best = max(best, command.Meets(p)); best == Yes {
			break
		}
	}
	if best == Opaque && s.spells(p.program) {
		return Maybe // x=rm; $x
	}
	return best
}

// spells reports whether any word of the script's text, wherever it stands, names the program.
func (s *Survey) spells(program string) bool {
	ends := func(r rune) bool { return endsSkimmedWord(r) || strings.ContainsRune("=;&|", r) }
	for word := range strings.FieldsFuncSeq(s.text, ends) {
		if Glob(program, string(programName(Word(word)))) {
			return true
		}
	}
	return false
}

// Meets reports whether this one command meets the pattern.
func (c Command) Meets(p Pattern) Match {
	switch {
	case c.program.Known():
		if Glob(p.program, string(c.program)) {
			return min(c.certainty, c.hasWords(p))
		}
	case c.program.splits() || c.program.Could("sh"):
		if len(p.words) > 0 && c.hasWords(p) == Yes {
			return Maybe
		}
		return Opaque // it may bring its own arguments, or be a shell
	case c.program.Could(p.program):
		return min(Maybe, c.hasWords(p))
	}
	return No
}

// hasWords looks for the pattern's options and operands.
func (c Command) hasWords(p Pattern) Match {
	match := Yes
	for _, word := range p.words {
		if Word(word).isOption() {
			match = min(match, c.hasOption(word))
		}
	}
	switch {
	case match == No || c.hasOperands(p, false):
		return match
	case c.hasOperands(p, true):
		return Maybe
	}
	return No
}

// hasOperands looks for the pattern's operands in order. With guess, unknown words stand in for them.
func (c Command) hasOperands(p Pattern, guess bool) bool {
	next, optionsEnded, subcommandSeen := 0, false, false
	skipOptions := func() {
		for next < len(p.words) && Word(p.words[next]).isOption() {
			next++
		}
	}
	skipOptions()
	first := next
	for i, arg := range c.args {
		if next == len(p.words) {
			break
		}
		afterOption := i > 0 && c.args[i-1].isOption()
		// Once the subcommand is known, as in git commit -m "$text", an unknown word is not taken for it.
		isArgument := subcommandSeen && next == first && (c.hasSubcommands() || afterOption && !arg.splits())
		isFolder := c.program == "git" && i > 0 && c.args[i-1] == "-C" && !arg.splits()
		mayStandIn := guess && !isArgument && !isFolder
		switch want := p.words[next]; {
		case mayStandIn && arg.splits():
			return true
		case arg.isOption() && !optionsEnded:
			optionsEnded = arg == "--"
			if next > 0 && arg.is(p.words[next-1]+want, p.words[next-1]+"="+want) {
				next++
			}
		case isOperand(arg, want) || mayStandIn && couldBeOperand(arg, want):
			next++
		default:
			subcommandSeen = subcommandSeen || arg.Known() && !afterOption && !c.groupsSubcommands(arg)
		}
		skipOptions()
	}
	return next == len(p.words)
}

// hasSubcommands lists programs whose first operand says what they will do.
func (c Command) hasSubcommands() bool {
	return c.program.is("git", "kubectl", "terraform", "npm", "docker")
}

// groupsSubcommands reports a word that the real subcommand follows, as in docker system prune.
func (c Command) groupsSubcommands(arg Word) bool {
	return c.program == "docker" && arg.is("builder", "buildx", "compose", "container", "image", "network", "system", "volume")
}

func isOperand(arg Word, want string) bool {
	if _, expanded := arg.AfterExpansion(); expanded && want != "*" && !strings.HasSuffix(want, "*") {
		return false
	}
	want = strings.ToLower(strings.Replace(want, "$HOME", "~", 1))
	text := strings.ToLower(arg.String())
	return Glob(want, text) || strings.Contains(text, "/") && Glob(path.Clean(want), path.Clean(text))
}

func couldBeOperand(arg Word, want string) bool {
	return !arg.Known() && (arg.Could(want) || arg.OpensWithExpansion() && strings.ContainsAny(want, "*?["))
}

// hasOption knows that -rf is also -f -r, and that --force is also --force=yes and --forc.
func (c Command) hasOption(want string) Match {
	if slices.ContainsFunc(c.args, func(arg Word) bool { return isOption(arg, want) }) || c.hasLetters(want) {
		return Yes
	}
	for i, arg := range c.args {
		if arg == "--" {
			break
		}
		isMessage := i > 0 && c.args[i-1].is("-m", "--message")
		if arg.splits() || !arg.Known() && !isMessage && (arg.Could(want) || len(want) <= maxLetters+1 && arg.hasPrefix("-") && !arg.hasPrefix("--")) {
			return Maybe
		}
	}
	return No
}

func isOption(arg Word, want string) bool {
	if !arg.isOption() {
		return false
	}
	name, _, _ := strings.Cut(string(arg), "=")
	abbreviates := len(name) > 2 && name[1] == '-' && strings.HasPrefix(want, name) && !strings.Contains(want, "=")
	sameButForDashes := len(want) > maxLetters+1 && strings.TrimLeft(name, "-") == strings.TrimLeft(want, "-")
	return Glob(want, arg.String()) || name == want || abbreviates || sameButForDashes
}

// maxLetters tells a group of one-letter options, such as -rf, from a long one with one dash, such as -delete.
const maxLetters = 3

func (c Command) hasLetters(want string) bool {
	if want[1] == '-' || len(want) > maxLetters+1 {
		return false
	}
	for _, letter := range want[1:] {
		if !slices.ContainsFunc(c.args, func(arg Word) bool { return c.sets(arg, letter) }) {
			return false
		}
	}
	return true
}

func (c Command) sets(arg Word, letter rune) bool {
	if arg.hasPrefix("--") {
		return letter == 'f' && isOption(arg, "--force") || (letter == 'r' || letter == 'R') && isOption(arg, "--recursive")
	}
	letters, _, _ := strings.Cut(string(arg), "=")
	if c.program == "rm" && (letter == 'r' || letter == 'R') {
		return arg.isOption() && strings.ContainsAny(letters, "rR")
	}
	return arg.isOption() && strings.ContainsRune(letters, letter)
}
