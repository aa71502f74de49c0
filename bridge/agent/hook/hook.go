// Package hook answers the hooks of Claude Code, Codex, Gemini CLI, ZCode and Copilot CLI:
// before a tool, at the end of a turn, and at the end of a session.
//
// Most hosts run the tool when a hook crashes, times out or prints a stray
// line. So every way through this package ends in a whole Response, in time.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// overtime is how long past the request's timeout the client may take to learn the outcome.
	overtime = 12 * time.Second
	// windDown is how long it then has to withdraw the request.
	windDown = 5 * time.Second
	// Overrun is the most that Answer takes beyond the request's timeout. The
	// host's own timeout must leave room for it.
	Overrun = inputWithin + settleFor + overtime + windDown

	// exitDeny is the only code that blocks. Hosts take 1 for a broken hook, and run the tool.
	exitDeny = 2
)

// Options say who calls the hook and whom it asks.
type Options struct {
	// Host is "claude", "codex", "gemini", "zcode" or "copilot".
	Host string
	// Base gives every request its tier, labels and timeout, which must be set.
	// A session named here replaces the host's, and means that nobody sits at the host's own prompt.
	Base wire.Request
	// Connect is called only if the daemon has to be asked.
	Connect func() (*client.Client, error)
	// Ask is for a caller that holds the agent, and answers only its gates. It replaces Base, Connect and the hook's deadline.
	Ask func(context.Context, wire.Request) wire.Approval
	// Event is taken for the event if stdin names none, as when it cannot be read.
	Event string
	// JudgeReads brings read-only tools to the daemon too, so that its deny and ask rules see them.
	JudgeReads bool
	// Confined says that the host's sandbox is on. Confine is for a caller that puts each command into it
	// itself: it returns the command that does so.
	Confined bool
	Confine  func(command string) (string, error)
	// NoteAfterTool says that the host's AfterTool event is hooked too, and so the model hears the note of a yes.
	NoteAfterTool bool
	// AwayAfter is how long an interactive host's prompt or finished turn waits for the person at the desk, before
	// mail takes over. With zero, the host is treated as if it were headless.
	AwayAfter time.Duration
	// Background marks the hook that reports a turn's end at the desk. Its twin without it does so when the host is headless.
	Background bool
	// NoReport has the end of a turn wait only for the calls that still wait for a person.
	NoReport bool
	// NoGoal keeps the user's prompt out of requests.
	NoGoal bool
}

// Response is what the process must print, and nothing else, and how it must exit.
type Response struct {
	Stdout   []byte
	Stderr   string
	ExitCode int
}

// invocation is one run of the hook.
type invocation struct {
	Options
	host  *hosts.Host
	event hosts.Event
	call  hosts.Call
	// daemon is set while connected runs, unless there is Ask.
	daemon *client.Client
	// onScreen is set while the host's own prompt shows the call.
	onScreen bool
}

// Answer reads one call from stdin and decides it. When ctx ends, the request is withdrawn and the call denied.
func Answer(ctx context.Context, stdin io.Reader, options Options) Response {
	host, unknown := hosts.Named(options.Host)
	call, err := readCall(ctx, stdin, host)
	call.Event = cmp.Or(call.Event, options.Event)
	in := invocation{Options: options, host: host, event: hosts.Guess(options.Host, call.Event), call: call}
	err = cmp.Or(err, unknown)
	if err == nil {
		err = in.check()
	}
	if err != nil {
		return in.fail(err)
	}
	if in.Ask == nil && isHeld(call.Session) {
		return Response{}
	}
	switch {
	case in.event.Role.Gates():
		return in.gate(ctx)
	case in.event.Role == hosts.AfterTool:
		return in.connected(ctx, invocation.passNote)
	case in.event.Role == hosts.SessionEnd:
		return in.endSession(ctx)
	}
	return in.endTurn(ctx)
}

// isHeld reports whether mayi itself drives this conversation, and so gates it without an installed hook.
// An agent that it starts in turn inherits the variable, but has another id.
func isHeld(session string) bool {
	held, err := os.ReadFile(os.Getenv("MAYI_HELD"))
	return err == nil && session != "" && string(bytes.TrimSpace(held)) == session
}

// Reject denies the call on stdin because the hook itself was started wrongly.
func Reject(ctx context.Context, stdin io.Reader, host string, cause error) Response {
	known, _ := hosts.Named(host)
	call, _ := readCall(ctx, stdin, known)
	return invocation{event: hosts.Guess(host, call.Event)}.fail(cause)
}

