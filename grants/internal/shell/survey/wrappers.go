package survey

import (
	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"

	"slices"
	"strings"
)

// unwrap surveys what a program would run, if it is one that runs others.
func (v *surveyor) unwrap(c Command, in input) {
	switch name := strings.TrimRight(string(c.program), "0123456789."); name {
	case "sh", "bash", "dash", "zsh", "ksh", "mksh", "ash", "rbash", "fish", "csh", "tcsh":
		v.shell(c.args, in)
	case "python", "node", "deno", "bun", "perl", "ruby", "php", "lua", "awk", "gawk", "osascript", "expect",
		"pwsh", "powershell", "cmd", "sqlite", "tmux", "screen", "at", "batch", "crontab", "let":
		v.skim(string(shell.Join(c.args)+"\n"+in.text), Maybe)
	case "sudo", "doas", "pkexec", "run", "env", "exec", "builtin", "nohup", "nice", "ionice", "time", "stdbuf", "setsid", "setpriv",
		"unshare", "nsenter", "busybox", "toybox", "strace", "ltrace", "valgrind", "caffeinate", "unbuffer", "fakeroot", "chronic",
		"noglob", "nocorrect", "systemd-run", "xvfb-run", "firejail", "prlimit", "numactl", "torsocks", "proxychains", "sshpass",
		"npx", "bunx", "uvx", "wsl", "trap", "script", "nix-shell":
		v.wrapped(c.args, wrapping{}, in)
	case "timeout", "gtimeout", "chroot", "flock", "taskset", "chrt", "gosu", "su-exec", "su", "runuser", "sg", "faketime", "repeat":
		v.wrapped(c.args, wrapping{operands: 1}, in)
	case "watch":
		v.wrapped(c.args, wrapping{evaluates: true}, in)
	case "ssh":
		v.wrapped(c.args, wrapping{operands: 1, evaluates: true}, in)
	case "command":
		if len(c.args) > 0 && !c.args[0].Is("-v", "-V") {
			v.wrapped(c.args, wrapping{}, in)
		}
	case "eval":
		v.evaluate(shell.Word(strings.TrimPrefix(string(shell.Join(c.args)), "-- ")))
	case "xargs", "parallel":
		v.wrapped(withFedArguments(c.args), wrapping{evaluates: name == "parallel"}, input{})
	case "find", "fd", "fdfind":
		v.find(c.args)
	case "docker", "podman", "nerdctl", "docker-compose", "kubectl", "oc", "direnv", "aws-vault":
		v.wrapped(after(c.args, "exec", "run"), wrapping{operands: 1}, in)
	case "uv", "poetry", "pipenv", "pipx", "pdm", "hatch", "rye", "pixi", "conda", "bundle", "mise":
		v.wrapped(after(c.args, "exec", "run"), wrapping{}, in)
	case "npm", "pnpm", "yarn":
		v.wrapped(after(c.args, "exec", "dlx"), wrapping{}, in)
	case "git":
		v.git(c.args)
	default:
		v.builtin(c, in)
		v.unlisted(c)
	}
}

// unlisted asks the table of programs what a command runs. A program that is not there may be
// a wrapper, so any of its words possibly begins a command.
func (v *surveyor) unlisted(c Command) {
	mayBeScript := func(word shell.Word) bool { return strings.ContainsAny(string(word), " \t\n;|&<>()$`'\"\\") }
	if v.namesOnly && !slices.ContainsFunc(c.args, mayBeScript) {
		return
	}
	call := programs.Describe(slices.Concat([]shell.Word{c.program}, c.args))
	for _, words := range call.Commands {
		v.wrapped(words, wrapping{}, input{})
	}
	for _, script := range call.Scripts {
		v.evaluate(script)
	}
	rest := after(c.args, "--")
	if !call.Known {
		v.guess(c.args)
	} else if len(rest) > 1 {
		v.guess(rest[:1:1], rest[1:]...)
	}
}

// guess notes that a command possibly begins at each of the words, and goes on with more.
func (v *surveyor) guess(words []shell.Word, more ...shell.Word) {
	all := slices.Concat(words, more)
	for i, word := range words {
		if word.Known() && !word.IsOption() && v.spend(1) {
			v.Commands = append(v.Commands, Command{program: shell.ProgramName(word), args: all[i+1:], certainty: Maybe})
		}
	}
}

// builtin handles the ways in which a shell runs something under another name, or from text.
func (v *surveyor) builtin(c Command, in input) {
	if subcommand, dashed := strings.CutPrefix(string(c.program), "git-"); dashed {
		v.run(slices.Concat([]shell.Word{"git", shell.Word(subcommand)}, c.args), in)
	}
	switch {
	case c.program.Is("source", ".") && len(c.args) > 0 && !isScriptFile(c.args[0]):
		v.readsScript(in)
	case c.program.Is("alias") && strings.Contains(string(shell.Join(c.args)), "="), c.program.Is("hash") && slices.Contains(c.args, "-p"):
		v.runsAnything()
		v.skim(strings.ReplaceAll(string(shell.Join(c.args)), "=", " "), Yes)
	case c.program.Is("test", "[", "printf", "read", "unset", "declare", "local", "typeset") && strings.Contains(string(shell.Join(c.args)), "[$("):
		v.skim(string(shell.Join(c.args)), Maybe)
	}
}

// wrapping is how a program takes the command that it runs.
type wrapping struct {
	// operands stand between its options and the command, as timeout's duration does.
	operands int
	// evaluates is set if it joins the words and hands them to a shell.
	evaluates bool
}

// wrapped surveys every word at which the command could start. Which options take
// a value is not known, so a word after an option is tried both ways.
func (v *surveyor) wrapped(args []shell.Word, w wrapping, in input) {
	fewest, most := 0, 0 // operands that may have been passed
	previous := shell.Word("")
	for i := 0; i < len(args) && fewest <= w.operands && v.spend(1); i++ {
		arg := args[i]
		mayBeValue := previous.IsOption() && previous != "--" && !strings.Contains(string(previous), "=")
		switch {
		case arg.HasPrefix("-"):
			v.attachedScript(arg)
		case isAssignment(arg):
			v.skim(string(arg[strings.IndexByte(string(arg), '=')+1:]), Maybe)
			if isScript(arg) && (mayBeValue || w.evaluates) {
				v.evaluate(shell.Join(args[i:]))
			}
		default:
			if isScript(arg) || previous.Is("-c", "--command") || w.evaluates && most >= w.operands {
				v.evaluate(shell.Join(args[i:]))
			}
			if most >= w.operands {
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
	if fewest <= w.operands && in.redirected {
		v.evaluate(in.text)
	} else if fewest <= w.operands && len(args) > 0 && strings.Contains(v.text, "|") {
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

func (v *surveyor) git(args []shell.Word) {
	for i, arg := range args {
		if i > 0 && args[i-1] == "-c" || arg.HasPrefix("--config-env") {
			if strings.Contains(strings.ToLower(string(arg)), "alias.") {
				v.runsAnything()
			}
			v.skim(strings.ReplaceAll(string(arg), "=", " "), Maybe)
		}
	}
	v.wrapped(after(after(args, "submodule"), "foreach"), wrapping{evaluates: true}, input{})
	v.wrapped(after(after(args, "bisect"), "run"), wrapping{}, input{})
	rebase := after(args, "rebase", "difftool")
	for i, arg := range rebase {
		if i > 0 && rebase[i-1].Is("-x", "--exec", "--extcmd") {
			v.evaluate(arg)
		} else if arg.IsOption() {
			v.attachedScript(arg)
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
