package hook

import (
	"context"
	"encoding/json"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// gate decides on a tool call.
func (in invocation) gate(ctx context.Context) Response {
	readOnly := in.event.Role == hosts.BeforeTool && in.host.ReadOnly(in.call)
	if readOnly && !in.JudgeReads {
		return Response{}
	}
	request, err := in.host.Request(in.call)
	if err != nil { // a fault of the model's call, and none of the hook's set-up
		return in.deny(adapt.Refuse("Nobody was asked: " + err.Error()))
	}
	request.ReadOnly = readOnly
	var daemon *client.Client
	if in.Ask == nil {
		daemon, err = in.Connect()
		if err != nil {
			return in.fail(err)
		}
		defer daemon.Close()
	}

	var approval wire.Approval
	var input json.RawMessage
	if ask := in.asker(ctx, daemon); adapt.IsDialogue(in.call.Tool) && !in.call.Foreign() {
		approval, input = adapt.Dialogue(in.call.Tool, in.call.Fields(), in.call.Cwd, ask)
	} else {
		approval = ask(request)
	}
	switch {
	case !approval.Allowed:
		return in.deny(approval)
	case readOnly && approval.Via == wire.ViaTier:
		return Response{} // no rule speaks of it, so the host's own limits on reading stand
	}
	return Response{Stdout: in.event.Answer(hosts.Verdict{Allow: true, Remark: adapt.Remark(approval), Input: input}).Bytes()}
}

func (in invocation) deny(approval wire.Approval) Response {
	if in.event.Role == hosts.WhenAsked && approval.Via == wire.ViaTransport && in.Base.SessionID == "" {
		// The host then asks whoever is at its own prompt, and refuses if it has none.
		return Response{Stderr: "mayi has no opinion. " + approval.Reason}
	}
	return in.refuse(approval)
}
