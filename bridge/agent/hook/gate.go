package hook

import (
	"context"
	"encoding/json"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/wire"
)

// gate decides on a tool call.
func (in invocation) gate(ctx context.Context) Response {
	if in.readOnly() && !in.JudgeReads {
		return Response{}
	}
	if in.atDesk() {
		return in.gateAtDesk(ctx)
	}
	return in.connected(ctx, invocation.judge)
}

func (in invocation) readOnly() bool {
	return in.event.Role == hosts.BeforeTool && in.host.ReadOnly(in.call)
}

func (in invocation) request() (wire.Request, error) {
	request, err := in.host.Request(in.call)
	request.ReadOnly = in.readOnly() || in.event.Role == hosts.BeforeTool && in.host.Harmless(in.call)
	if in.Confined && in.host.Sandbox != nil && request.Command != "" && (request.Tool == "Bash" || request.Tool == "Monitor") {
		request.Confined, request.Leaves = true, in.host.Sandbox.Leaves(in.call)
	}
	return request, err
}

func (in invocation) judge(ctx context.Context) Response {
	if dialogue := in.host.Dialogue(in.call); dialogue != nil {
		return in.answer(dialogue(in.call, in.asker(ctx)))
	}
	request, err := in.request()
	if err != nil { // a fault of the model's call, and none of the hook's set-up
		return in.deny(adapt.Refuse("Nobody was asked: " + err.Error()))
	}
	if in.event.Role == hosts.BeforeTool {
		request.RelayKey = firstAskKey(in.call.ID)
	}
	first, repeated := in.firstAsk(ctx, request)
	switch {
	case !repeated:
	case !in.onScreen && in.takeYes(ctx, first, request):
		return in.answer(first.Approval, hosts.Verdict{})
	case in.event.Role == hosts.WhenAsked && request.Leaves && first.Confined && !first.Inside && first.Via != wire.ViaHuman:
		return in.answer(first.Approval, hosts.Verdict{}) // the host asks because the hook has let the call out
	case in.call.Insists && first.Via != wire.ViaHuman:
		request.Insists = true
		request = adapt.Note(request, "fact.host_insists", in.host.Title)
	}
	approval := in.asker(ctx)(request)
	// If no rule speaks of a read, the host's own limits on reading stand. At the desk, so does its own mode.
	abstain := in.readOnly() && approval.Via == wire.ViaTier || in.event.Role == hosts.BeforeTool && approval.Via != wire.ViaHuman && in.atDesk()
	verdict := hosts.Verdict{Abstain: abstain, Remark: adapt.Remark(approval)}
	if request.Confined && approval.Allowed {
		verdict.Input, err = in.placed(request.Command, approval.Inside)
		if err != nil {
			return in.fail(err)
		}
	}
	return in.answer(approval, verdict)
}

// placed returns the input that runs a command on its side of the sandbox, or nil if the call's own does.
func (in invocation) placed(command string, inside bool) (json.RawMessage, error) {
	switch {
	case in.Confine != nil && inside:
		confined, err := in.Confine(command)
		input := in.call.Fields()
		input["command"] = wire.Text(confined)
		return input.JSON(), err
	case in.host.Sandbox.Placed != nil:
		return in.host.Sandbox.Placed(in.call, inside), nil
	}
	return nil, nil
}

// passNote tells the model, once the tool has run, what the person wrote beside their yes or to the session.
func (in invocation) passNote(ctx context.Context) Response {
	request, _ := in.host.Request(in.call) // a call that could not be shown was never allowed
	first, _ := in.firstAsk(ctx, request)
	if remark := adapt.Remark(first.Approval); remark != "" {
		return in.answer(first.Approval, hosts.Verdict{Remark: remark})
	}
	return Response{}
}

// answer gives the verdict if the approval allows, and otherwise denies.
func (in invocation) answer(approval wire.Approval, verdict hosts.Verdict) Response {
	if !approval.Allowed {
		return in.deny(approval)
	}
	if verdict.Allow = true; verdict.Abstain && (verdict.Remark == "" || !in.event.CarriesRemark) {
		return Response{}
	}
	return Response{Stdout: in.event.Answer(verdict).Bytes()}
}

func (in invocation) deny(approval wire.Approval) Response {
	if in.event.Role == hosts.WhenAsked && approval.Via == wire.ViaTransport && (in.Base.SessionID == "" || in.onScreen) {
		// The host then asks whoever is at its own prompt, and refuses if it has none.
		return Response{Stderr: "mayi has no opinion. " + approval.Reason}
	}
	return in.refuse(approval)
}
