package codex

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// These name, for rules and "always", the requests of the app-server that belong to no tool.
const networkTool, permissionsTool = "network_access", "request_permissions"

// answerers wait for the outcome of one of the server's requests, and return the result to send.
var answerers = map[string]func(g *gate, ctx context.Context, about scope, params adapt.Fields) any{
	"item/commandExecution/requestApproval": (*gate).command,
	"item/fileChange/requestApproval":       (*gate).fileChange,
	"item/permissions/requestApproval":      (*gate).permissions,
	"mcpServer/elicitation/request":         (*gate).elicitation,
	"item/tool/requestUserInput":            (*gate).userInput,
}

type decision struct {
	Decision string `json:"decision"`
}

// decide never says acceptForSession or amends a policy: Codex would then stop
// asking, and the grant could not be revoked.
func decide(approval wire.Approval) decision {
	switch {
	case approval.Allowed:
		return decision{"accept"}
	case approval.Stop:
		return decision{"cancel"}
	default:
		return decision{"decline"}
	}
}

// command names its tool as Codex's hooks do, so that one rule serves both. Network
// access and terminal input get names of their own, which an "always" for commands does not cover.
func (g *gate) command(ctx context.Context, about scope, params adapt.Fields) any {
	params.Drop("commandActions", "availableDecisions", "proposedExecpolicyAmendment", "proposedNetworkPolicyAmendments")
	if string(params["kind"]) == `"command"` {
		params.Drop("kind")
	}
	if params != nil && !params.Has("kind") && !params.Has("networkApprovalContext") && about.Approval == "" {
		g.action(about).complete(params)
	}
	command, _ := params.Take("command")
	request := adapt.Command(command, g.folder(about, params))
	request.Tool = "Bash"
	var network struct{ Host string }
	switch {
	case json.Unmarshal(params["networkApprovalContext"], &network) == nil && network.Host != "":
		request.Tool, request.Phrase = networkTool, adapt.Say("summary.connect", network.Host)
	case strings.TrimSpace(command) == "":
		return decide(g.decline(ctx, about, "Run a command", "The request did not say which, so nobody was asked."))
	case string(params["kind"]) == `"writeStdin"`:
		request.Tool, request.Phrase = "write_stdin", adapt.Say("summary.type_in_terminal", "")
	}
	if params.Has("networkApprovalContext") || params.Has("additionalPermissions") {
		request.Kind = wire.KindPermissions // or a rule that allows the command would grant these with it
	}
	if about.Approval == "" && sameCommand(g.judged(about), request) {
		return decide(wire.Approval{Allowed: true})
	}
	return decide(g.ask(ctx, about, adapt.WithArguments(request, params)))
}

// complete gives a request what it has left for its item to say.
func (a action) complete(params adapt.Fields) {
	for name, value := range map[string]string{"command": a.Command, "cwd": a.Cwd} {
		if !params.Has(name) && value != "" {
			params[name] = wire.Text(value)
		}
	}
}

type fileChange struct {
	Path string
	Kind struct {
		Type     string
		MovePath string `json:"move_path"`
	}
	// Diff is the bare text of a file that is added or deleted.
	Diff string
}

func (c fileChange) change(cwd string) adapt.Change {
	path, moveTo := adapt.Absolute(cwd, c.Path), c.Kind.MovePath
	switch c.Kind.Type {
	case "add":
		return adapt.Added(path, c.Diff)
	case "delete":
		return adapt.Deleted(path, c.Diff)
	}
	if moveTo != "" {
		moveTo = adapt.Absolute(cwd, moveTo)
	}
	return adapt.Patched(path, moveTo, c.Diff)
}

func (g *gate) fileChange(ctx context.Context, about scope, params adapt.Fields) any {
	patch := g.action(about).Changes
	if len(patch) == 0 || params == nil {
		return decide(g.decline(ctx, about, "Change files", "The app-server did not say what would change, so nobody was asked."))
	}
	cwd := g.folder(about, params)
	var changes []adapt.Change
	for _, each := range patch {
		changes = append(changes, each.change(cwd))
	}
	root, _ := params.Take("grantRoot")
	request := adapt.WithArguments(adapt.FileChanges(cwd, changes), params)
	request.Tool = "apply_patch"
	if root != "" {
		request = adapt.Warn(request, "fact.grant_root", root)
		request.Paths = append(request.Paths, root)
	}
	if root == "" && samePatch(g.judged(about), request) {
		return decide(wire.Approval{Allowed: true})
	}
	approval := g.ask(ctx, about, request)
	if approval.Allowed && !slices.Equal(patch, g.action(about).Changes) {
		return decide(g.decline(ctx, about, approval.Summary, "The patch changed after it was shown."))
	}
	return decide(approval)
}
