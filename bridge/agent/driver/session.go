package driver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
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

	mu      sync.Mutex
	process *child.Process
	agent   Agent
	// folder is the Run's.
	folder string
	policy *sandbox.Policy
	// life lasts as long as the program may work, and end says why it may not.
	life context.Context
	end  context.CancelCauseFunc
	// asks counts the requests that wait, and answered is signalled as each returns.
	asks       int
	answered   sync.Cond
	goal, said string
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
func (s *Session) Asking() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asks > 0
}

// Running reports whether the program is there for another turn.
func (s *Session) Running() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.agent != nil && (s.process == nil || !s.process.Exited())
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
	s.mu.Lock()
	agent, life, end := s.agent, s.life, s.end
	s.said = ""
	s.mu.Unlock()
	defer context.AfterFunc(ctx, func() { end(context.Cause(ctx)) })()
	err = agent.Turn(life, text)
	if cause := cmp.Or(context.Cause(ctx), context.Cause(life)); cause != nil {
		err = cause
		s.kill()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.said, err
}

// Steer adds text to the turn that is running, as [Agent.Steer] does.
func (s *Session) Steer(ctx context.Context, text string) error {
	s.mu.Lock()
	agent := s.agent
	s.mu.Unlock()
	if agent == nil {
		return ErrNotNow
	}
	return agent.Steer(ctx, text)
}

func (s *Session) open(ctx context.Context) error {
	folder, err := os.MkdirTemp(shortTempDir(), "mayi-run-")
	if err != nil {
		return err
	}
	life, end := context.WithCancelCause(context.WithoutCancel(ctx))
	s.mu.Lock()
	s.life, s.end, s.folder, s.answered.L = life, end, folder, &s.mu
	s.mu.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, openWithin, fmt.Errorf("%s did not start within %s", s.Driver.Title, openWithin))
	defer cancel()
	policy := s.confinement(ctx, folder)
	s.mu.Lock()
	s.policy = policy
	s.mu.Unlock()
	agent, err := s.Driver.Open(ctx, Run{
		Command: s.Command, Dir: s.Dir, Resume: s.Conversation, Version: s.Version,
		Life: life, Folder: folder, Sandbox: policy, Getenv: s.getenv, Start: s.start, Ask: s.ask, Explain: s.explain, Tell: s.tell, Commands: s.Commands,
	})
	if err == nil && !s.Driver.Partial {
		err = os.WriteFile(s.getenv(heldVariable), []byte(agent.ID()), 0o600)
	}
	if err != nil {
		s.kill()
		return cmp.Or(context.Cause(ctx), err)
	}
	s.Conversation = agent.ID()
	s.Tell(Event{Opened, s.Conversation})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.agent = agent
	return nil
}

// confinement is nil if there is to be no sandbox, or none can be had. Unknown commands are then asked about.
func (s *Session) confinement(ctx context.Context, folder string) (policy *sandbox.Policy) {
	if s.Sandbox == nil || s.Driver.CanConfine == nil {
		return nil
	}
	err := s.Driver.CheckSandbox(ctx, s.Command, s.Dir, s.getenv)
	if err == nil {
		policy, err = sandbox.New(ctx, *s.Sandbox, s.Dir, folder, s.getenv)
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

// heldVariable names a file with the id of the conversation, about which an installed hook then keeps silent.
const heldVariable = "MAYI_HELD"

func (s *Session) environment() []string {
	held := heldVariable + "=" + filepath.Join(s.folder, "held")
	if s.Env == nil {
		return append(os.Environ(), held)
	}
	return append([]string{held}, s.Env...) // the last of a name counts
}

func (s *Session) getenv(name string) string {
	for _, variable := range slices.Backward(s.environment()) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

func (s *Session) start(command []string, env ...string) (*child.Process, error) {
	process, err := child.Start(context.Background(), child.Command{Name: "agent", Args: command, Dir: s.Dir, Env: slices.Concat(s.environment(), env), Stderr: s.Stderr})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.process = process
	return process, err
}

func (s *Session) tell(event Event) {
	if event.Kind == Said {
		s.mu.Lock()
		s.said = event.Text
		s.mu.Unlock()
	}
	s.Tell(event)
}

// ask is the gate. A request does not outlive the program that made it.
func (s *Session) ask(ctx context.Context, request wire.Request) wire.Approval {
	s.mu.Lock()
	life, end, process, policy := s.life, s.end, s.process, s.policy
	s.asks++
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asks--
		s.answered.Broadcast()
	}()
	if life.Err() != nil {
		return adapt.Refuse("The agent is being ended.")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(life, cancel)()
	approval := adapt.Ask(ctx, s.Daemon, s.Base, s.describe(request))
	s.Tell(Event{Decided, fmt.Sprintf("%s: %s (%s). %s", cmp.Or(approval.Summary, adapt.Name(request)), approval.Status, cmp.Or(approval.Via, "mail"), approval.Reason)})
	if policy != nil && approval.Allowed && request.Command != "" {
		_ = policy.Refresh() // the last list stands
	}
	if approval.Stop {
		end(ErrStopped)
		if process != nil {
			process.Kill()
		}
	}
	return approval
}

func (s *Session) explain(ctx context.Context, request wire.Request) wire.Explanation {
	request, _ = adapt.Prepare(s.Base, s.describe(request)) // the daemon refuses what that does
	explanation, _ := s.Daemon.Explain(ctx, request)
	return explanation
}

func (s *Session) describe(request wire.Request) wire.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	request.Goal, request.Root, request.Host = s.goal, origin.Root(s.Dir), s.Driver.Title
	return request
}

func (s *Session) kill() {
	if s.process != nil {
		s.process.Kill()
	}
	s.Close()
}

// Close ends the program in good order, and returns once the daemon knows that its requests are withdrawn.
func (s *Session) Close() {
	s.mu.Lock()
	process := s.process
	if s.end != nil {
		s.end(nil)
	}
	s.agent, s.process = nil, nil
	for s.asks > 0 {
		s.answered.Wait()
	}
	s.mu.Unlock()
	if process != nil {
		_ = process.Stop() // how it leaves says nothing of its work
	}
	_ = os.RemoveAll(s.folder) // it holds nothing secret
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
