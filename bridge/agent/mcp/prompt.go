package mcp

import (
	"context"
	"encoding/json"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/wire"
)

const promptSchema = `{
	"type": "object",
	"properties": {
		"tool_name": {"type": "string", "description": "the tool that would be called"},
		"input": {"type": "object", "description": "its arguments"},
		"tool_use_id": {"type": "string"}
	},
	"required": ["tool_name", "input"]
}`

// addPrompt goes without the SDK's typed tools. Their structuredContent would make
// Claude Code refuse every call, and they reject arguments that a later version adds.
func (s *server) addPrompt(protocol *sdk.Server) {
	protocol.AddTool(&sdk.Tool{
		Name:        "permission_prompt",
		Description: "For Claude Code's --permission-prompt-tool: asks a person by mail whether a tool call may go ahead. A model should call request_approval instead.",
		InputSchema: json.RawMessage(promptSchema),
	}, s.permissionPrompt)
}

func (s *server) permissionPrompt(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	approval, input := s.decidePrompt(ctx, call.Params.Arguments)
	answer := hosts.Behavior{Behavior: "deny", Message: adapt.Refusal(approval), Interrupt: approval.Stop}
	if approval.Allowed {
		answer = hosts.Behavior{Behavior: "allow", Input: input}
	}
	return text(string(adapt.JSON(answer))), nil
}

// decidePrompt also returns the input that the tool is to get, if that is part of the answer.
func (s *server) decidePrompt(ctx context.Context, arguments json.RawMessage) (wire.Approval, json.RawMessage) {
	var given struct {
		Tool  string       `json:"tool_name"`
		Input adapt.Fields `json:"input"`
	}
	if json.Unmarshal(arguments, &given) != nil || given.Tool == "" {
		return adapt.Refuse("Nobody was asked: the arguments must be tool_name, a string, and input, an object"), nil
	}
	ask := func(request wire.Request) wire.Approval {
		request.DropsNote = true
		return s.ask(ctx, request)
	}
	call := hosts.Call{Tool: given.Tool, Input: given.Input.JSON(), Cwd: s.cwd}
	if dialogue := hosts.Claude.Dialogue(call); dialogue != nil {
		approval, verdict := dialogue(call, ask)
		return approval, verdict.Input
	}
	request, err := hosts.Claude.Request(call)
	if err != nil {
		return adapt.Refuse("Nobody was asked: " + err.Error()), nil
	}
	// The prompt tool is not told the shell's folder. With this variable, each command starts in the project's.
	if request.Kind == wire.KindCommand && os.Getenv("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR") != "1" {
		request = adapt.Note(request, "fact.starting_folder", "")
	}
	return ask(request), nil
}
