package effects

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"
)

// deed collects what one part does.
type deed struct {
	effects  config.EffectSet
	commands [][]shell.Word
	files    []shell.Word
	// folders are those beyond the project in which it works.
	folders []shell.Word
	// name is the subcommand or task that a grant may stand for, unless exact is set.
	name  string
	exact bool
	// form has the words that say what it does and to what, and environment the variables that it gets.
	form, environment []shell.Word
	// branch says which is checked out, if the command's words leave it to that what is pushed.
	branch []shell.Word
	// handsOver is set if it gives a script to a shell.
	handsOver bool
	// variables are those that it gives values.
	variables []string
}

func (d *deed) worksIn(folders ...shell.Word) {
	for _, folder := range folders {
		if !slices.Contains(d.folders, folder) && len(d.folders) <= maxDirs {
			d.folders = append(d.folders, folder)
		}
	}
}

func (r *reader) useFile(d *deed, file programs.File, dirs []shell.Word) {
	for _, dir := range dirs {
		names := strings.Count(string(dir), "/") + strings.Count(string(file.Path), "/")
		if !file.Path.Known() {
			const wildcardCost = 40 // in plain names
			names += wildcardCost
		}
		if !r.spend((1 + names) * (1 + len(r.links)/16)) {
			return
		}
		t := r.touch(file, dir)
		d.effects, d.files = d.effects|t.effects, append(d.files, t.files...)
		d.worksIn(t.folders...)
		if len(t.files) == 0 {
			continue
		}
		if name := r.onDisk(t.files[0]); name != "" {
			r.Places.Named = append(r.Places.Named, name)
		}
		if file.Use <= programs.Load {
			r.reads = append(r.reads, r.resolved(t.files[0]))
		}
	}
}

func (r *reader) resolved(path shell.Word) shell.Word { return join(r.follow(path)[0]) }

// emptiesInput reports a file that is truncated before the reads that need it. What is kept in Git under its name counts as such a read.
func (r *reader) emptiesInput(file shell.Word, dirs, reads []shell.Word) bool {
	return r.spend(len(reads)/64) && slices.ContainsFunc(dirs, func(dir shell.Word) bool {
		path := r.resolved(r.absolute(file, dir))
		return slices.Contains(reads, path) && r.areaOf(split(path)) != inScratch
	})
}

// emptiesWork reports a truncation of the project's files by a wildcard, as in: for f in src/*; do : > $f; done. A pattern that a script has added to names new files.
func (r *reader) emptiesWork(file shell.Word, dirs []shell.Word) bool {
	name := path.Base(file.String())
	return !file.Expands() && !file.Known() && (name == "*" || name == "*"+path.Ext(name)) && slices.ContainsFunc(dirs, func(dir shell.Word) bool {
		return r.touch(programs.File{Path: file, Use: programs.Remove}, dir).effects == irreversible
	})
}

func (r *reader) call(c *syntax.CallExpr, s state) ending {
	words := r.words(c.Args, s)
	var d deed
	var settings []shell.Word
	inner := s
	for _, a := range c.Assigns {
		var harmless bool
		inner, harmless = r.assign(a, len(words) > 0, inner)
		if !harmless && a.Name != nil {
			settings = append(settings, shell.Word(a.Name.Value)+"="+inner.variables[a.Name.Value])
		}
	}
	if len(words) == 0 {
		r.Plain.spoilt = true
		if len(settings) > 0 {
			d.effects = run
		}
		r.record(c, Part{Effects: d.effects, Reach: exactly(settings, "")})
		return always(inner)
	}
	before := r.Plain
	end, isOwn := r.ownCommand(&d, words, c, s)
	if !isOwn {
		r.run(&d, words, c, inner)
		end = r.assignRead(&d, words, s)
	}
	if slices.ContainsFunc(settings, func(setting shell.Word) bool { return d.effects&build == 0 || !programs.IsSwitch(setting) }) {
		d.effects |= run
	}
	r.Plain.addCommand(before, c, words, d)
	if d.handsOver && d.effects == 0 {
		return end // the script's own parts say it all
	}
	if len(settings) > 0 {
		d.name, d.exact = shell.Quote(settings)+" "+d.name, d.exact || !shell.Join(settings).Known()
	}
	typed := len(c.Assigns) == 0 && shell.Join(words).Known()
	r.record(c, Part{Effects: d.effects, Commands: d.commands, Typed: typed, Elsewhere: slices.ContainsFunc(s.dirs, r.isElsewhere), Files: d.files, Reach: r.commandReach(d, slices.Concat(inner.environment, words))})
	return end
}

