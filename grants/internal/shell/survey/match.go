package survey

import (
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"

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
	program   shell.Word
	args      []shell.Word
	certainty Match
}

func newCommand(words []shell.Word) Command {
	return Command{program: shell.ProgramName(words[0]), args: words[1:], certainty: Yes}
}

// pattern is a command as a deny or ask rule gives it: a program by its base
// name, operands that must come in order, and options that may come anywhere.
type pattern struct {
	program string
	words   []string
}

// newPattern takes words separated by spaces, each of which may be a glob.
func newPattern(text string) pattern {
	words := strings.Fields(text)
	if len(words) == 0 {
		return pattern{}
	}
	return pattern{program: string(shell.ProgramName(shell.Word(words[0]))), words: words[1:]}
}

// Runs reports whether the script runs a command that meets a rule's entry.
func (s *Survey) Runs(entry string) Match {
	p, best := newPattern(entry), No
	if s.Unread != "" {
		best = Maybe
	}
	for _, command := range s.Commands {
		best = max(best, command.meets(p))
		if best == Yes {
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
		if shell.Glob(program, string(shell.ProgramName(shell.Word(word)))) {
			return true
		}
	}
	return false
}

// MeetsAny reports whether one command might meet any of a rule's entries.
func MeetsAny(words []shell.Word, entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool { return newCommand(words).meets(newPattern(entry)) != No })
}

