package facts

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants"
)

// runner is a program that runs a project's tasks by name.
type runner struct {
	// programs and files are lists of names. The file that holds the tasks is looked for upwards, except by make.
	programs, files string
	// names returns the tasks that a step asks for, and the arguments that it passes on. "" is the default task.
	names func(grants.Step) (tasks, arguments []grants.Word)
	// read returns the task's own text, which may be in several parts, or nothing if the file does not have it.
	read func(file taskFile, name string) []task
}

var runners = []runner{
	{"npm pnpm yarn bun", "package.json", packageScript, inTable("scripts", "pre%", "%", "post%")},
	{"turbo lerna", "package.json", goals, inTable("scripts", "pre%", "%", "post%")},
	{"composer", "composer.json", afterRun, inTable("scripts", "%")},
	{"deno", "deno.json deno.jsonc", afterRun, inTable("tasks", "%")},
	{"task", "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml", goals, inTable("tasks", "%")},
	{"mise", "mise.toml .mise.toml", afterRun, inTable("tasks", "%")},
	{"poe", "pyproject.toml", afterRun, inTable("tool.poe.tasks", "%")},
	{"pdm", "pyproject.toml", afterRun, inTable("tool.pdm.scripts", "pre_%", "%", "post_%")},
	{"hatch", "pyproject.toml", afterRun, inTable("tool.hatch.envs.default.scripts", "%")},
	{"rye", "pyproject.toml", afterRun, inTable("tool.rye.scripts", "%")},
	{"pipenv", "Pipfile", afterRun, inTable("scripts", "%")},
	{"pixi", "pixi.toml", afterRun, inTable("tasks", "%")},
	{"make gmake", "GNUmakefile makefile Makefile", goals, makeTask},
	{"just", "justfile Justfile .justfile", goals, justTask},
	{"rake", "Rakefile rakefile", goals, rakeTask},
}

// taskFile is a file in which tasks stand. They run in dir.
type taskFile struct {
	*runner
	path, text, dir string
}

// task is a text that a runner would hand to a shell.
type task struct {
	file taskFile
	name string
	// text is as the file has it, and shell as a shell would get it.
	text, shell string
	// needs are the tasks that run before it.
	needs []string
	// takesArguments is set if the step's further words are its own, and name no further tasks.
	takesArguments bool
}

// runnerOf returns nil unless the step asks a runner for a task.
func runnerOf(step grants.Step) *runner {
	i := slices.IndexFunc(runners, func(r runner) bool { return slices.Contains(strings.Fields(r.programs), program(step)) })
	if i < 0 || has(step, "--help", "--version", "-l") {
		return nil
	}
	tasks, _ := runners[i].names(step)
	if len(tasks) == 0 || program(step) == "bun" && scriptName().MatchString(string(tasks[0])) && isFileIn(step.Dir, tasks[0]) {
		return nil
	}
	return &runners[i]
}

func packageScript(step grants.Step) (tasks, arguments []grants.Word) {
	if len(step.Path) == 2 && grants.Word(step.Path[1]).Is("test", "t") && program(step) != "bun" {
		return []grants.Word{"test"}, step.Operands
	}
	return afterRun(step)
}

// afterRun is for a runner that has subcommands of its own, and takes one task.
func afterRun(step grants.Step) (tasks, arguments []grants.Word) {
	words := step.Operands
	switch {
	case is(step, "composer test", "composer lint"):
		return []grants.Word{grants.Word(step.Path[1])}, nil
	case len(words) > 1 && is(step, "composer") && words[0] == "run-script":
		words = words[1:]
	case len(words) == 0, is(step, "deno"), len(step.Path) > 1 && !grants.Word(step.Path[1]).Is("run", "r", "run-script", "task"):
		return nil, nil
	}
	return words[:1], words[1:]
}

// goals is for a runner that takes several tasks, and settings among them.
func goals(step grants.Step) (tasks, arguments []grants.Word) {
	files := typedValues(step, fileOptions...)
	for _, word := range step.Operands {
		if !strings.Contains(string(word), "=") && strings.Trim(word.String(), "0123456789*") != "" && !slices.Contains(files, word) {
			tasks = append(tasks, word)
		}
	}
	if len(tasks) == 0 {
		return []grants.Word{""}, nil
	}
	return tasks, nil
}

var fileOptions = []string{"-f", "--file", "--makefile", "--justfile", "--taskfile", "--rakefile"}

