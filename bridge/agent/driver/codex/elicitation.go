package codex

import (
	"context"
	"encoding/json"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

type elicited struct {
	Action  string    `json:"action"`
	Content *struct{} `json:"content"`
}

// elicitation answers an MCP server's own form, or Codex's question about a call to one of its tools.
func (g *gate) elicitation(ctx context.Context, about scope, params adapt.Fields) any {
	declined := elicited{Action: "decline"}
	message, _ := params.Take("message")
	summary, question := adapt.Question(message)
	var form struct {
		Required   []string
		Properties adapt.Fields
	}
	if summary == "" {
		g.decline(ctx, about, "Answer an MCP server", "The request had no message, so nobody was asked.")
		return declined
	}
	if params.Has("requestedSchema") && (json.Unmarshal(params["requestedSchema"], &form) != nil || len(form.Required) > 0) {
		g.decline(ctx, about, summary, "The form has required fields, which a yes by mail cannot fill.")
		return declined
	}
	if len(form.Properties) == 0 {
		params.Drop("requestedSchema")
	}
	params.Drop("mode", "elicitationId")
	request := wire.Request{Summary: summary, Kind: wire.KindElicitation, Tool: elicitingTool(params), Cwd: g.folder(about, params)}
	if g.spendToolCall(about, request.Tool) || g.ask(ctx, about, adapt.Explain(request, question, params.String())).Allowed {
		return elicited{Action: "accept", Content: &struct{}{}}
	}
	return declined
}

// elicitingTool is the scope of "always": one tool of a server, or that server's own forms.
// It is empty, which makes "always" count once, when Codex asks about something that it does not name.
func elicitingTool(params adapt.Fields) string {
	var server string
	var meta struct {
		Kind string `json:"codex_approval_kind"`
		Tool string `json:"tool_name"`
	}
	_ = json.Unmarshal(params["_meta"], &meta) // a server may put anything there
	switch {
	case json.Unmarshal(params["serverName"], &server) != nil:
		return ""
	case meta.Kind == "":
		return "elicitation:" + server
	case meta.Kind == "mcp_tool_call" && meta.Tool != "":
		return "mcp__" + server + "__" + meta.Tool
	}
	return ""
}
