package mcp

import (
	"context"
	"encoding/json"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mayi/mayi/bridge/internal/adapt"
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

// verdict is what Claude Code reads from a permission prompt tool.
type verdict struct {
	Behavior  string `json:"behavior"`
	Message   string `json:"message,omitempty"`
	Interrupt bool   `json:"interrupt,omitempty"`
}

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
	var approval wire.Approval
	if request, err := s.promptRequest(call.Params.Arguments); err != nil {
		approval = adapt.Refuse("Nobody was asked: " + err.Error())
	} else {
		approval = s.ask(ctx, request)
	}
	answer := verdict{Behavior: "deny", Message: adapt.Refusal(approval), Interrupt: approval.Stop}
	if approval.Allowed {
		answer = verdict{Behavior: "allow"}
	}
	encoded, err := json.Marshal(answer)
	return text(string(encoded)), err
}

func (s *server) promptRequest(arguments json.RawMessage) (wire.Request, error) {
	var call struct {
		Tool  string       `json:"tool_name"`
		Input adapt.Fields `json:"input"`
	}
	if json.Unmarshal(arguments, &call) != nil || call.Tool == "" {
		return wire.Request{}, errors.New("the arguments must be tool_name, a string, and input, an object")
	}
	request, err := adapt.ToolCall(call.Tool, call.Input, s.cwd)
	if request.Kind == wire.KindCommand { // the prompt tool is not told the folder
		request = adapt.Explain(request, adapt.Say(adapt.CodeStartingFolder, ""))
	}
	return request, err
}
