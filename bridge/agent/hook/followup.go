package hook

import (
	"cmp"
	"context"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// report mails the agent's last message, and continues the agent with the reply.
func (in invocation) report(ctx context.Context) Response {
	if in.call.Paused {
		return Response{} // waiting here would hold up the work that is still to come
	}
	daemon, err := in.Connect()
	if err != nil {
		return in.fail(err)
	}
	defer daemon.Close()
	message := in.call.LastMessage
	if in.host.RepeatsMessages {
		message = withoutReported(ctx, daemon, cmp.Or(in.Base.SessionID, in.call.Session), message)
	}
	approval := in.asker(ctx, daemon)(adapt.Report(message, in.call.Cwd))
	if instruction := adapt.Instruction(approval); instruction != "" {
		return Response{Stdout: hosts.Continue(instruction).Bytes()}
	}
	return in.refuse(approval)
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
	daemon, err := in.Connect()
	if err != nil {
		return in.fail(err)
	}
	defer daemon.Close()
	adapt.EndSession(ctx, daemon, in.call.Session)
	return Response{}
}
