package hosts

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// Call is what a host writes to a hook's stdin.
type Call struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path"`

	// Subagent is empty for the main agent.
	Subagent string `json:"agent_id"`

	// ID is missing where the host asks in place of its user.
	ID    string          `json:"tool_use_id"`
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	// Claude Code sets the first and Gemini CLI the second when the tool is an MCP server's.
	MCPServer  *json.RawMessage `json:"mcp_server"`
	MCPContext *json.RawMessage `json:"mcp_context"`

	// Insists is set if the host asks because the user's own settings want a person asked about this call.
	Insists bool `json:"-"`

	// LastMessage is what the agent said at the end of its turn, or the error that ended it.
	LastMessage string `json:"last_assistant_message"`
	// Paused is set if the turn has ended, but work in the background will start another.
	Paused bool `json:"-"`
	// Wakers are for background commands, which may end soon or never. The transcript gains one of these texts when one ends.
	Wakers []string `json:"-"`
}

// Read decodes a hook's input. It fills in as much as it can, even with an error.
func (h *Host) Read(input []byte) (call Call, err error) {
	if h == nil || h.Decode == nil {
		err = json.Unmarshal(input, &call)
	} else {
		err = h.Decode(input, &call)
	}
	return call, err
}

// Foreign reports whether an MCP server, which may name its tools as it likes, has the tool.
func (c Call) Foreign() bool { return c.MCPServer != nil || c.MCPContext != nil }

// Fields is the tool's input.
func (c Call) Fields() (input adapt.Fields) {
	if len(c.Input) > 0 && json.Unmarshal(c.Input, &input) != nil {
		return adapt.Fields{"input": c.Input} // a free-form tool takes bare text
	}
	return input
}

// ReadOnly reports whether the call is to one of the host's read-only tools.
func (h *Host) ReadOnly(c Call) bool { return !c.Foreign() && slices.Contains(h.ReadOnlyTools, c.Tool) }

// Harmless reports whether the call is to one of the host's tools that touch nothing outside the agent.
func (h *Host) Harmless(c Call) bool {
	return !c.Foreign() && !slices.Contains(h.UnhookedTools, c.Tool) && grants.IsHarmless(h.Name, c.Tool, c.Input)
}

// Dialogue is nil unless the call puts a question, a plan or a message to the user.
func (h *Host) Dialogue(c Call) Dialogue {
	if c.Foreign() {
		return nil
	}
	return h.Dialogues[c.Tool]
}

// Request says what a call would do. It fails if the input does not say so for certain.
func (h *Host) Request(c Call) (request wire.Request, err error) {
	switch {
	case c.Foreign():
		return adapt.ForeignCall(c.Tool, c.Fields(), c.Cwd), nil
	case h.Translate != nil:
		request, err = h.Translate(c)
	default:
		request, err = adapt.ToolCall(c.Tool, c.Fields(), c.Cwd)
	}
	request.Opaque = request.Opaque || slices.Contains(h.UnhookedTools, c.Tool)
	return request, err
}

// Repeats reports whether the host asks, with second, about the call that it had shown as first.
func (h *Host) Repeats(first, second wire.Request) bool {
	switch {
	case h.AsksPerFile && first.Kind == wire.KindFileChange && second.Kind == wire.KindFileChange:
		return !slices.ContainsFunc(second.Paths, func(path string) bool { return !slices.Contains(first.Paths, path) })
	case first.Tool != second.Tool:
		return false
	case first.Command != "":
		return first.Command == second.Command && first.Cwd == second.Cwd
	}
	return SameInput(first.Arguments, second.Arguments)
}

// SameInput compares two inputs of a tool as values, since a host may write one in two ways.
func SameInput(first, second json.RawMessage) bool {
	var a, b any
	return json.Unmarshal(first, &a) == nil && json.Unmarshal(second, &b) == nil && reflect.DeepEqual(a, b)
}