func (r *reader) isElsewhere(dir shell.Word) bool {
	return dir != r.cwd && r.areaOf(split(dir)) != inProject
}

// assignRead gives values to the variables of read and unset. A read that fails has found no line.
func (r *reader) assignRead(d *deed, words []shell.Word, s state) ending {
	end := always(s)
	for _, name := range d.variables {
		value, known := r.input.word()
		if !known || r.input.text || len(d.variables) > 1 || words[0] != "read" {
			value = lost
		}
		if !syntax.ValidName(name) || programs.SteeringVariable(name) {
			d.effects |= run
		}
		end = ending{end.ok.with(name, value), end.failed.with(name, lost)}
	}
	return end
}

// ownCommand handles the commands that change the shell itself.
func (r *reader) ownCommand(d *deed, words []shell.Word, node syntax.Node, s state) (ending, bool) {
	for len(words) > 1 && (words[0].Is("builtin", "command") || words[0] == "--" || words[0] == "-p") {
		words = words[1:]
	}
	d.name = string(words[0])
	switch words[0] {
	case "cd", "pushd", "popd", "chdir":
		d.commands = [][]shell.Word{words}
		args := slices.DeleteFunc(slices.Clone(words[1:]), func(w shell.Word) bool { return w.Is("--", "-P", "-L") })
		target := lost
		if words[0] == "cd" && len(args) == 0 {
			target = "~"
		} else if words[0] != "popd" && len(args) == 1 && !args[0].HasPrefix("-") && !args[0].HasPrefix("+") {
			target = args[0]
		}
		r.useFile(d, programs.File{Path: target}, s.dirs)
		moved := s.in(r.changeDir(s.dirs, target))
		if r.listsSteps {
			return always(moved), true
		}
		return ending{moved, s}, true
	case "eval":
		d.commands, d.effects, d.exact = [][]shell.Word{words}, d.effects|run, true
		return always(s.or(r.evaluate(d, shell.Join(words[1:]), node, s))), true
	}
	return ending{}, false
}

func (r *reader) changeDir(from []shell.Word, target shell.Word) (to []shell.Word) {
	for _, dir := range from {
		full := r.absolute(target, dir)
		r.spend(strings.Count(string(full), "/") * (1 + len(r.links)/16))
		paths := r.follow(full)
		if len(r.links) > 0 && strings.Contains(string(target), "..") { // cd takes .. by the name, and the system by the link
			paths = append(paths, []shell.Word{lost})
		}
		for _, path := range paths {
			next := join(path)
			if next.Expands() {
				next = lost
			}
			if !slices.Contains(to, next) {
				to = append(to, next)
			}
			r.LostDir = r.LostDir || next == lost || len(r.Dirs) > 4*maxDirs
			if !r.LostDir && !slices.Contains(r.Dirs, next) {
				r.Dirs = append(r.Dirs, next)
			}
		}
	}
	if len(to) > maxDirs || len(from) == maxDirs {
		r.LostDir = true
	}
	return to
}

// evaluate reads a word that a shell will take for a script.
func (r *reader) evaluate(d *deed, script shell.Word, node syntax.Node, s state) state {
	if !script.Known() {
		d.effects, d.exact = d.effects|run, true
	}
	r.depth += 4
	defer func() { r.depth -= 4 }()
	if !r.spend(len(script) / 16) {
		return s
	}
	return r.nested(asSource.Replace(string(script)), node, s)
}

var asSource = strings.NewReplacer(shell.Unknown, "${_}", shell.Unknowns, "${_}", shell.AnyRun, "*", shell.AnyOne, "?")

