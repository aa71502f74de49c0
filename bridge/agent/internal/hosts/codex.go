package hosts

import (
	"encoding/json"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// Codex is OpenAI's Codex CLI.
var Codex = Host{
	Name: "codex", Title: "Codex",
	Events: []Event{
		{Name: preToolUse, Role: BeforeTool, CarriesRemark: true, Answer: answerCodexPreToolUse},
		{Name: permissionRequest, Role: WhenAsked, Answer: answerPermissionRequest},
		{Name: "Stop", Role: TurnEnd},
		{Name: "SessionEnd", Role: SessionEnd},
	},
	Decode: decodeCodex, Translate: translateCodex,
	// Codex would only print what the model has for the user, and take no answer.
	Dialogues: map[string]Dialogue{"request_user_input": codexQuestions, "request_user_input_async": codexQuestions, "send_message_to_user_async": codexMessage},
	Root:      codexRoot, LeavesCallsWaiting: true,
	Sandbox:       &Sandbox{Leaves: codexLeaves, Retries: codexRetries},
	ReadOnlyTools: []string{"view_image"},
	Prompt:        codexPrompt, PromptMark: `"user"`,
	NoteCommands: noteCodexCommands,
	Settings: Settings{
		Variable: "CODEX_HOME", Folder: ".codex", File: "hooks.json",
		Hooks: []string{"hooks"}, Gate: WhenAsked,
		Entry: blockingEntry, FailsClosed: blocksOnFailure, Wait: waitInSeconds,
		Trusts: true,
		Notices: map[Role]Notice{WhenAsked: {
			"This hook misses all that Codex runs in its sandbox without asking.",
			"To judge every call, run 'mayi install codex'.",
		}},
	},
}

// answerCodexPreToolUse says "allow" only with a new input. Without one, Codex counts that as a failure of the hook.
func answerCodexPreToolUse(v Verdict) *Output {
	switch {
	case !v.Allow:
		return answerPreToolUse(v)
	case v.Input != nil:
		return &Output{Specific: specific{Event: preToolUse, permission: permission{Permission: v.word(), Context: v.Remark, NewInput: v.Input}}}
	case v.Remark != "":
		return &Output{Specific: specific{Event: preToolUse, permission: permission{Context: v.Remark}}}
	}
	return nil
}

// codexNamespaces are glued to the names of their tools, by those models that have them. Rules know a tool by one name.
var codexNamespaces = []string{"collaboration", "multi_agent_v1", "clock"}

func decodeCodex(input []byte, call *Call) error {
	err := json.Unmarshal(input, call)
	for _, namespace := range codexNamespaces {
		call.Tool = strings.TrimPrefix(call.Tool, namespace)
	}
	return err
}

func translateCodex(c Call) (wire.Request, error) {
	input := c.Fields()
	if patch := input.Text("command"); c.Tool == "apply_patch" && patch != "" { // Codex trims it before it asks a second time
		input["command"] = adapt.JSON(strings.TrimSpace(patch))
	}
	request, err := adapt.ToolCall(c.Tool, input, c.Cwd)
	if err == nil && c.Event == permissionRequest && c.Tool == "apply_patch" {
		// At this event Codex gives the turn's folder, even for a patch that was made after a cd.
		request = adapt.Unanchored(request, c.Fields())
	}
	return request, err
}

func codexQuestions(c Call, ask adapt.Asker) (wire.Approval, Verdict) {
	approval, answers := adapt.AskAll(c.Tool, c.Fields()["questions"], c.Cwd, ask)
	if approval.Allowed && c.Tool == "request_user_input" { // if it ran, it would ask again at Codex's own prompt
		approval.Allowed, approval.Reason = false, "It is not needed, since the user has answered by mail."+answers.String()
	}
	return approval, Verdict{Remark: "The user has answered by mail." + answers.String()}
}

func codexMessage(c Call, ask adapt.Asker) (wire.Approval, Verdict) {
	report := adapt.Report(c.Fields().Text("message"), c.Cwd)
	report.NoReply = true
	approval := ask(report)
	approval.Allowed = approval.Status == wire.StatusSent
	return approval, Verdict{}
}
