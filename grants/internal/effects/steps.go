package effects

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// Step is one program that a command would run, or one file that it would redirect its output to.
type Step struct {
	programs.Call
	// Words are empty for a redirection.
	Words []shell.Word
	// Text is the part that holds it, and At is that part's Start.
	Text string
	At   int
	// Dir is the folder in which it runs. It is empty if that is not known.
	Dir string
	// Variables are the NAME=value words that the command has put in its environment.
	Variables []shell.Word
	// Input is what it reads from standard input, if that is a known text. InputFiles has the file, if it is one.
	Input      shell.Word
	InputFiles []shell.Word
	// Changes are the absolute paths that it writes or removes, and Removes those that it removes.
	Changes, Removes []shell.Word
}

// Steps reads a command for someone who can look at the machine. Unlike Read, it takes each cd to succeed.
func Steps(a store.Action, isRebuilt func(path string) bool) ([]Step, Reading) {
	r := newReader(a, shell.New(a.Command))
	r.listsSteps, r.isRebuilt = true, isRebuilt
	if !IsForeignShell(a.Tool) {
		r.nested(a.Command, nil, r.visited)
	}
	return r.steps, r.Reading
}

func (r *reader) addStep(call programs.Call, words []shell.Word, node syntax.Node, s state) {
	if !r.listsSteps {
		return
	}
	step := Step{Call: call, Words: words, Text: r.textOf(node), At: r.startOf(node), Variables: s.environment}
	dir := lost
	if len(s.dirs) == 1 && s.dirs[0].Known() && !s.dirs[0].HasPrefix(NoFolder) {
		dir, step.Dir = s.dirs[0], r.native(s.dirs[0])
	}
	if r.input.text && len(r.input.words) == 1 {
		step.Input = r.input.words[0]
	}
	if r.input.file != "" {
		step.InputFiles = []shell.Word{r.input.file}
	}
	for _, file := range call.Files {
		if file.Use < programs.Write || file.Path.Is("", shell.DevNull) {
			continue
		}
		path := shell.Word(r.native(r.absolute(file.Path, dir)))
		step.Changes = append(step.Changes, path)
		if file.Use >= programs.Remove {
			step.Removes = append(step.Removes, path)
		}
	}
	// The body of a loop is read several times.
	if !slices.ContainsFunc(r.steps[max(len(r.steps)-64, 0):], func(other Step) bool {
		return other.At == step.At && other.Dir == step.Dir && slices.Equal(other.Words, words) && slices.Equal(other.Changes, step.Changes)
	}) {
		r.steps = append(r.steps, step)
	}
}

// native writes a drive's path, which the reader has as /c/src, as the system takes it.
func (m *machine) native(path shell.Word) string {
	if m.windows && len(path) >= 2 && (len(path) == 2 || path[2] == '/') {
		return string(path[1:2] + ":" + path[2:])
	}
	return string(path)
}
