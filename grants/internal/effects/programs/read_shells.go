package programs

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/shell"
)

// readTest notes -v, which evaluates a subscript: test -v 'a[$(x)]'.
func readTest(p *parser) {
	p.touch(List, p.args...)
	if slices.ContainsFunc(p.args, func(w Word) bool { return w.Is("-v", "-R") || w.Splits() || strings.Contains(string(w), "$(") }) {
		p.unknown()
	}
}

// readPrintf notes a format that may assign to a variable.
func readPrintf(p *parser) {
	if len(p.Operands) > 0 && (strings.Contains(string(p.Operands[0]), "%n") || p.Operands[0].Expands() && len(p.Operands) > 1) {
		p.unknown()
	}
}

func readPrintenv(p *parser) {
	if len(p.Operands) == 0 || slices.ContainsFunc(p.Operands, func(w Word) bool { return !w.Known() || SecretVariable(string(w)) }) {
		p.Effects |= secret
	}
}

// readEnv notes that without a command it prints the environment.
func readEnv(p *parser) {
	if !slices.ContainsFunc(p.Operands, func(w Word) bool { return !strings.Contains(string(w), "=") }) {
		p.Effects |= secret
	}
}

// Fed stands in a command for the words that xargs reads from its input.
const Fed = "\uE000"

func readXargs(p *parser) {
	switch placeholders := p.values("-I"); {
	case len(p.Commands) == 0:
		p.Effects |= read
	case len(placeholders) > 0 && placeholders[0] != "":
		p.Commands = Feed(p.Commands[0], placeholders[0], []Word{Fed})
	default:
		p.Commands[0] = slices.Concat(p.Commands[0], []Word{Fed})
	}
}

func readShell(p *parser) {
	switch {
	case p.has("-c") && len(p.Operands) > 0:
		p.Scripts = append(p.Scripts, p.Operands[0])
	case len(p.Operands) == 0 || p.has("-s"):
		p.ScriptOnInput = true
	case p.has("-n"):
		p.Effects |= read
		p.use(Read, p.Operands[0])
	default:
		p.runsFile(p.Operands)
	}
}

// readJoined is for a program that hands all its operands to a shell.
func readJoined(p *parser) { p.Scripts = append(p.Scripts, shell.Join(p.Operands)) }

// runsFile describes a script and its arguments. The same command is the same script with the same names among its
// arguments, any of which may be a subcommand. An argument that is code makes it that text alone.
func (p *parser) runsFile(words []Word) {
	p.Effects |= run
	p.use(List, words...)
	p.Name = ""
	takesCode := slices.ContainsFunc(words[1:], func(w Word) bool { return w.Is("-c", "-e", "--command", "--eval") })
	if words[0].Known() && words[0] != "-" && !words[0].HasPrefix("/dev/") && !takesCode {
		names := slices.DeleteFunc(slices.Clone(words[1:]), isNoSubcommand)
		p.Name = shell.Quote(slices.Concat(p.typedPath(), words[:1], names))
	}
}

func (p *parser) typedPath() []Word {
	path := []Word{p.typed}
	for _, name := range p.Path[1:] {
		path = append(path, Word(name))
	}
	return path
}

// readSource knows the script that activates a project's Python environment.
func readSource(p *parser) {
	if len(p.Operands) == 0 {
		return
	}
	if len(p.Operands) == 1 && isInHome(p.Operands[0], ".cargo/env", ".nvm/nvm.sh") { // they only find the tools
		p.Effects |= read
		return
	}
	if dir, activates := strings.CutSuffix(string(p.Operands[0]), "activate"); activates && len(p.Operands) == 1 && isProjectTool(dir, "") {
		p.Effects |= build
		p.use(Load, Word(dir))
		p.Name += " " + string(p.Operands[0])
		return
	}
	p.runsFile(p.Operands)
}

// readSet notes that by itself it prints every variable, and the options that change how later commands are read.
func readSet(p *parser) {
	if len(p.all) == 0 {
		p.Effects |= secret
	}
	if slices.ContainsFunc(p.values("-o"), func(w Word) bool { return !w.Is("pipefail", "errexit", "nounset", "xtrace") }) ||
		slices.ContainsFunc(p.Operands, func(w Word) bool { return !w.Is("+e", "+u", "+x", "+o", "pipefail") }) {
		p.unknown()
	}
}

// readKill knows the jobs of the shell itself, as in kill %1 or kill $!. A second word with a hyphen may be a group of other processes.
func readKill(p *parser) {
	if len(p.Operands) == 0 || len(p.all) > len(p.Operands)+1 || slices.ContainsFunc(p.Operands, func(w Word) bool { return w != OwnJob && !w.HasPrefix("%") }) {
		p.unknown()
	}
}

// OwnJob is the number of a process that the script has started.
const OwnJob Word = "00" + shell.AnyRun

// readDate notes that any operand but a format sets the clock.
func readDate(p *parser) {
	if len(p.Operands) > 0 && !p.Operands[0].HasPrefix("+") {
		p.unknown()
	} else if !strings.ContainsAny(string(shell.Join(p.Operands)), "/. ") {
		p.Prints = Names
	}
}

// readVersion is for a program whose only known use is to tell its version, or to explain itself.
func readVersion(p *parser) {
	asksRustc := p.Path[0] == "rustc" && len(p.all) == 2 && (p.has("--explain", "--print") && !strings.Contains(string(shell.Join(p.all)), "=") && p.all[1].Known() || p.has("--version") && p.has("--verbose", "-v"))
	if asksRustc || len(p.all) == 1 && p.all[0] == "-version" {
		p.Effects = read
	}
}
