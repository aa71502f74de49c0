package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/hook"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
)

// The gate has two parts. A PreToolUse hook judges each call, since only a hook is told the shell's folder and can pass
// on a note. But settings can turn hooks off while Claude Code still reports them applied, as CLAUDE_CODE_SIMPLE does.
// So a rule also makes it ask before every tool, and that question gets a yes only for a call that the hook has passed.
//
// The two tools that are denied would wake a program that is no longer there.
const settings = `{"permissions":{"ask":["*"],"deny":["CronCreate","ScheduleWakeup"]}}`

const initializeID = "mayi-initialize"

var errNoGate = errors.New("Claude Code did not run mayi's hook, so no tool was let through; look in its settings and environment for what turns hooks off, such as CLAUDE_CODE_SIMPLE")

// initialize registers the hook. Its timeout is the longest that Claude Code's timers hold, in seconds.
func initialize() outgoing {
	return outgoing{Type: "control_request", RequestID: initializeID, Request: json.RawMessage(
		`{"subtype":"initialize","hooks":{"PreToolUse":[{"hookCallbackIds":["mayi"],"timeout":2147483,"onFailure":"block"}]}}`)}
}

// gateError reads the answer to initialize.
func (r response) gateError() error {
	var taken struct {
		Applied bool `json:"hooks_applied"`
		Blocks  bool `json:"hook_on_failure_supported"`
	}
	switch {
	case r.Error != "":
		return fmt.Errorf("Claude Code did not take mayi's hook: %s", r.Error)
	case json.Unmarshal(r.Result, &taken) != nil || !taken.Applied || !taken.Blocks:
		return errors.New("this Claude Code cannot promise to block a call whose hook fails; update it with 'claude update'")
	}
	return nil
}

// request is a question of Claude Code's.
type request struct {
	Subtype string
	Use     string `json:"tool_use_id"`
	// Input is the hook's for hook_callback, and the tool's for can_use_tool.
	Input      json.RawMessage
	ReasonType string `json:"decision_reason_type"`
	RuleSource string `json:"decision_reason_rule_source"`
}

// judged is a call that the hook has not refused.
type judged struct {
	call hosts.Call
	// allowed is false if the hook left the call to Claude Code's own limits on reading.
	allowed bool
}

type gate struct {
	run  driver.Run
	send func(outgoing)
	fail func(error)

	mu      sync.Mutex
	pending map[string]context.CancelFunc
	// passed is keyed by the call's id.
	passed map[string]judged
	hooked bool
}

func newGate(run driver.Run, send func(outgoing), fail func(error)) *gate {
	return &gate{run: run, send: send, fail: fail, pending: map[string]context.CancelFunc{}, passed: map[string]judged{}}
}

// answer returns at once, and responds when the outcome is known.
func (g *gate) answer(id string, asked request) {
	ctx, cancel := context.WithCancel(g.run.Life)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pending[id] = cancel
	go func() {
		defer g.withdraw(id)
		reply := response{Subtype: "success", RequestID: id}
		switch asked.Subtype {
		case "hook_callback":
			reply.Result = g.beforeTool(ctx, asked)
		case "can_use_tool":
			reply.Result, _ = json.Marshal(g.canUse(ctx, asked)) // its input was parsed before
		default:
			reply.Subtype, reply.Error = "error", "mayi does not answer "+asked.Subtype
		}
		g.send(outgoing{Type: "control_response", Response: &reply})
	}()
}

func (g *gate) withdraw(id string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if cancel := g.pending[id]; cancel != nil {
		cancel()
		delete(g.pending, id)
	}
}

// judge answers a hook's input as the installed hook would.
func (g *gate) judge(ctx context.Context, input []byte) (out hosts.Output, raw json.RawMessage) {
	raw = hook.Answer(ctx, bytes.NewReader(input), hook.Options{Host: "claude", JudgeReads: true, NoGoal: true, Ask: g.run.Ask}).Stdout
	if json.Unmarshal(raw, &out) != nil {
		return hosts.Output{}, json.RawMessage("{}") // no opinion
	}
	return out, raw
}

func (g *gate) beforeTool(ctx context.Context, asked request) json.RawMessage {
	out, raw := g.judge(ctx, asked.Input)
	var call hosts.Call
	readable := json.Unmarshal(asked.Input, &call) == nil
	if out.Specific.NewInput != nil {
		call.Input = out.Specific.NewInput
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.hooked = true
	if readable && out.Specific.Permission != "deny" {
		g.passed[asked.Use] = judged{call, out.Specific.Permission == "allow"}
	}
	return raw
}

// permission answers can_use_tool.
type permission struct {
	Behavior string          `json:"behavior"`
	Message  string          `json:"message,omitempty"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
}

func (g *gate) canUse(ctx context.Context, asked request) permission {
	g.mu.Lock()
	seen, passed := g.passed[asked.Use]
	delete(g.passed, asked.Use)
	hooked := g.hooked
	g.mu.Unlock()
	if !hooked {
		g.fail(errNoGate)
	}
	onlyOurRule := asked.ReasonType == "rule" && asked.RuleSource == "flagSettings"
	switch {
	case !passed:
		return permission{Behavior: "deny", Message: "mayi denied this call, because its hook was not shown it."}
	case sameJSON(seen.call.Input, asked.Input) && (seen.allowed || onlyOurRule):
		return permission{Behavior: "allow", Input: asked.Input}
	}
	// Another hook has rewritten the call, or Claude Code has its own reason to ask.
	seen.call.Event, seen.call.Input = "PermissionRequest", asked.Input
	input, _ := json.Marshal(seen.call) // its input was parsed before
	out, _ := g.judge(ctx, input)
	if out.Specific.Prompt.Behavior != "allow" {
		return permission{Behavior: "deny", Message: cmp.Or(out.Specific.Prompt.Message, "mayi could not have this call approved.")}
	}
	if out.Specific.Prompt.Input != nil {
		asked.Input = out.Specific.Prompt.Input
	}
	return permission{Behavior: "allow", Input: asked.Input}
}

func sameJSON(a, b json.RawMessage) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}
