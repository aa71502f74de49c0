package survey

import (
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"

	"slices"
	"strings"
)

// unwrap surveys what a command would run. A program that the table lacks may be
// a wrapper, so any of its words possibly begins a command.
func (v *surveyor) unwrap(c Command, in input) {
	if v.builtin(c, in) {
		return
	}
	words := slices.Concat([]shell.Word{c.program}, c.args)
	wrappings := programs.Wrappings(words)
	for _, w := range wrappings {
		switch w.Manner {
		case programs.AsShell:
			v.shell(w.Args, in)
		case programs.AsCode:
			v.skim(string(shell.Join(w.Args)+"\n"+in.text), Maybe)
		case programs.AsExec:
			v.find(w.Args)
		case programs.AsFed, programs.AsFedText:
			w.Args = withFedArguments(w.Args)
			v.wrapped(w, input{})
		default:
			v.wrapped(w, in)
		}
	}
	call := programs.Describe(words)
	for _, script := range call.Scripts {
		v.evaluate(script)
	}
	if slices.ContainsFunc(wrappings, func(w programs.Wrapping) bool { return w.Manner != programs.AsCode }) {
		return // those have led to its commands already
	}
	if call.Known && call.Effects.Has(config.EffectRun) && in.text != "" {
		v.skim(string(in.text), Maybe) // a task, as in npm run shell, may run what it is fed
	}
	for _, words := range call.Commands {
		v.wrapped(programs.Wrapping{Args: words}, input{})
	}
	if rest := after(c.args, "--"); !call.Known {
		v.guess(c.args, len(c.args))
	} else if len(rest) > 1 {
		v.guess(rest, 1)
	}
}

// guess notes that a command possibly begins at each of the first so many words.
func (v *surveyor) guess(words []shell.Word, starts int) {
	for i, word := range words[:starts] {
		if word.Known() && !word.IsOption() && v.spend(1) {
			v.Commands = append(v.Commands, Command{program: shell.ProgramName(word), args: words[i+1:], certainty: Maybe})
		}
	}
}

// builtin handles the ways in which a shell runs something under another name, or from text.
// It reports whether there is no more to say of the command.
func (v *surveyor) builtin(c Command, in input) (whole bool) {
	if subcommand, dashed := strings.CutPrefix(string(c.program), "git-"); dashed {
		v.run(slices.Concat([]shell.Word{"git", shell.Word(subcommand)}, c.args), in)
	}
	switch {
	case c.program == "eval":
		v.evaluate(shell.Word(strings.TrimPrefix(string(shell.Join(c.args)), "-- ")))
		return true
	case c.program == "command" && len(c.args) > 0 && c.args[0].Is("-v", "-V"):
		return true
	case c.program == "git":
		v.gitSettings(c.args)
	case c.program.Is("source", ".") && len(c.args) > 0 && !isScriptFile(c.args[0]):
		v.readsScript(in)
	case c.program.Is("alias") && strings.Contains(string(shell.Join(c.args)), "="), c.program.Is("hash") && slices.Contains(c.args, "-p"):
		v.runsAnything()
		v.skim(strings.ReplaceAll(string(shell.Join(c.args)), "=", " "), Yes)
	case c.program.Is("test", "[", "printf", "read", "unset", "declare", "local", "typeset") && strings.Contains(string(shell.Join(c.args)), "[$("):
		v.skim(string(shell.Join(c.args)), Maybe)
	}
	return false
}

// wrapped surveys every word at which the command could start. Which options take
// a value is not known, so a word after an option is tried both ways.
func (v *surveyor) wrapped(w programs.Wrapping, in input) {
	args, evaluates := w.Args, w.Manner == programs.AsScript || w.Manner == programs.AsFedText
	fewest, most := 0, 0 // operands that may have been passed
	previous := shell.Word("")
	for i := 0; i < len(args) && fewest <= w.Operands && v.spend(1); i++ {
		arg := args[i]
		mayBeValue := previous.IsOption() && previous != "--" && !strings.Contains(string(previous), "=")
		switch {
		case arg.HasPrefix("-"):
			v.attachedScript(arg)
		case isAssignment(arg):
			v.skim(string(arg[strings.IndexByte(string(arg), '=')+1:]), Maybe)
			if isScript(arg) && (mayBeValue || evaluates) {
				v.evaluate(shell.Join(args[i:]))
			}
		default:
			if isScript(arg) || previous.Is("-c", "--command") || evaluates && most >= w.Operands {
				v.evaluate(shell.Join(args[i:]))
			}
			if most >= w.Operands {
				v.run(args[i:], in)
			}
			most++
			if !mayBeValue {
				fewest++
			}
		}
		previous = arg
	}
	// With no command, ssh, su and sudo -s start a shell.
	if fewest <= w.Operands && in.redirected {
		v.evaluate(in.text)
	} else if fewest <= w.Operands && len(args) > 0 && strings.Contains(v.text, "|") {
		v.skim(v.text, Maybe)
	}
}

