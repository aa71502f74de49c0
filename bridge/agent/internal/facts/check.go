package facts

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// Result is how a command that did run ended, by its host's word.
type Result int

// Unseen is for a host that does not say, and for a command that was left running.
const (
	Unseen Result = iota
	Passed
	Failed
)

// ResultOf takes an exit code.
func ResultOf(code int) Result {
	if code == 0 {
		return Passed
	}
	return Failed
}

// Commands is the latest commands of a session. The zero value is ready, and safe for concurrent use.
type Commands struct {
	mu      sync.Mutex
	entries []ranCommand
}

type ranCommand struct {
	id, command string
	ended       bool
	result      Result
}

// Began notes the command of a call, which may yet be refused.
func (c *Commands) Began(id, command string) {
	const kept, longest = 1000, 4 << 10
	c.mu.Lock()
	defer c.mu.Unlock()
	if command != "" && len(command) <= longest {
		c.entries = append(c.entries[max(len(c.entries)-kept, 0):], ranCommand{id: id, command: command})
	}
}

// Ended notes that the call with that id has run.
func (c *Commands) Ended(id string, result Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range slices.Backward(c.entries) {
		if entry := &c.entries[i]; entry.id == id {
			entry.ended, entry.result = true, result
			return
		}
	}
}

// AddLastCheck gives a report the last of the commands that builds or tests, if there is one, and its result.
func (c *Commands) AddLastCheck(report wire.Request) wire.Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, ran := range slices.Backward(c.entries) {
		if !ran.ended {
			continue
		}
		steps := grants.ReadScript(wire.Request{Command: ran.command, Cwd: report.Cwd, Root: cmp.Or(report.Root, report.Cwd)}, nil).Steps
		for _, step := range slices.Backward(steps) {
			if step.Effects.Has("build") && !prepares(step) {
				report.Facts = append(slices.Clip(report.Facts), ran.resultOf(step))
				return report
			}
		}
	}
	return report
}

// prepares reports a step that counts as a build because it only fetches or loads what the project declares.
func prepares(step grants.Step) bool {
	return is(step, "source", ".") || slices.ContainsFunc(step.Words, func(word grants.Word) bool { return word.Is("install", "i", "ci", "sync", "download", "tidy") })
}

func (ran ranCommand) resultOf(step grants.Step) wire.Fact {
	command := strings.TrimRight(ran.command, "'\" \n;")
	after := strings.NewReplacer(">&", "", "&>", "", "&&", "").Replace(command[min(step.At+len(step.Text), len(command)):])
	switch {
	case ran.result == Unseen || strings.ContainsAny(after, "|;&\n"): // the host knows only how the last part ended
		return say("fact.check_unknown", step.Text)
	case ran.result == Failed: // perhaps in another part
		return warning(say("fact.check_failed", display.WithoutShell(ran.command)))
	}
	return say("fact.check_passed", step.Text)
}
