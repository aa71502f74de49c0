// Package driver holds an agent that mayi has started. Each folder below speaks one host's protocol
// and implements [Agent]; a [Session] is the loop around any of them.
package driver

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"
)

// Driver describes one agent program.
type Driver struct {
	// Name is the value of --agent, and Title what a person calls the program.
	Name, Title string
	// Command starts the program, and the user's arguments follow it. If it is empty, they are the whole command.
	Command []string
	// Reserved are the flags that the user's arguments must not hold, since the driver relies on its own.
	Reserved []string
	// FolderFlag adds a folder to those that the program may read. It is empty if the program needs no such leave.
	FolderFlag string
	// BuiltIn is set if there is no program.
	BuiltIn bool
	// Open starts the program, and begins or resumes a conversation. It fails unless the gate is in place.
	// ctx bounds only the opening.
	Open func(ctx context.Context, run *Run) (Agent, error)
	// Partial is set if only what the agent chooses to ask about is judged. Its installed hooks must then stay on.
	Partial bool
	// CanConfine says why the host's sandbox cannot be had for the program that command starts in dir, and how
	// to get it. It is nil for a host that mayi cannot confine.
	CanConfine func(ctx context.Context, command []string, dir string, getenv func(string) string) error
	// Interactive is the command with which a person goes on with a conversation. It is nil if there is none.
	Interactive func(id string) []string
}

// CheckSandbox is CanConfine for any host, on any system.
func (d *Driver) CheckSandbox(ctx context.Context, command []string, dir string, getenv func(string) string) error {
	switch {
	case d.CanConfine == nil:
		return fmt.Errorf("mayi can confine Claude Code and Codex, but not %s", d.Title)
	case runtime.GOOS != "linux": // elsewhere the sandbox shares the loopback on which the daemon listens
		return errors.New("mayi confines commands only on Linux")
	}
	return d.CanConfine(ctx, command, dir, getenv)
}

// Agent is a running program with one conversation open.
type Agent interface {
	// ID names the conversation for Run.Resume. It is empty if the agent cannot resume.
	ID() string
	// Turn gives the agent text as its user's words, never as a slash command, and returns when it has no more to do.
	// It must return soon after ctx has ended or the program has exited. The error is the true cause: the
	// program's own for an exit, and a *LimitError for a rate or usage limit.
	Turn(ctx context.Context, text string) error
	// Steer adds text to the turn that is running, which then does not end before the agent has it.
	// It returns ErrNotNow if the text was certainly not taken, and it then becomes the next turn.
	Steer(ctx context.Context, text string) error
}

var (
	// ErrNotNow means that no turn is running, or that the host takes no text during one.
	ErrNotNow = errors.New("the agent cannot take a message now")
	// ErrForgotten is wrapped by Open when the host does not have the conversation to resume.
	ErrForgotten = errors.New("the agent no longer has this conversation")
)

// LimitError is a rate or usage limit of the model's provider.
type LimitError struct {
	// Message is the host's own.
	Message string
	// Until is when the limit ends. It is zero if the host does not say.
	Until time.Time
}

func (e *LimitError) Error() string { return e.Message }

// Event is one step of a session.
type Event struct {
	Kind EventKind
	Text string
}

// EventKind says what an Event's text is.
type EventKind string

// A Session tells the last two, and a driver the rest.
const (
	// Said is one whole message of the agent, and not of a subagent. A turn's last is its report.
	Said EventKind = "said"
	// Did is a line about a tool call, asked about or not, such as its command.
	Did EventKind = "did"
	// Trouble is a fault that the host works round, such as a retry. It is no sign of progress.
	Trouble EventKind = "trouble"
	// Abandoned lists, a line each, the work in the background for which a turn has stopped waiting.
	Abandoned EventKind = "abandoned"
	// Taken is a text from Steer that the host has put before the model.
	Taken EventKind = "taken"
	// Untold is what a person wrote beside a decision, where the host takes words only as the next turn.
	Untold EventKind = "untold"
	// Decided is a line about the outcome of a request.
	Decided EventKind = "decided"
	// Opened carries the Agent's ID.
	Opened EventKind = "opened"
)
