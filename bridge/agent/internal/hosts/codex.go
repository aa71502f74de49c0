package hosts

import (
	"encoding/json"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

var codex = Host{
	Name: "codex",
	Events: []Event{
		{Name: preToolUse, Role: BeforeTool, CarriesRemark: true, Answer: answerCodexPreToolUse},
		{Name: permissionRequest, Role: WhenAsked, Answer: answerPermissionRequest},
		{Name: "Stop", Role: TurnEnd},
		{Name: "SessionEnd", Role: SessionEnd},
	},
	Translate:     translateCodex,
	ReadOnlyTools: []string{"view_image"},
	Prompt:        codexPrompt, PromptMark: `"user"`,
	Settings: Settings{
		Variable: "CODEX_HOME", Folder: ".codex", File: "hooks.json",
		Hooks: []string{"hooks"}, Default: WhenAsked,
		Entry: blockingEntry, FailsClosed: blocksOnFailure, Wait: waitInSeconds,
		Trusts: true,
		Notices: map[Role]Notice{WhenAsked: {
			"This hook misses all that Codex runs in its sandbox without asking.",
			"To judge every call, run 'mayi install codex --every-call'.",
		}},
	},
}

// answerCodexPreToolUse never says "allow", which Codex counts as a failure of the hook.
func answerCodexPreToolUse(v Verdict) *Output {
	switch {
	case !v.Allow:
		return answerPreToolUse(v)
	case v.Remark != "":
		return &Output{Specific: specific{Event: preToolUse, permission: permission{Context: v.Remark}}}
	}
	return nil
}

func translateCodex(c Call) (wire.Request, error) {
	request, err := adapt.ToolCall(c.Tool, c.Fields(), c.Cwd)
	if err == nil && c.Event == permissionRequest && c.Tool == "apply_patch" {
		// At this event Codex gives the turn's folder, even for a patch that was made after a cd.
		request = adapt.Unanchored(request, c.Fields())
	}
	return request, err
}

func codexPrompt(line []byte) string {
	var record struct {
		Type    string `json:"type"`
		Payload struct {
			Role    string          `json:"role"`
			Content json.RawMessage `json:"content"`
		} `json:"payload"`
	}
	if json.Unmarshal(line, &record) != nil || record.Type != "response_item" || record.Payload.Role != "user" {
		return ""
	}
	if prompt := typed(record.Payload.Content); !strings.HasPrefix(prompt, "# AGENTS.md instructions") {
		return prompt
	}
	return ""
}