// run adds what a program does, and what the commands that it runs do.
func (r *reader) run(d *deed, words []shell.Word, node syntax.Node, s state) {
	r.depth += 4
	defer func() { r.depth -= 4 }()
	if !r.spend(len(words)) {
		return
	}
	d.commands = append(d.commands, words)
	call := programs.Describe(words)
	dirs := s.dirs
	for _, dir := range call.Dirs {
		r.useFile(d, programs.File{Path: dir}, dirs)
		dirs = r.changeDir(dirs, dir)
	}
	if r.confined && call.Loopback && call.Effects&publish != 0 { // inside, it reaches only what the command itself has started
		call.Effects = call.Effects&^publish | run
	}
	if call.ReadsSQL && r.input.text && programs.DiscardsData(shell.Join(r.input.words)) {
		call.Effects |= irreversible
	}
	r.addOwnEffects(d, call.Effects, dirs)
	for _, file := range call.Files {
		if call.Search != nil && call.Search.Silent && file.Path.Expands() && file.Use <= programs.ReadTree {
			continue // whichever file that is, none of it is printed
		}
		r.useFile(d, file, dirs)
		if call.Empties && r.emptiesInput(file.Path, dirs, r.input.reads) {
			d.effects |= irreversible
		}
		if file.Use == programs.Read && call.Path[0] == "git" { // the path in REVISION:PATH starts at the top
			r.reads = append(r.reads, r.resolved(r.absolute(file.Path, join(r.root))))
		}
	}
	r.addPlaces(call, dirs, node)
	r.discardsData = r.discardsData || r.confined && call.SaysItDiscardsData()
	r.fetchesFar = r.fetchesFar || call.Effects&fetch != 0 && !call.Loopback
	d.name, d.exact, d.variables = call.Name, d.exact || call.Name == "", append(d.variables, call.Variables...)
	r.linking = r.linking || call.Known && call.Path[0] == "ln"
	printed := r.printedBy(call, words, dirs, s)
	inner := s.in(dirs)
	r.addToForm(d, call, inner)
	r.addStep(call, words, node, inner)
	for _, command := range call.Commands {
		for _, fed := range r.feed(command, node) {
			r.runWrapped(d, fed, node, inner)
		}
		printed = stream{}
	}
	if len(call.Commands) > 1 || d.name == "" {
		d.exact = true
	}
	scripts := call.Scripts
	if call.ScriptOnInput && (!r.input.text || r.input.unsure) || r.input.isScript && mayReadInput(words) {
		d.effects, d.exact = d.effects|run, true
	}
	if call.ScriptOnInput && r.input.text {
		scripts, r.input = r.input.words, stream{isScript: true}
	}
	for _, script := range scripts {
		d.handsOver = true
		r.subshell(func() { r.evaluate(d, script, node, state{dirs: dirs, environment: s.environment}) })
	}
	r.output = printed
}

// mayReadInput is false only for the commonest programs that leave their input alone.
func mayReadInput(words []shell.Word) bool {
	return !words[0].Is("echo", "printf", "test", "[", "set", "exit", "true", "pwd", "ls", "mkdir", "touch", "rm", "git", "node") ||
		slices.ContainsFunc(words, func(w shell.Word) bool {
			return w == "-" || w.HasPrefix("--batch") || strings.Contains(string(w), "stdin")
		})
}

// runWrapped runs a command that may begin with NAME=value words.
func (r *reader) runWrapped(d *deed, words []shell.Word, node syntax.Node, s state) {
	for len(words) > 0 && !words[0].HasPrefix("=") && strings.Contains(string(words[0]), "=") {
		name, value, _ := strings.Cut(string(words[0]), "=")
		if !r.isHarmless(name, shell.Word(value)) {
			d.effects, d.exact = d.effects|run, true
		}
		words, s = words[1:], s.exporting(name, shell.Word(value))
	}
	if len(words) == 0 {
		return
	}
	wrapper := d.name
	r.run(d, words, node, s)
	d.name = wrapper + " " + d.name
}

