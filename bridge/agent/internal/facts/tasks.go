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
	programs []string
	// files are the names of the file that holds the tasks. It is looked for upwards, unless the runner stays in its folder.
	files []string
	stays bool
	// names returns the tasks that a step asks for, and the arguments that it passes on. "" is the default task.
	names func(grants.Step) (tasks, arguments []grants.Word)
	// read returns the task's own text, which may be in several parts, or nothing if the file does not have it.
	read func(file, name string) []task
}

// task is a text that a runner would hand to a shell.
type task struct {
	name string
	// text is as the file has it, and shell as a shell would get it.
	text, shell string
	// needs are the tasks that run before it.
	needs []string
	// takesArguments is set if the step's further words are put at its end.
	takesArguments bool
}

var runners = []runner{
	{programs: []string{"npm", "pnpm", "yarn", "bun"}, files: []string{"package.json"}, names: packageScript, read: jsonTasks("scripts", "pre", "post")},
	{programs: []string{"composer"}, files: []string{"composer.json"}, names: afterRun, read: jsonTasks("scripts")},
	{programs: []string{"deno"}, files: []string{"deno.json"}, names: afterRun, read: jsonTasks("tasks")},
	{programs: []string{"make", "gmake"}, files: []string{"GNUmakefile", "makefile", "Makefile"}, stays: true, names: makeGoals, read: makeTask},
	{programs: []string{"just"}, files: []string{"justfile", "Justfile", ".justfile"}, names: firstOperand, read: justTask},
	{programs: []string{"task"}, files: []string{"Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"}, names: firstOperand, read: taskfileTask},
	{programs: []string{"mise"}, files: []string{"mise.toml", ".mise.toml"}, names: afterRun, read: tomlTasks("tasks")},
	{programs: []string{"poe"}, files: []string{"pyproject.toml"}, names: firstOperand, read: tomlTasks("tool", "poe", "tasks")},
}

// runnerOf returns nil unless the step asks a runner for a task.
func runnerOf(step grants.Step) *runner {
	for i := range runners {
		if !slices.Contains(runners[i].programs, program(step)) || has(step, "--help", "--version", "-l") {
			continue
		}
		if tasks, _ := runners[i].names(step); len(tasks) > 0 && !scriptName().MatchString(string(tasks[0])) {
			return &runners[i]
		}
	}
	return nil
}

func packageScript(step grants.Step) (tasks, arguments []grants.Word) {
	switch {
	case len(step.Path) == 2 && (step.Path[1] == "test" || step.Path[1] == "t") && program(step) != "bun":
		return []grants.Word{"test"}, step.Operands
	case len(step.Operands) > 0 && (len(step.Path) == 1 || strings.HasPrefix(step.Path[1], "run")):
		return step.Operands[:1], step.Operands[1:]
	}
	return nil, nil
}

func afterRun(step grants.Step) (tasks, arguments []grants.Word) {
	words := slices.DeleteFunc(slices.Clone(step.Words[1:]), grants.Word.IsOption)
	switch {
	case len(words) > 1 && words[0].Is("run", "r", "run-script") && program(step) != "deno", len(words) > 1 && words[0] == "task":
		return words[1:2], nil
	case len(words) > 0 && program(step) != "deno":
		return words[:1], nil
	}
	return nil, nil
}

func firstOperand(step grants.Step) (tasks, arguments []grants.Word) {
	return append(slices.Clip(step.Operands), "")[:1], nil
}

