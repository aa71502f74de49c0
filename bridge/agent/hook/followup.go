package hook

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// settleFor is how long a background command has to end before the agent counts as done without it.
	settleFor = 10 * time.Second
	// lookEvery is the pace at which a hook watches a host's files.
	lookEvery = 200 * time.Millisecond
)

// endTurn reports, unless the agent is about to go on. A hook that waits holds it up, so the report is withdrawn
// when a background command ends. One that never does, such as a development server, keeps no report back.
func (in invocation) endTurn(ctx context.Context) Response {
	if in.call.Paused || in.atDesk() != in.Background {
		return Response{}
	}
	if in.Background {
		return in.whenAway(ctx, invocation.report)
	}
	if len(in.call.Wakers) > 0 {
		var cancel context.CancelFunc
		ctx, cancel = until(ctx, in.call.Woken)
		defer cancel()
		if !pause(ctx, settleFor) {
			return Response{}
		}
	}
	return in.connected(ctx, invocation.report)
}

// until returns a context that ends when done is true.
func until(ctx context.Context, done func() bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for !done() && pause(ctx, lookEvery) {
		}
	}()
	return ctx, cancel
}

// pause reports whether ctx outlived the wait.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

// report mails the agent's last message, and continues the agent with the reply.
func (in invocation) report(ctx context.Context) Response {
	if in.host.LeavesCallsWaiting && in.awaitCalls(ctx) {
		return Response{Stdout: hosts.Continue("A call of yours was still waiting for approval, and now has its answer. Wait on its script for the result, and go on.").Bytes()}
	}
	if in.NoReport {
		return Response{}
	}
	message := in.call.LastMessage
	if in.host.RepeatsMessages {
		message = withoutReported(ctx, in.daemon, in.session(), message)
	}
	request := adapt.Report(message, in.call.Cwd)
	if in.event.Role == hosts.TurnFailure {
		request = adapt.Failure(errors.New(message), "", in.call.Cwd)
		request.NoReply = !in.Background // only a hook in the background can wake the model then
	}
	if request.NoReply { // the host signals its hooks as it exits, which must not withdraw the news of that
		ctx = context.WithoutCancel(ctx)
	}
	approval := in.asker(ctx)(in.host.Commands(in.call).AddLastCheck(request))
	switch instruction := adapt.Instruction(approval); {
	case instruction == "":
		return in.refuse(approval)
	case in.Background:
		return Response{Stderr: hosts.InstructionLead + instruction, ExitCode: hosts.ExitWake}
	default:
		return Response{Stdout: hosts.Continue(hosts.InstructionLead + instruction).Bytes()}
	}
}

// awaitCalls holds the turn open while a call's own hook waits for a person. It reports whether the agent should then go on.
func (in invocation) awaitCalls(ctx context.Context) (goOn bool) {
	if in.session() == "" {
		return false
	}
	page, _ := in.daemon.List(ctx, wire.Query{SessionID: in.session(), Status: wire.StatusPending})
	for _, call := range page.Approvals {
		if call.Kind == wire.KindReport {
			continue
		}
		outcome, err := in.daemon.Await(ctx, call)
		if err != nil || outcome.Stop {
			return false
		}
		goOn = true
	}
	return goOn
}

// withoutReported strips what the session's earlier reports have said. If the daemon cannot tell, it is said again.
func withoutReported(ctx context.Context, daemon *client.Client, session, message string) string {
	if session == "" {
		return message
	}
	page, _ := daemon.List(ctx, wire.Query{SessionID: session, Status: wire.StatusAnswered, Limit: 500})
	for _, earlier := range page.Approvals {
		if rest, repeats := strings.CutPrefix(strings.TrimSpace(message), earlier.Content); repeats && earlier.Kind == wire.KindReport && strings.HasPrefix(rest, "\n") {
			message = rest
		}
	}
	return message
}

// endSession ends the grants with the host's session. A session that the user named may span several runs, and stays.
func (in invocation) endSession(ctx context.Context) Response {
	if in.Base.SessionID != "" || in.call.Session == "" {
		return Response{}
	}
	return in.connected(ctx, func(in invocation, ctx context.Context) Response {
		adapt.EndSession(ctx, in.daemon, in.call.Session)
		return Response{}
	})
}