// feed puts what is known of the input where xargs would.
func (r *reader) feed(command []shell.Word, node syntax.Node) [][]shell.Word {
	if !strings.Contains(string(shell.Join(command)), programs.Fed) {
		return [][]shell.Word{command}
	}
	if last := len(command) - 1; command[last] == programs.Fed && r.isSilent(partKey{node, r.offset}, r.input) {
		return [][]shell.Word{command[:last]} // xargs runs it all the same
	}
	values := r.input.words
	if values == nil || r.input.text {
		values = []shell.Word{shell.Unknowns}
	}
	return programs.Feed(command, programs.Fed, values)
}

// addOwnEffects holds edit and build against the folder that the command works in.
func (r *reader) addOwnEffects(d *deed, effects config.EffectSet, dirs []shell.Word) {
	d.effects |= effects &^ (edit | build)
	for _, dir := range dirs {
		r.spend(strings.Count(string(dir), "/"))
		where := r.areaOf(split(dir))
		if where == inProject {
			d.effects |= effects
			if effects&(run|publish) != 0 && dir != join(r.root) {
				d.worksIn(dir)
			}
			continue
		}
		switch {
		case effects&build != 0:
			d.effects |= run
		case effects&edit != 0 && where == inScratch:
			d.effects |= edit
			continue
		case effects&edit != 0:
			d.effects |= outside
		}
		if effects&^(read|fetch) != 0 {
			d.worksIn(dir)
		}
	}
}

// printedBy says what is known of a command's output.
func (r *reader) printedBy(call programs.Call, words, dirs []shell.Word, s state) stream {
	program, args := words[0], words[1:]
	switch {
	case call.Effects&run != 0:
	case program == "pwd" && len(dirs) == 1:
		return stream{words: dirs}
	case program == "git" && shell.Join(args) == "rev-parse --show-toplevel" && len(dirs) == 1 && r.areaOf(split(dirs[0])) == inProject:
		return stream{words: []shell.Word{join(r.root)}}
	case program == "git" && slices.ContainsFunc(args, func(w shell.Word) bool {
		return w.HasPrefix("--show-t") || w.HasPrefix("--git-") || w.HasPrefix("--format") && !w.Is("--format=%H", "--format=%h")
	}):
	case program == "go" && shell.Join(args) == "env GOMODCACHE": // wherever it is, it holds what the default place would
		return stream{words: []shell.Word{join(r.home) + "/go/pkg/mod"}}
	case program == "dirname" || program == "basename" && slices.ContainsFunc(args, func(w shell.Word) bool { return w.Known() }):
	case program == "echo" && !strings.Contains(string(shell.Join(args)), `\`) && (len(args) == 0 || !args[0].IsOption()):
		return stream{words: []shell.Word{shell.Join(args)}, text: true}
	case program == "cat" && len(args) == 0:
		return r.input
	case program == "cat" && len(args) == 1 && !args[0].HasPrefix("-") && len(dirs) == 1:
		return stream{file: shell.Word(r.native(r.absolute(args[0], dirs[0])))}
	case call.Prints == programs.Names:
		return stream{words: []shell.Word{someNumber}, mayBeEmpty: true}
	case call.Prints == programs.Paths && slices.Equal(dirs, s.dirs):
		return stream{words: call.Found, mayBeEmpty: program != "mktemp" || !isSureTemplate(call.Found[0])}
	// These leave each line whole.
	case program.Is("sort", "uniq", "head", "tail") && !slices.ContainsFunc(args, func(w shell.Word) bool { return strings.Contains(string(w), "c") }) && len(call.Files) == 0 && !r.input.text,
		program == "grep" && !slices.ContainsFunc(args, func(w shell.Word) bool { return w.IsOption() && strings.Trim(string(w), "-viEF") != "" }) && len(call.Operands) == 1 && !r.input.text:
		return stream{words: r.input.words, mayBeEmpty: true}
	}
	return stream{}
}

// isSureTemplate reports a name that mktemp will not refuse.
func isSureTemplate(name shell.Word) bool {
	return name == programs.TempName || name.Known() && path.Dir(string(name)) == "/tmp" && strings.HasSuffix(string(name), "XXX")
}
