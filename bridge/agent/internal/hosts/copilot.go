package hosts

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

var copilotFiles = Settings{Variable: "COPILOT_HOME", Folder: ".copilot", File: "session-state"}

// Copilot CLI has no Root: its COPILOT_PROJECT_DIR follows any .git above, also one in the home or the temporary folder.
var Copilot = Host{
	Name: "copilot", Title: "Copilot CLI",
	Events: []Event{
		{Name: "preToolUse", Role: BeforeTool, CarriesRemark: true, Answer: func(v Verdict) *Output {
			return &Output{permission: permission{Permission: v.word(), PermissionReason: v.Reason, Context: v.Remark}}
		}},
		{Name: "permissionRequest", Role: WhenAsked, Answer: func(v Verdict) *Output {
			return &Output{Behavior: v.word(), Message: v.Reason, Interrupt: v.Stop}
		}},
		{Name: "sessionEnd", Role: SessionEnd},
	},
	Decode: decodeCopilot, Translate: translateCopilot,
	ReadOnlyTools: []string{"view", "glob", "grep", "rg"},
	AsksPerFile:   true,
	Prompt:        copilotPrompt, PromptMark: `"user.message"`,
	NoteCommands: noteCopilotCommands,
	Settings: Settings{
		Variable: copilotFiles.Variable, Folder: copilotFiles.Folder, File: "hooks/mayi.json", Own: true,
		Hooks: []string{"hooks"}, Flat: true, Gate: WhenAsked,
		Entry: func(l Launch) (Entry, error) {
			line, err := l.line()
			return Entry{Type: "command", Bash: line, TimeoutSec: int64(l.Wait.Seconds())}, err
		},
		FailsClosed: func(Entry) bool { return true },
		Wait:        func(e Entry) time.Duration { return time.Duration(cmp.Or(e.TimeoutSec, 30)) * time.Second },
		Required:    &Value{Path: []string{"version"}, JSON: "1", Purpose: "the version of the file's format"},
		Off:         &Value{Path: []string{"disableAllHooks"}, JSON: "true"},
		Notices: map[Role]Notice{WhenAsked: {
			"This hook misses all that Copilot CLI allows by itself.",
			"To judge every call, run 'mayi install copilot'.",
		}},
	},
}

// decodeCopilot tells most events by their fields, since only one of them gives its name.
func decodeCopilot(input []byte, call *Call) error {
	var in struct {
		Event   string `json:"hookName"`
		Session string `json:"sessionId"`
		// Parent is set for a subagent, which has an id of its own. A stop of the session must reach it.
		Parent string          `json:"parentAgentId"`
		Cwd    string          `json:"cwd"`
		Tool   string          `json:"toolName"`
		Input  json.RawMessage `json:"toolInput"`
		Args   json.RawMessage `json:"toolArgs"`
		Reason string          `json:"reason"`
	}
	err := json.Unmarshal(input, &in)
	in.Session = cmp.Or(in.Parent, in.Session)
	*call = Call{Event: in.Event, Session: in.Session, Cwd: in.Cwd, Tool: in.Tool, Input: in.Input}
	switch {
	case in.Event != "":
	case in.Args != nil:
		call.Event, call.Input = "preToolUse", in.Args
	case in.Input != nil:
		call.Event = "permissionRequest"
	case in.Reason != "" && in.Tool == "":
		call.Event = "sessionEnd"
	}
	if sessions, err := copilotFiles.Path(); err == nil && filepath.IsLocal(in.Session) {
		call.Transcript = filepath.Join(sessions, in.Session, "events.jsonl")
	}
	return err
}

// translateCopilot shows each tool as its like in Claude Code.
func translateCopilot(c Call) (request wire.Request, err error) {
	input := c.Fields()
	like := input.Renamed("path", "file_path", "file_text", "content", "old_str", "old_string", "new_str", "new_string")
	switch {
	case c.Tool == "bash" || c.Tool == "powershell":
		request, err = adapt.ToolCall("Bash", input, c.Cwd)
	case c.Tool == "edit" && input.Has("diff"):
		request, err = copilotDiff(c.Fields(), c.Cwd)
	case c.Tool == "edit":
		request, err = adapt.ToolCall("Edit", like, c.Cwd)
	case c.Tool == "create":
		request, err = adapt.ToolCall("Write", like, c.Cwd)
	case c.Tool == "view":
		request, err = adapt.ToolCall("Read", like, c.Cwd)
	case c.Tool == "apply_patch":
		request, err = adapt.ToolCall(c.Tool, input.Renamed("input", "command", "patch", "command"), c.Cwd)
	case c.Tool == "glob" || c.Tool == "grep" || c.Tool == "rg" || c.Tool == "report_intent" || c.Tool == "update_todo" || c.Tool == "web_fetch":
		return adapt.ToolCall(c.Tool, input, c.Cwd)
	default:
		return adapt.ForeignCall(c.Tool, input, c.Cwd), nil
	}
	request.Tool, request.Arguments = c.Tool, input.JSON()
	return request, err
}

func copilotDiff(input adapt.Fields, cwd string) (wire.Request, error) {
	path, _ := input.Take("file_path")
	diff, _ := input.Take("diff")
	if path == "" {
		return wire.Request{}, errors.New("the edit names no file")
	}
	if _, hunks, found := strings.Cut(diff, "\n@@"); found {
		diff = "@@" + hunks
	}
	change := adapt.Patched(adapt.Absolute(cwd, path), "", diff)
	return adapt.WithClimbs(adapt.WithArguments(adapt.FileChanges(cwd, []adapt.Change{change}), input), path), nil
}

func copilotPrompt(line []byte) string {
	var record struct {
		Type string `json:"type"`
		Data struct {
			Content json.RawMessage `json:"content"`
		} `json:"data"`
	}
	if json.Unmarshal(line, &record) != nil || record.Type != "user.message" {
		return ""
	}
	return typed(record.Data.Content)
}
