package acp

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/tailscale/hujson"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/relay"
	"github.com/mayi/mayi/bridge/agent/hook"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// OpenCode runs OpenCode with a plugin as its gate. Its own requests would not do: they leave
// out most of a call's arguments, and those of a subagent never reach the client.
var OpenCode = &driver.Driver{
	Name: "opencode", Title: "OpenCode", Command: []string{"opencode", "acp"}, Open: openOpenCode,
	Interactive: func(id string) []string { return []string{"opencode", "--session", id} },
}

//go:embed opencode.ts
var openCodePlugin []byte

// openCodeVariable holds settings that are laid over the user's and the project's.
const openCodeVariable = "OPENCODE_CONFIG_CONTENT"

type openCodeCall struct {
	Tool, CallID string
	Args         adapt.Fields
}

func openOpenCode(ctx context.Context, run *driver.Run) (driver.Agent, error) {
	plugin := filepath.Join(run.Folder, "mayi.ts")
	if err := os.WriteFile(plugin, openCodePlugin, 0o600); err != nil {
		return nil, err
	}
	settings, err := withPlugin(run.Getenv(openCodeVariable), plugin)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", openCodeVariable, err)
	}
	a := &agent{run: run}
	var loaded atomic.Bool
	gate, err := relay.Listen(run, func(ctx context.Context, input json.RawMessage) hook.Response {
		if string(input) == "{}" {
			loaded.Store(true)
			return hook.Response{}
		}
		return a.answerPlugin(ctx, input)
	})
	if err != nil {
		return nil, err
	}
	if err := a.open(ctx, run.Command, openCodeVariable+"="+settings, "MAYI_GATE="+gate.Socket); err != nil {
		return nil, err
	}
	if !loaded.Load() {
		return nil, errors.New("mayi's plugin was not loaded, so OpenCode would run tools unasked; --pure and OPENCODE_PURE turn plugins off")
	}
	return a, nil
}

func withPlugin(settings, plugin string) (string, error) {
	var fields adapt.Fields
	var plugins []json.RawMessage
	standard, err := hujson.Standardize([]byte(cmp.Or(settings, "{}")))
	if err = cmp.Or(err, json.Unmarshal(standard, &fields)); err != nil || fields == nil {
		return "", cmp.Or(err, errors.New("it is not an object"))
	}
	_ = json.Unmarshal(fields["plugin"], &plugins) // there may be none
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(plugin)}
	fields["plugin"], err = json.Marshal(append(plugins, wire.Text(address.String())))
	return string(fields.JSON()), err
}

func (a *agent) answerPlugin(ctx context.Context, input json.RawMessage) hook.Response {
	var call openCodeCall
	err := json.Unmarshal(input, &call)
	request, unshown := call.request(a.run.Dir)
	if err = cmp.Or(err, unshown); err != nil {
		return relay.Deny("Nobody was asked: " + err.Error())
	}
	request.DropsNote = true
	if approval := a.run.Ask(ctx, request); !approval.Allowed {
		return relay.Deny(adapt.Refusal(approval))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.turn != nil { // OpenCode's own settings may have it ask as well
		a.turn.passed[call.CallID] = true
	}
	return hook.Response{}
}

// request shows each tool as its like in Claude Code.
func (c openCodeCall) request(cwd string) (wire.Request, error) {
	likes := map[string]string{
		"bash": "Bash", "edit": "Edit", "write": "Write", "apply_patch": "apply_patch", "read": "Read", "glob": "Glob", "grep": "Grep",
		"webfetch": "WebFetch", "websearch": "WebSearch", "todowrite": "TodoWrite", "task": "Task", "skill": "skill",
	}
	like, known := likes[c.Tool]
	if !known {
		return adapt.ForeignCall(c.Tool, c.Args, cwd), nil
	}
	request, err := adapt.ToolCall(like, c.Args.Renamed(
		"workdir", "dir_path", "filePath", "file_path", "oldString", "old_string", "newString", "new_string", "replaceAll", "replace_all", "patchText", "command",
	), cwd)
	request.ReadOnly = like == "Read" || like == "Glob" || like == "Grep" || grants.IsHarmless("opencode", like, c.Args.JSON())
	return request, err
}
