package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/hook"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/wire"
)

// The gate has two parts. A PreToolUse hook judges each call, since only a hook is told the shell's folder and can pass
// on a note. But settings can turn hooks off while Claude Code still reports them applied, as CLAUDE_CODE_SIMPLE does.
// So a rule also makes it ask before every tool, and that question gets a yes only for a call that the hook has passed.
//
// The two tools that are denied would wake a program that is no longer there.
const permissions = `{"ask":["*"],"deny":["CronCreate","ScheduleWakeup"]}`

func settings(run *driver.Run) string {
	text, _ := json.Marshal(struct { // it always encodes
		Permissions json.RawMessage  `json:"permissions"`
		Sandbox     *sandboxSettings `json:"sandbox,omitempty"`
	}{json.RawMessage(permissions), confining(run.Sandbox)})
	return string(text)
}

const initializeID = "mayi-initialize"

var errNoGate = errors.New("the agent did not run mayi's hook, so no tool was let through; look in Claude's settings and environment for what turns hooks off, such as CLAUDE_CODE_SIMPLE")

// initialize registers the hooks. The gate's timeout is the longest that Claude Code's timers hold, in seconds.
func initialize() outgoing {
	return outgoing{Type: "control_request", RequestID: initializeID, Request: json.RawMessage(
		`{"subtype":"initialize","hooks":{"PreToolUse":[{"hookCallbackIds":["mayi"],"timeout":2147483,"onFailure":"block"}],` +
			`"PostToolUseFailure":[{"matcher":"Bash","hookCallbackIds":["failed"]}]}}`)}
}

// gateError reads the answer to initialize.
func (r response) gateError() error {
	var taken struct {
		Applied bool `json:"hooks_applied"`
		Blocks  bool `json:"hook_on_failure_supported"`
	}
	switch {
	case r.Error != "":
		return fmt.Errorf("mayi's hook was refused by Claude Code: %s", r.Error)
	case json.Unmarshal(r.Result, &taken) != nil || !taken.Applied || !taken.Blocks:
		return errors.New("this Claude Code cannot promise to block a call whose hook fails; update it with 'claude update'")
	}
	return nil
}

// request is a question of Claude Code's.
type request struct {
	Subtype  string
	Callback string `json:"callback_id"`
	Use      string `json:"tool_use_id"`
	// Input is the hook's for hook_callback, and the tool's for can_use_tool.
	Input      json.RawMessage
	ReasonType string `json:"decision_reason_type"`
	RuleSource string `json:"decision_reason_rule_source"`
}

// judged is a call and the hook's answer to it.
type judged struct {
	call hosts.Call
	out  hosts.Output
	raw  json.RawMessage
	// byPerson is set if a person gave the answer, and no rule or grant.
	byPerson bool
}

// answer returns at once, and responds when the outcome is known.
func (a *agent) answer(id string, asked request) {
	ctx, settle := a.pending.Begin(a.Life, id)
	go func() {
		defer settle()
		reply := response{Subtype: "success", RequestID: id}
		switch {
		case asked.Subtype == "hook_callback" && asked.Callback == "failed":
			reply.Result = a.afterFailure(asked.Input)
		case asked.Subtype == "hook_callback":
			reply.Result = a.beforeTool(ctx, asked)
		case asked.Subtype == "can_use_tool":
			reply.Result, _ = json.Marshal(a.canUse(ctx, asked)) // its input was parsed before
		default:
			reply.Subtype, reply.Error = "error", "mayi does not answer "+asked.Subtype
		}
		a.send(outgoing{Type: "control_response", Response: &reply})
	}()
}

// judge answers a hook's input as the installed hook would. With insist, only a person can allow the call.
func (a *agent) judge(ctx context.Context, input []byte, insist bool) (j judged) {
	var byPerson atomic.Bool
	j.raw = hook.Answer(ctx, bytes.NewReader(input), hook.Options{
		Host: "claude", JudgeReads: true, NoGoal: true, Confined: a.Sandbox != nil,
		Ask: func(ctx context.Context, request wire.Request) wire.Approval {
			if request.Insists = insist; insist {
				request = adapt.Note(request, "fact.host_insists", title)
			}
			approval := a.Ask(ctx, request)
			byPerson.Store(approval.Via == wire.ViaHuman)
			return approval
		},
	}).Stdout
	if json.Unmarshal(j.raw, &j.out) != nil {
		j.raw = json.RawMessage("{}") // no opinion
	}
	_ = json.Unmarshal(input, &j.call) // the hook has refused what cannot be read
	j.byPerson = byPerson.Load()
	return j
}

func (a *agent) beforeTool(ctx context.Context, asked request) json.RawMessage {
	j := a.judge(ctx, asked.Input, false)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.hooked = true
	if j.out.Specific.Permission != "deny" {
		a.passed[asked.Use] = j
	}
	return j.raw
}

func (a *agent) canUse(ctx context.Context, asked request) hosts.Behavior {
	a.mu.Lock()
	seen, passed := a.passed[asked.Use]
	delete(a.passed, asked.Use)
	if !a.hooked {
		a.failure = errNoGate
		child.Offer(a.changed, struct{}{})
	}
	a.mu.Unlock()
	if !passed {
		return hosts.Behavior{Behavior: "deny", Message: "mayi denied this call, because its hook was not shown it."}
	}
	verdict := seen.out.Specific
	unchanged := hosts.SameInput(seen.call.Input, asked.Input) || hosts.SameInput(verdict.NewInput, asked.Input)
	ourRule := asked.ReasonType == "rule" && asked.RuleSource == "flagSettings"
	usersRule := asked.ReasonType == "rule" && !ourRule
	if unchanged && (verdict.Permission == "allow" || ourRule) && (seen.byPerson || !usersRule) {
		return allow(asked.Input, verdict.NewInput)
	}
	// Another hook has rewritten the call, or Claude Code has its own reason to ask.
	seen.call.Event, seen.call.ID, seen.call.Input = "PermissionRequest", "", asked.Input
	input, _ := json.Marshal(seen.call) // its input was parsed before
	again := a.judge(ctx, input, usersRule).out.Specific.Prompt
	if again.Behavior != "allow" {
		return hosts.Behavior{Behavior: "deny", Message: cmp.Or(again.Message, "mayi could not have this call approved.")}
	}
	return allow(asked.Input, again.Input)
}

// allow lets a call run, with the input that its verdict gave it, if any.
func allow(input, replacement json.RawMessage) hosts.Behavior {
	if replacement != nil {
		input = replacement
	}
	return hosts.Behavior{Behavior: "allow", Input: input}
}