func (in *invocation) check() (err error) {
	switch role := in.host.Event(in.call.Event).Role; {
	case role == 0:
		return fmt.Errorf("%q is not an event on which %s asks before a tool", in.call.Event, in.Host)
	case role.Gates() && in.call.Tool == "":
		return errors.New("stdin has no tool_name")
	case in.call.Cwd == "":
		in.call.Cwd, err = os.Getwd()
	}
	return err
}

func (in invocation) fail(cause error) Response {
	return in.refuse(adapt.Refuse(fmt.Sprintf("Nobody was asked, because the hook failed: %v. Tell the user; `mayi doctor` checks the set-up.", cause)))
}

// refuse says no in three ways at once, because each of them alone is ignored by some host.
// At the end of a turn it lets the agent end: there, a no would start another turn, and so on for ever.
func (in invocation) refuse(approval wire.Approval) Response {
	if !in.event.Role.Gates() {
		return Response{Stderr: "mayi has no instruction. " + approval.Reason}
	}
	reason := "mayi denied this call. " + adapt.Refusal(approval)
	return Response{Stdout: in.event.Answer(hosts.Verdict{Reason: reason, Stop: approval.Stop}).Bytes(), Stderr: reason, ExitCode: exitDeny}
}

// session is the one that the daemon knows the call by.
func (in invocation) session() string { return cmp.Or(in.Base.SessionID, in.call.Session) }

// connected runs work in time, with a daemon to ask.
func (in invocation) connected(ctx context.Context, work func(invocation, context.Context) Response) Response {
	return in.inTime(ctx, func(ctx context.Context) Response {
		if in.Ask != nil {
			return work(in, ctx)
		}
		daemon, err := in.Connect()
		if err != nil {
			return in.fail(err)
		}
		defer daemon.Close()
		with := in
		with.daemon = daemon
		return work(with, ctx)
	})
}

// inTime returns by the deadline whatever work does: it may panic, or hang on a dead file system.
func (in invocation) inTime(ctx context.Context, work func(context.Context) Response) Response {
	if in.Ask == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(in.Base.TimeoutSeconds)*time.Second+overtime)
		defer cancel()
	}
	done := make(chan Response, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- in.fail(fmt.Errorf("panic: %v", cause))
			}
		}()
		done <- work(ctx)
	}()
	select {
	case response := <-done:
		if ctx.Err() == nil {
			return response
		}
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(windDown):
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return in.deny(wire.Approval{Via: wire.ViaTransport, Reason: "The daemon gave no outcome by the deadline. Nobody refused; ask again."})
	}
	return in.deny(wire.Approval{Via: wire.ViaCancelled, Reason: "The hook was told to stop, and withdrew its request."})
}

// located adds the session and the project's folder to a request.
func (in invocation) located(request wire.Request) wire.Request {
	request.SessionID, request.Host = in.call.Session, in.host.Title
	if in.host.Root != nil {
		request.Root = in.host.Root(in.call)
	}
	request.Root = cmp.Or(request.Root, origin.Root(in.call.Cwd))
	return request
}

// asker adds what the host tells of its session to each request.
func (in invocation) asker(ctx context.Context) adapt.Asker {
	var goal string
	switch {
	case in.NoGoal:
	case in.event.Role == hosts.BeforeTool: // the daemon remembers the goal of a session
		goal = in.host.Goal(in.call, hosts.NearEnd)
	default:
		goal = in.host.Goal(in.call, hosts.FarBack)
	}
	return func(request wire.Request) wire.Approval {
		request = in.located(request)
		request.Goal, request.DropsNote = goal, in.event.Role.Gates() && !in.event.CarriesRemark && !in.NoteAfterTool
		if in.Ask != nil {
			return in.Ask(ctx, request)
		}
		return adapt.Ask(ctx, in.daemon, in.Base, request)
	}
}

// foresee says what the daemon would do with a request, and asks nobody.
func (in invocation) foresee(ctx context.Context, request wire.Request) (wire.Explanation, error) {
	request, refusal := adapt.Prepare(in.Base, in.located(request))
	if refusal != nil {
		return wire.Explanation{}, errors.New(refusal.Reason)
	}
	return adapt.Foresee(ctx, in.daemon, request)
}