// attachedScript surveys the script in --command='rm x' or -S'rm x'.
func (v *surveyor) attachedScript(option shell.Word) {
	if !isScript(option) {
		return
	}
	if _, value, ok := strings.Cut(string(option), "="); ok && option.HasPrefix("--") {
		v.evaluate(shell.Word(value))
	} else {
		v.evaluate(option[2:])
	}
}

func (v *surveyor) shell(args []shell.Word, in input) {
	fromArgument, fromInput := false, false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg.Is("--version", "--help"):
			return
		case arg.Is("--rcfile", "--init-file"):
			i++
		case arg.HasPrefix("--"):
			fromArgument = fromArgument || arg == "--command"
			v.attachedScript(arg)
		case arg.Known() && (arg.HasPrefix("-") || arg.HasPrefix("+")):
			fromArgument = fromArgument || strings.Contains(string(arg), "c")
			fromInput = fromInput || strings.Contains(string(arg), "s")
			i += strings.Count(strings.ToLower(string(arg)), "o")
		case fromArgument:
			v.evaluate(arg)
			return
		case fromInput || !isScriptFile(arg):
			v.readsScript(in)
			return
		default:
			return
		}
	}
	v.readsScript(in)
}

// readsScript surveys a shell that runs its input. If that is a pipe, the script's own text is the only evidence.
func (v *surveyor) readsScript(in input) {
	if in.redirected {
		v.evaluate(in.text)
		return
	}
	v.runsAnything()
	v.skim(v.text, Yes)
}

// isScriptFile tells a file, whose text rules never see, from input or an option in disguise.
func isScriptFile(w shell.Word) bool {
	return !w.HasPrefix("/dev/") && !w.HasPrefix("/proc/") && !w.HasPrefix("-") && !w.Could("-c")
}

// withFedArguments adds what xargs reads from its input: at the end, and wherever its placeholder stands.
func withFedArguments(args []shell.Word) []shell.Word {
	placeholder := "{}"
	fed := make([]shell.Word, 0, len(args)+1)
	for i, arg := range args {
		switch {
		case i > 0 && args[i-1].Is("-I", "-J") && arg != "":
			placeholder = string(arg)
		case arg.HasPrefix("-I") && len(arg) > 2:
			placeholder, arg = string(arg[2:]), "--replace="
		default:
			arg = shell.Word(strings.ReplaceAll(string(arg), placeholder, shell.Unknown))
		}
		fed = append(fed, arg)
	}
	// With nothing but options, xargs runs echo.
	if !slices.ContainsFunc(fed, func(w shell.Word) bool { return !w.IsOption() }) {
		return nil
	}
	return append(fed, shell.Unknowns)
}

func (v *surveyor) find(args []shell.Word) {
	for {
		args = after(args, "-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch")
		if len(args) == 0 {
			return
		}
		end := len(args)
		for i, arg := range args {
			if arg == ";" || arg == "+" && i > 0 && args[i-1] == "{}" {
				end = i
				break
			}
		}
		if args[0] == "{}" {
			v.runsAnything()
		}
		v.run(args[:end], input{})
		args = args[end:]
	}
}

// gitSettings notes the settings with which Git runs other programs.
func (v *surveyor) gitSettings(args []shell.Word) {
	for i, arg := range args {
		if i > 0 && args[i-1] == "-c" || arg.HasPrefix("--config-env") {
			if strings.Contains(strings.ToLower(string(arg)), "alias.") {
				v.runsAnything()
			}
			v.skim(strings.ReplaceAll(string(arg), "=", " "), Maybe)
		}
	}
}

// after returns the words that follow the first of the markers, if any.
func after(words []shell.Word, markers ...string) []shell.Word {
	if i := slices.IndexFunc(words, func(w shell.Word) bool { return w.Is(markers...) }); i >= 0 {
		return words[i+1:]
	}
	return nil
}

func isScript(w shell.Word) bool { return len(w) > 2 && strings.ContainsAny(string(w), " \t\n;&|") }

func isAssignment(w shell.Word) bool {
	name, _, ok := strings.Cut(string(w), "=")
	return ok && name != "" && shell.Word(name).Known() && !strings.ContainsAny(name, " \t\n;&|/")
}
