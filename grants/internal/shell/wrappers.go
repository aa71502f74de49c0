package shell

import (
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
		v.skim(string(join(c.args)+"\n"+in.text), Maybe)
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
		if len(c.args) > 0 && !c.args[0].is("-v", "-V") {
			v.wrapped(c.args, wrapping{}, in)
		}
	case "eval":
		v.evaluate(Word(strings.TrimPrefix(string(join(c.args)), "-- ")))
	case "xargs", "parallel":
		v.wrapped(withFedArguments(c.args), wrapping{evaluates: name == "parallel"}, input{})
	case "find", "fd", "fdfind":
		v.find(c.args)
	case "docker", "podman", "nerdctl", "docker-compose", "kubectl", "oc", "direnv", "aws-vault":
		v.wrapped(after(c.args, "exec", "run"), wrapping{operands: 1}, in)
	case "uv", "poetry", "pipenv", "pipx", "conda", "bundle", "mise":
		v.wrapped(after(c.args, "exec", "run"), wrapping{}, in)
	case "npm", "pnpm", "yarn":
		v.wrapped(after(c.args, "exec", "dlx"), wrapping{}, in)
	case "git":
		v.git(c.args)
	default:
		v.builtin(c, in)
		// Many wrappers that are not listed here take their command after --.
		if rest := after(c.args, "--"); len(rest) > 1 && rest[0].Known() {
			v.Commands = append(v.Commands, Command{program: programName(rest[0]), args: rest[1:], certainty: Maybe})
		}
	}
}

// builtin handles the ways in which a shell runs something under another name, or from text.
func (v *surveyor) builtin(c Command, in input) {
	if subcommand, dashed := strings.CutPrefix(string(c.program), "git-"); dashed {
		v.run(slices.Concat([]Word{"git", Word(subcommand)}, c.args), in)
	}
	switch {
	case c.program.is("source", ".") && len(c.args) > 0 && !isScriptFile(c.args[0]):
		v.readsScript(in)
	case c.program.is("alias") && strings.Contains(string(join(c.args)), "="), c.program.is("hash") && slices.Contains(c.args, "-p"):
		v.runsAnything()
		v.skim(strings.ReplaceAll(string(join(c.args)), "=", " "), Yes)
	case c.program.is("test", "[", "printf", "read", "unset", "declare", "local", "typeset") && strings.Contains(string(join(c.args)), "[$("):
		v.skim(string(join(c.args)), Maybe)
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
func (v *surveyor) wrapped(args []Word, w wrapping, in input) {
	fewest, most := 0, 0 // operands that may have been passed
	previous := Word("")
	for i := 0; i < len(args) && fewest <= w.operands && v.spend(1); i++ {
		arg := args[i]
		mayBeValue := previous.isOption() && previous != "--" && !strings.Contains(string(previous), "=")
		switch {
		case arg.hasPrefix("-"):
			v.attachedScript(arg)
		case isAssignment(arg):
			v.skim(string(arg[strings.IndexByte(string(arg), '=')+1:]), Maybe)
			if isScript(arg) && (mayBeValue || w.evaluates) {
				v.evaluate(join(args[i:]))
			}
		default:
			if isScript(arg) || previous.is("-c", "--command") || w.evaluates && most >= w.operands {
				v.evaluate(join(args[i:]))
			}
			if most >= w.operands {
				v.run(args[i:], in)
			}
			if most++; !mayBeValue {
				fewest++
			}
		}
		previous = arg
	}
	// With no command, ssh, su and sudo -s start a shell.
	if fewest <= w.operands && in.redirected {
		v.evaluate(in.text)
	} else if fewest <= w.operands && len(args) > 0 && strings.Contains(v.script.source, "|") {
		v.skim(v.script.source, Maybe)
	}
}

// attachedScript surveys the script in --command='rm x' or -S'rm x'.
func (v *surveyor) attachedScript(option Word) {
	if !isScript(option) {
		return
	}
	if _, value, ok := strings.Cut(string(option), "="); ok && option.hasPrefix("--") {
		v.evaluate(Word(value))
	} else {
		v.evaluate(option[2:])
	}
}

func (v *surveyor) shell(args []Word, in input) {
	fromArgument, fromInput := false, false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg.is("--version", "--help"):
			return
		case arg.is("--rcfile", "--init-file"):
			i++
		case arg.hasPrefix("--"):
			fromArgument = fromArgument || arg == "--command"
			v.attachedScript(arg)
		case arg.Known() && (arg.hasPrefix("-") || arg.hasPrefix("+")):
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
	v.skim(v.script.source, Yes)
}

// isScriptFile tells a file, whose text rules never see, from input or an option in disguise.
func isScriptFile(w Word) bool {
	return !w.hasPrefix("/dev/") && !w.hasPrefix("/proc/") && !w.hasPrefix("-") && !w.Could("-c")
}

// withFedArguments adds what xargs reads from its input: at the end, and wherever its placeholder stands.
func withFedArguments(args []Word) []Word {
	placeholder := "{}"
	fed := make([]Word, 0, len(args)+1)
	for i, arg := range args {
		switch {
		case i > 0 && args[i-1].is("-I", "-J") && arg != "":
			placeholder = string(arg)
		case arg.hasPrefix("-I") && len(arg) > 2:
			placeholder, arg = string(arg[2:]), "--replace="
		default:
			arg = Word(strings.ReplaceAll(string(arg), placeholder, unknown))
		}
		fed = append(fed, arg)
	}
	// With nothing but options, xargs runs echo.
	if !slices.ContainsFunc(fed, func(w Word) bool { return !w.isOption() }) {
		return nil
	}
	return append(fed, unknowns)
}

func (v *surveyor) find(args []Word) {
	for {
		if args = after(args, "-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch"); len(args) == 0 {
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

func (v *surveyor) git(args []Word) {
	for i, arg := range args {
		if i > 0 && args[i-1] == "-c" || arg.hasPrefix("--config-env") {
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
		if i > 0 && rebase[i-1].is("-x", "--exec", "--extcmd") {
			v.evaluate(arg)
		} else if arg.isOption() {
			v.attachedScript(arg)
		}
	}
}

// after returns the words that follow the first of the markers, if any.
func after(words []Word, markers ...string) []Word {
	if i := slices.IndexFunc(words, func(w Word) bool { return w.is(markers...) }); i >= 0 {
		return words[i+1:]
	}
	return nil
}

func join(words []Word) Word {
	var text strings.Builder
	for i, word := range words {
		if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(string(word))
	}
	return Word(text.String())
}

func isScript(w Word) bool { return len(w) > 2 && strings.ContainsAny(string(w), " \t\n;&|") }

func isAssignment(w Word) bool {
	name, _, ok := strings.Cut(string(w), "=")
	return ok && name != "" && Word(name).Known() && !strings.ContainsAny(name, " \t\n;&|/")
}
