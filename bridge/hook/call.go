package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// maxInput holds the old and new text of a 1 MiB file at their most escaped, twice, as ZCode sends them.
	maxInput    = 32 << 20
	inputWithin = 10 * time.Second
)

// call is what every host writes to a hook's stdin.
type call struct {
	Event   string          `json:"hook_event_name"`
	Session string          `json:"session_id"`
	Cwd     string          `json:"cwd"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
	// Claude Code sets the first and Gemini CLI the second when the tool is an MCP server's.
	MCPServer  *json.RawMessage `json:"mcp_server"`
	MCPContext *json.RawMessage `json:"mcp_context"`
}

// readCall returns as much of the call as it could decode, even with an error.
func readCall(ctx context.Context, stdin io.Reader) (call, error) {
	type result struct {
		text []byte
		err  error
	}
	read := make(chan result, 1)
	go func() {
		text, err := io.ReadAll(io.LimitReader(stdin, maxInput+1))
		read <- result{text, err}
	}()
	var got result
	select {
	case got = <-read:
	case <-ctx.Done():
		got.err = context.Cause(ctx)
	case <-time.After(inputWithin):
		got.err = errors.New("it did not end")
	}
	if len(got.text) > maxInput {
		got.err = fmt.Errorf("it is over %d MiB", maxInput>>20)
	}
	var c call
	if got.err == nil {
		got.err = json.Unmarshal(got.text, &c)
	}
	if got.err != nil {
		return c, fmt.Errorf("reading the call from stdin: %w", got.err)
	}
	return c, nil
}

func (c call) check() error {
	if c.Tool == "" {
		return errors.New("stdin has no tool_name")
	}
	return nil
}

// foreign reports whether an MCP server, which may name its tools as it likes, has the tool.
func (c call) foreign() bool { return c.MCPServer != nil || c.MCPContext != nil }

// readOnly reports whether the host's own tool changes nothing but the agent's notes to itself.
func (c call) readOnly(host string) bool {
	var tools []string
	switch host {
	case claude:
		tools = []string{"Read", "Glob", "Grep", "ToolSearch", "TaskGet", "TaskList"}
	case codex:
		tools = []string{"view_image"}
	case gemini:
		tools = []string{"read_file", "read_many_files", "list_directory", "glob", "grep_search", "google_web_search", "get_internal_docs", "update_topic", "complete_task"}
	case zcode:
		tools = []string{"Read", "Glob", "Grep", "ToolSearch", "TodoRead"}
	}
	return !c.foreign() && slices.Contains(tools, c.Tool)
}

// unshowable is a fault of the model's call, and none of the hook's set-up.
type unshowable struct{ error }

func (c call) request() (request wire.Request, err error) {
	if c.Cwd == "" {
		if c.Cwd, err = os.Getwd(); err != nil {
			return wire.Request{}, err
		}
	}
	var input adapt.Fields
	if len(c.Input) > 0 && json.Unmarshal(c.Input, &input) != nil {
		input = adapt.Fields{"input": c.Input} // a free-form tool takes bare text
	}
	if c.foreign() {
		request = adapt.ForeignCall(c.Tool, input, c.Cwd)
	} else if request, err = adapt.ToolCall(c.Tool, input, c.Cwd); err != nil {
		return wire.Request{}, unshowable{err}
	} else if c.Event == permissionRequest && c.Tool == "apply_patch" {
		// At this event Codex gives the turn's folder, even for a patch that was made after a cd.
		request = adapt.Unanchored(request, input)
	}
	request.SessionID = c.Session
	return request, nil
}