func makeGoals(step grants.Step) (tasks, arguments []grants.Word) {
	files := typedValues(step, "-f", "--file", "--makefile")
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

// makeSettings writes the variables that a step gives to make as lines of its file.
func makeSettings(step grants.Step) (lines string) {
	for _, word := range slices.Concat(step.Variables, step.Operands) {
		if name, _, isSetting := strings.Cut(string(word), "="); isSetting && (!word.Known() || strings.Contains(string(word), "\n")) {
			lines += "\n" + name + "=$(shell)"
		} else if isSetting {
			lines += "\n" + string(word)
		}
	}
	return lines
}

// taskFile is the file in which a step's tasks stand.
type taskFile struct {
	*runner
	path, text string
	// dir is where the tasks run.
	dir string
}

func (c *collector) taskFileOf(step grants.Step) (taskFile, error) {
	file := taskFile{runner: runnerOf(step), dir: step.Dir}
	names := file.files
	if given := typedValues(step, "-f", "--file", "--makefile", "--justfile", "--taskfile"); len(given) > 0 && file.files[0] != "package.json" {
		if file.stays {
			names = []string{string(given[0])}
		} else {
			return file, errUnknown
		}
	}
	for {
		for _, name := range names {
			var err error
			file.path, _ = c.pathOf(grants.Step{Dir: file.dir}, grants.Word(name)) // no file has the empty name
			if file.text, err = c.read(file.path); !errors.Is(err, fs.ErrNotExist) {
				return c.inWorkspace(file, step, err)
			}
		}
		if file.stays || filepath.Dir(file.dir) == file.dir {
			return file, fs.ErrNotExist
		}
		file.dir = filepath.Dir(file.dir)
	}
}

// inWorkspace goes on to the package that the step names by its folder or its name.
func (c *collector) inWorkspace(file taskFile, step grants.Step, err error) (taskFile, error) {
	wanted := slices.Concat(values(step, "-F"), typedValues(step, "workspace", "--workspace"))
	if program(step) == "npm" {
		wanted = slices.Concat(values(step, "-w"), values(step, "-F"))
	}
	switch {
	case err != nil || file.files[0] != "package.json" || len(wanted) == 0 && !has(step, "-r", "--workspaces"):
		return file, err
	case len(wanted) != 1 || !wanted[0].Known():
		return file, errUnknown
	}
	name := string(wanted[0])
	shallow, _ := filepath.Glob(filepath.Join(file.dir, "*", "package.json")) // a folder with a malformed pattern in its name has none
	deep, _ := filepath.Glob(filepath.Join(file.dir, "*", "*", "package.json"))
	for _, path := range slices.Concat(shallow, deep) {
		if strings.Contains(path[len(file.dir):], "node_modules") {
			continue
		}
		if text, err := c.read(path); err == nil && (filepath.Dir(path) == filepath.Join(file.dir, name) || packageName(text) == name) {
			return taskFile{file.runner, path, text, filepath.Dir(path)}, nil
		}
	}
	return file, errUnknown
}

// tasksOf returns the own texts of the tasks that a step asks for.
func (c *collector) tasksOf(step grants.Step) (file taskFile, tasks []task, err error) {
	if file, err = c.taskFileOf(step); err != nil {
		return file, nil, err
	}
	if file.stays {
		file.text += makeSettings(step)
	}
	words, arguments := file.names(step)
	names, err := known(words)
	for _, name := range names {
		found := file.read(file.text, name)
		if len(found) == 0 {
			err = fs.ErrNotExist
		}
		tasks = append(tasks, found...)
	}
	// Arguments that are not known are the command's own, and are judged with it.
	passed, _ := quoted(slices.DeleteFunc(slices.Clone(arguments), func(word grants.Word) bool { return word == "--" }))
	for i := range tasks {
		if tasks[i].takesArguments {
			tasks[i].shell += passed
		}
	}
	return file, tasks, err
}

func (c *collector) task(step grants.Step) error {
	file, tasks, err := c.tasksOf(step)
	if len(tasks) > 0 {
		c.warnOfEarlier(changesFile(filepath.Clean(file.path)))
	}
	seen := map[string]bool{}
	for _, t := range tasks {
		c.showTask(file, t, seen)
	}
	// Without "run", the word may be one of the program's own subcommands.
	if errors.Is(err, fs.ErrNotExist) && !file.stays && !slices.ContainsFunc(step.Words, func(word grants.Word) bool { return word.Is("run", "run-script", "task", "just", "poe") }) {
		c.mark("no task", step.Text)
		return nil
	}
	return err
}

func (c *collector) showTask(file taskFile, t task, seen map[string]bool) {
	if seen[t.name] {
		return
	}
	seen[t.name] = true
	for _, name := range t.needs {
		for _, needed := range file.read(file.text, name) {
			if c.ctx.Err() == nil {
				c.showTask(file, needed, seen)
			}
		}
	}
	c.show(say("fact.task", cmp.Or(t.name, "default")+" ("+c.shortPath(file.path)+")"), t.text, t.shell, file.dir)
}
