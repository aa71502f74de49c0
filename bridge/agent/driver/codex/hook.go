package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path"
	"slices"

	"mvdan.cc/sh/v3/shell"

	"github.com/mayi/mayi/bridge/agent/hook"
	"github.com/mayi/mayi/bridge/wire"
)

// The app-server does not ask about what a rule of the user's or the project's allows, nor about a tool that calls
// itself read-only. So the driver has a hook judge every call first. If the server then asks about one
// that has passed, and for no more than was judged, the same yes counts.

// askedByServer are the tools that do nothing but speak to the user, which the server tells its client of.
var askedByServer = []string{"request_permissions", "request_user_input", "request_user_input_async", "send_message_to_user_async", "send_user_message_async"}

func (a *agent) answerHook(ctx context.Context, input json.RawMessage) hook.Response {
	var call struct {
		Thread   string `json:"session_id"`
		Subagent string `json:"agent_id"`
		Item     string `json:"tool_use_id"`
		Tool     string `json:"tool_name"`
	}
	if json.Unmarshal(input, &call) == nil && slices.Contains(askedByServer, call.Tool) {
		return hook.Response{}
	}
	ask := func(ctx context.Context, request wire.Request) wire.Approval {
		thread := cmp.Or(call.Subagent, call.Thread)
		defer a.holdModel(ctx, thread)()
		approval := a.run.Ask(ctx, request)
		if approval.Inside {
			request.Command = a.confined(request.Command)
		}
		if approval.Allowed {
			a.gate.pass(item{thread, call.Item}, request)
		}
		return approval
	}
	return hook.Answer(ctx, bytes.NewReader(input), hook.Options{Host: "codex", Ask: ask, JudgeReads: true, NoGoal: true, Confined: a.run.Sandbox != nil, Confine: a.confine})
}

// holdModel stops the clock of a call that is made from code. Otherwise the model
// would be told after 30 seconds that it is still running, and might end its turn and so drop it.
func (a *agent) holdModel(ctx context.Context, thread string) (release func()) {
	if a.server.Call(ctx, "thread/increment_elicitation", turnParams{Thread: thread}, nil) != nil && ctx.Err() == nil {
		return func() {} // the call is gated all the same
	}
	return func() { _ = a.server.Call(a.run.Life, "thread/decrement_elicitation", turnParams{Thread: thread}, nil) }
}

func (g *gate) pass(id item, judged wire.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.passed[id] = judged
}

// judged is the request as which the hook has passed the item. It is zero if it has not.
func (g *gate) judged(about scope) wire.Request {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.passed[item{about.Thread, about.Item}]
}

// sameCommand reports whether asked is the judged command in a shell of the system's. The model may choose the shell, and the hook is not told.
func sameCommand(judged, asked wire.Request) bool {
	words, err := shell.Fields(asked.Command, func(string) string { return "(not known)" })
	if err != nil || len(words) != 3 || asked.Kind != wire.KindCommand || asked.Tool != judged.Tool || asked.Cwd != judged.Cwd {
		return false
	}
	folder, name := path.Split(words[0])
	trusted := words[0] == os.Getenv("SHELL") || slices.Contains([]string{"/bin/", "/usr/bin/"}, folder)
	return trusted && slices.Contains([]string{"bash", "zsh", "sh"}, name) && (words[1] == "-lc" || words[1] == "-c") && words[2] == judged.Command
}

// samePatch reports whether asked changes no file that the judged patch does not.
func samePatch(judged, asked wire.Request) bool {
	return asked.Tool == judged.Tool && !slices.ContainsFunc(asked.Paths, func(path string) bool { return !slices.Contains(judged.Paths, path) })
}

// spendToolCall reports whether the hook has passed a running call to that MCP tool. Codex's question
// names no item, and an MCP server could imitate it, so each pass answers it only once.
func (g *gate) spendToolCall(about scope, tool string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for id, running := range g.started {
		if _, passed := g.passed[id]; passed && id.thread == about.Thread && running.mcpTool() == tool && tool != "" {
			delete(g.passed, id)
			return true
		}
	}
	return false
}
