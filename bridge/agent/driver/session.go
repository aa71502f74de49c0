package driver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/agent/internal/facts"
	"github.com/mayi/mayi/bridge/agent/internal/sandbox"
	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// openWithin bounds a program's start. One that waits for a login would otherwise hold its session for ever.
const openWithin = 3 * time.Minute

// ErrStopped ends the turn in which a person has answered a request with stop.
var ErrStopped = errors.New("a person stopped the session")

// Session is one conversation with an agent, over any number of lives of its program.
// Only Steer, SetGoal and Asking may be called during a Turn.
type Session struct {
	Driver *Driver
	// Command starts the program in Dir. A nil Env is this process's, and a nil Stderr drops the program's.
	Command []string
	Dir     string
	Env     []string
	Stderr  io.Writer
	// Sandbox is nil unless commands are to be confined, where the host can.
	Sandbox *sandbox.Options
	// Conversation is the Agent's ID. If it is set, the program resumes that conversation.
	Conversation string

	Daemon *client.Client
	// Base gives every request its session, tier, timeout and labels.
	Base wire.Request
	// NoGoal keeps the person's instructions out of requests.
	NoGoal bool
	// Version is mayi's.
	Version string
	// Tell gets every event. Calls may overlap.
	Tell func(Event)
	// Commands notes those that the agent runs. Converse makes its own.
	Commands *facts.Commands

	// asks counts the requests that wait.
	asks atomic.Int32

	mu sync.Mutex
	// run and agent are nil while there is no program.
	run   *Run
	agent Agent
	goal  string
}

// SetGoal gives later requests the instruction that they show.
func (s *Session) SetGoal(instruction string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.NoGoal {
		s.goal = instruction
	}
}

// Asking reports whether the agent waits for the outcome of a request.
func (s *Session) Asking() bool { return s.asks.Load() > 0 }

// Running reports whether the program is there for another turn.
func (s *Session) Running() bool {
	run, _ := s.current()
	return run != nil && (s.Driver.BuiltIn || !run.process.Load().Exited())
}

func (s *Session) current() (*Run, Agent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.run, s.agent
}

// Turn works on text, and returns the agent's last message. It starts the program if need be.
// The end of ctx, or a stop, kills the program and its commands.
func (s *Session) Turn(ctx context.Context, text string) (said string, err error) {
	if !s.Running() {
		s.Close()
		if err := s.open(ctx); err != nil {
			return "", err
		}
	}
	run, agent := s.current()
	run.said.Store(new(""))
	defer context.AfterFunc(ctx, func() { run.end(context.Cause(ctx)) })()
	err = agent.Turn(run.Life, text)
	if cause := cmp.Or(context.Cause(ctx), context.Cause(run.Life)); cause != nil {
		err = cause
		run.kill()
		s.Close()
	}
	return *run.said.Load(), err
}

// Steer adds text to the turn that is running, as [Agent.Steer] does.
func (s *Session) Steer(ctx context.Context, text string) error {
	if _, agent := s.current(); agent != nil {
		return agent.Steer(ctx, text)
	}
	return ErrNotNow
}

func (s *Session) open(ctx context.Context) error {
	folder, err := os.MkdirTemp(shortTempDir(), "mayi-run-")
	if err != nil {
		return err
	}
	run := &Run{Command: s.Command, Dir: s.Dir, Resume: s.Conversation, Version: s.Version, Folder: folder, Commands: s.Commands, session: s}
	run.Life, run.end = context.WithCancelCause(context.WithoutCancel(ctx))
	ctx, cancel := context.WithTimeoutCause(ctx, openWithin, fmt.Errorf("%s did not start within %s", s.Driver.Title, openWithin))
	defer cancel()
	run.Sandbox = s.confinement(ctx, run)
	agent, err := s.Driver.Open(ctx, run)
	if err == nil && !s.Driver.Partial {
		err = os.WriteFile(run.Getenv(heldVariable), []byte(agent.ID()), 0o600)
	}
	if err != nil {
		run.kill()
		run.close()
		return cmp.Or(context.Cause(ctx), err)
	}
	s.Conversation = agent.ID()
	s.Tell(Event{Opened, s.Conversation})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run, s.agent = run, agent
	return nil
}

// confinement is nil if there is to be no sandbox, or none can be had. Unknown commands are then asked about.
func (s *Session) confinement(ctx context.Context, run *Run) (policy *sandbox.Policy) {
	if s.Sandbox == nil || s.Driver.CanConfine == nil {
		return nil
	}
	err := s.Driver.CheckSandbox(ctx, s.Command, s.Dir, run.Getenv)
	if err == nil {
		policy, err = sandbox.New(ctx, *s.Sandbox, s.Dir, run.Folder, run.Getenv)
	}
	if err != nil {
		s.Tell(Event{Trouble, "There is no sandbox: " + err.Error()})
		return nil
	}
	return policy
}

// shortTempDir leaves room for a socket's path, which may have about 100 bytes. $TMPDIR need not.
func shortTempDir() string {
	if runtime.GOOS == "windows" {
		return os.TempDir()
	}
	return "/tmp"
}

func (s *Session) describe(request wire.Request) wire.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	request.Goal, request.Root, request.Host = s.goal, origin.Root(s.Dir), s.Driver.Title
	return request
}

// Close ends the program in good order, and returns once the daemon knows that its requests are withdrawn.
func (s *Session) Close() {
	s.mu.Lock()
	run := s.run
	s.run, s.agent = nil, nil
	s.mu.Unlock()
	if run != nil {
		run.close()
	}
}

// Converse works on prompt in the foreground, and returns the error of the last turn. A failure is mailed.
// With followUp, so is every turn's report, and its reply is the next prompt.
func (s *Session) Converse(ctx context.Context, prompt string, followUp bool) error {
	if s.Base.SessionID == "" {
		s.Base.SessionID = s.Driver.Name + "-" + rand.Text()[:16]
		defer adapt.EndSession(ctx, s.Daemon, s.Base.SessionID)
	}
	defer s.Close()
	s.Commands = new(facts.Commands)
	for {
		s.SetGoal(prompt)
		said, err := s.Turn(ctx, prompt)
		if ctx.Err() != nil || errors.Is(err, ErrStopped) || err == nil && !followUp {
			return err
		}
		report := s.Commands.AddLastCheck(Report(said, err, s.Dir))
		report.NoReply = !followUp || !s.Running() && s.Conversation == ""
		prompt = adapt.Instruction(adapt.Ask(ctx, s.Daemon, s.Base, s.describe(report)))
		if prompt == "" {
			return err
		}
	}
}

// Report is the mail about a turn that ended with those words and that error, which may be nil.
func Report(said string, failure error, dir string) wire.Request {
	if failure == nil {
		return adapt.Report(said, dir)
	}
	report := adapt.Failure(failure, said, dir)
	if exit, ok := errors.AsType[*child.ExitError](failure); ok && exit.Stderr != "" {
		report.Detail = wire.Text(exit.Stderr)
	}
	return report
}