func (c Command) meets(p pattern) Match {
	switch {
	case c.program.Known():
		if shell.Glob(p.program, string(c.program)) {
			return min(c.certainty, c.hasWords(p))
		}
	case c.program.Splits() || c.program.Could("sh"):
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
func (c Command) hasWords(p pattern) Match {
	if len(p.words) == 0 {
		return Yes
	}
	hasOptions, otherSubcommand := c.compareByTable(p)
	if otherSubcommand {
		return No
	}
	match := Yes
	for _, word := range p.words {
		if shell.Word(word).IsOption() && !hasOptions {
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
func (c Command) hasOperands(p pattern, guess bool) bool {
	next, optionsEnded, subcommandSeen := 0, false, false
	skipOptions := func() {
		for next < len(p.words) && shell.Word(p.words[next]).IsOption() {
			next++
		}
	}
	skipOptions()
	first := next
	for i, arg := range c.args {
		if next == len(p.words) {
			break
		}
		afterOption := i > 0 && c.args[i-1].IsOption()
		// Once the subcommand is known, as in git commit -m "$text", an unknown word is not taken for it.
		isArgument := subcommandSeen && next == first && (c.hasSubcommands() || afterOption && !arg.Splits())
		isFolder := c.program == "git" && i > 0 && c.args[i-1] == "-C" && !arg.Splits()
		mayStandIn := guess && !isArgument && !isFolder
		switch want := p.words[next]; {
		case mayStandIn && arg.Splits():
			return true
		case arg.IsOption() && !optionsEnded:
			optionsEnded = arg == "--"
			if next > 0 && arg.Is(p.words[next-1]+want, p.words[next-1]+"="+want) {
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
	return c.program.Is("git", "kubectl", "terraform", "npm", "docker")
}

// groupsSubcommands reports a word that the real subcommand follows, as in docker system prune.
func (c Command) groupsSubcommands(arg shell.Word) bool {
	return c.program == "docker" && arg.Is("builder", "buildx", "compose", "container", "image", "network", "system", "volume")
}

func isOperand(arg shell.Word, want string) bool {
	if arg.Expands() && !strings.HasSuffix(want, "*") {
		return false
	}
	want = strings.ToLower(strings.Replace(want, "$HOME", "~", 1))
	text := strings.ToLower(arg.String())
	return shell.Glob(want, text) || strings.Contains(text, "/") && shell.Glob(path.Clean(want), path.Clean(text))
}

func couldBeOperand(arg shell.Word, want string) bool {
	return !arg.Known() && (arg.Could(want) || arg.OpensWithExpansion() && strings.ContainsAny(want, "*?["))
}

// hasOption knows that -rf is also -f -r, and that --force is also --force=yes and --forc.
func (c Command) hasOption(want string) Match {
	if slices.ContainsFunc(c.args, func(arg shell.Word) bool { return isOption(arg, want) }) || c.hasLetters(want) {
		return Yes
	}
	for i, arg := range c.args {
		if arg == "--" {
			break
		}
		isMessage := i > 0 && c.args[i-1].Is("-m", "--message")
		if arg.Splits() || !arg.Known() && !isMessage && (arg.Could(want) || len(want) <= maxLetters+1 && arg.HasPrefix("-") && !arg.HasPrefix("--")) {
			return Maybe
		}
	}
	return No
}

func isOption(arg shell.Word, want string) bool {
	if !arg.IsOption() {
		return false
	}
	name, _, _ := strings.Cut(string(arg), "=")
	abbreviates := len(name) > 2 && name[1] == '-' && strings.HasPrefix(want, name) && !strings.Contains(want, "=")
	sameButForDashes := len(want) > maxLetters+1 && strings.TrimLeft(name, "-") == strings.TrimLeft(want, "-")
	return shell.Glob(want, arg.String()) || name == want || abbreviates || sameButForDashes
}

// maxLetters tells a group of one-letter options, such as -rf, from a long one with one dash, such as -delete.
const maxLetters = 3

func (c Command) hasLetters(want string) bool {
	if want[1] == '-' || len(want) > maxLetters+1 {
		return false
	}
	for _, letter := range want[1:] {
		if !slices.ContainsFunc(c.args, func(arg shell.Word) bool { return c.sets(arg, letter) }) {
			return false
		}
	}
	return true
}

func (c Command) sets(arg shell.Word, letter rune) bool {
	if arg.HasPrefix("--") {
		return letter == 'f' && isOption(arg, "--force") || (letter == 'r' || letter == 'R') && isOption(arg, "--recursive")
	}
	letters, _, _ := strings.Cut(string(arg), "=")
	if c.program == "rm" && (letter == 'r' || letter == 'R') {
		return arg.IsOption() && strings.ContainsAny(letters, "rR")
	}
	return arg.IsOption() && strings.ContainsRune(letters, letter)
}

// compareByTable is what the table of programs adds to a comparison of words.
// hasOptions means that the command has all the pattern's options, perhaps under other names: -f for --force.
// otherSubcommand means that the pattern's word only happens to occur, as in git stash push.
func (c Command) compareByTable(p pattern) (hasOptions, otherSubcommand bool) {
	const mostWords = 256 // beyond that the words alone decide, so that the cost stays linear
	if len(c.args) > mostWords {
		return false, false
	}
	words := []shell.Word{c.program}
	for _, word := range p.words {
		words = append(words, shell.Word(word))
	}
	want := programs.Describe(words)
	if !want.Known {
		return false, false
	}
	got := programs.Describe(slices.Concat(words[:1], c.args))
	if len(want.Path) == 1 && len(got.Path) > 1 { // "git --force": the subcommand says what the option means
		for _, name := range slices.Backward(got.Path[1:]) {
			words = slices.Insert(words, 1, shell.Word(name))
		}
		want = programs.Describe(words)
	}
	hasOptions = len(want.Options) > 0 && !slices.ContainsFunc(want.Options, func(o programs.Option) bool {
		return !slices.ContainsFunc(got.Options, func(have programs.Option) bool {
			return have.Name == o.Name && (o.Value == "" || shell.Glob(string(o.Value), string(have.Value)))
		})
	})
	otherSubcommand = c.program == "git" && got.Exact && len(got.Path) > 1 && len(want.Path) > 1 && got.Path[1] != want.Path[1] &&
		!got.Effects.Has(config.EffectRun) && got.Effects&want.Effects == 0
	return hasOptions, otherSubcommand
}