func (c *collector) taskFileOf(step grants.Step) (file taskFile, err error) {
	file = taskFile{runner: runnerOf(step), dir: step.Dir}
	names, isMake := strings.Fields(file.files), is(step, "make", "gmake")
	if given := typedValues(step, fileOptions...); len(given) == 1 && isMake {
		names = []string{string(given[0])}
	} else if len(given) > 0 && (isMake || is(step, "just", "task", "rake")) {
		return file, errUnknown
	}
	for {
		for _, name := range names {
			file.path, _ = c.pathOf(grants.Step{Dir: file.dir}, grants.Word(name)) // no file has the empty name
			if file.text, err = c.read(file.path); errors.Is(err, fs.ErrNotExist) {
				continue
			} else if isMake {
				file.text += makeSettings(step)
			}
			return file, err
		}
		if isMake || filepath.Dir(file.dir) == file.dir {
			return file, fs.ErrNotExist
		}
		file.dir = filepath.Dir(file.dir)
	}
}

// inWorkspaces goes on to the packages that the step names by their folders or their names, or to all if it asks for that.
func (c *collector) inWorkspaces(top taskFile, step grants.Step) (files []taskFile) {
	wanted := typedValues(step, "-F", "--filter", "--scope", "--workspace", "workspace")
	if program(step) == "npm" {
		wanted = append(wanted, values(step, "-w")...)
	}
	isForAll := has(step, "-r", "--workspaces", "--ws") || strings.Contains(top.programs, "turbo")
	if top.files != "package.json" || len(wanted) == 0 && !isForAll {
		return []taskFile{top}
	}
	shallow, _ := filepath.Glob(filepath.Join(top.dir, "*", top.files)) // a folder with a malformed pattern in its name has none
	deep, _ := filepath.Glob(filepath.Join(top.dir, "*", "*", top.files))
	for _, path := range slices.Concat([]string{top.path}, shallow, deep) {
		if strings.Contains(path[len(top.dir):], "node_modules") {
			continue
		}
		text, err := c.read(path)
		file := taskFile{top.runner, path, text, filepath.Dir(path)}
		if err == nil && (len(wanted) == 0 || slices.ContainsFunc(wanted, func(name grants.Word) bool {
			return file.dir == filepath.Join(top.dir, string(name)) || file.table()["name"] == string(name)
		})) {
			files = append(files, file)
		}
	}
	return files
}

// tasksOf returns the own texts of the tasks that a step asks for.
func (c *collector) tasksOf(step grants.Step) (tasks []task, err error) {
	top, err := c.taskFileOf(step)
	if err != nil {
		return nil, err
	}
	words, arguments := top.names(step)
	// Arguments that are not known are the command's own, and are judged with it.
	passed, _ := quoted(slices.DeleteFunc(slices.Clone(arguments), func(word grants.Word) bool { return word == "--" }))
	files := c.inWorkspaces(top, step)
	for _, name := range words {
		if name == "--" || c.ctx.Err() != nil {
			return tasks, c.ctx.Err()
		}
		var found []task
		for _, file := range files {
			found = append(found, file.read(file, string(name))...)
		}
		if len(found) == 0 {
			err = fs.ErrNotExist
		}
		for i := range found {
			if found[i].takesArguments {
				found[i].shell += passed
			}
		}
		if tasks = append(tasks, found...); is(step, "just") && len(found) > 0 && found[0].takesArguments {
			break
		}
	}
	return tasks, err
}

func (c *collector) task(step grants.Step) error {
	tasks, err := c.tasksOf(step)
	seen := map[string]bool{}
	for _, t := range tasks {
		c.warnOfEarlier(changesFile(filepath.Clean(t.file.path)))
		c.showTask(t, seen)
	}
	if len(step.Commands) > 0 {
		return nil // the name is a program's, which is a step of its own
	}
	return err
}

func (c *collector) showTask(t task, seen map[string]bool) {
	label := cmp.Or(t.name, "default") + " (" + c.shortPath(t.file.path) + ")"
	if seen[label] || c.ctx.Err() != nil {
		return
	}
	seen[label] = true
	for _, name := range t.needs {
		for _, needed := range t.file.read(t.file, name) {
			c.showTask(needed, seen)
		}
	}
	c.show(say("fact.task", label), t.text, t.shell, t.file.dir)
}
