package hosts

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

var codex = Host{
	Name: "codex", Title: "Codex",
	Events: []Event{
		{Name: preToolUse, Role: BeforeTool, CarriesRemark: true, Answer: answerCodexPreToolUse},
		{Name: permissionRequest, Role: WhenAsked, Answer: answerPermissionRequest},
		{Name: "Stop", Role: TurnEnd},
		{Name: "SessionEnd", Role: SessionEnd},
	},
	Decode: decodeCodex, Translate: translateCodex, Converse: codexDialogue,
	Root: codexRoot, LeavesCallsWaiting: true,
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
	if c.Tool == "apply_patch" { // Codex trims it before it asks a second time
		patch, _ := input.Take("command")
		input = input.With("command", strings.TrimSpace(patch))
	}
	request, err := adapt.ToolCall(c.Tool, input, c.Cwd)
	if err == nil && c.Event == permissionRequest && c.Tool == "apply_patch" {
		// At this event Codex gives the turn's folder, even for a patch that was made after a cd.
		request = adapt.Unanchored(request, c.Fields())
	}
	return request, err
}

// codexDialogue mails what the model has for the user. Codex would only print it, and take no answer.
func codexDialogue(c Call) Dialogue {
	switch c.Tool {
	case "request_user_input_async", "request_user_input":
		return func(ask adapt.Asker) (wire.Approval, Verdict) {
			approval, answers := adapt.AskAll(c.Tool, codexQuestions(c), c.Cwd, ask)
			if approval.Allowed && c.Tool == "request_user_input" { // if it ran, it would ask again at Codex's own prompt
				approval.Allowed, approval.Reason = false, "It is not needed, since the user has answered by mail."+answers.String()
			}
			return approval, Verdict{Remark: "The user has answered by mail." + answers.String()}
		}
	case "send_message_to_user_async":
		return func(ask adapt.Asker) (wire.Approval, Verdict) {
			message, _ := c.Fields().Take("message")
			report := adapt.Report(message, c.Cwd)
			report.NoReply = true
			approval := ask(report)
			approval.Allowed = approval.Status == wire.StatusSent
			return approval, Verdict{}
		}
	}
	return nil
}

// codexQuestions is empty unless all can be read.
func codexQuestions(c Call) (questions []adapt.UserQuestion) {
	var asked []struct {
		Title    string         `json:"title"`
		Question string         `json:"question"`
		Choices  []adapt.Choice `json:"options"`
	}
	if json.Unmarshal(c.Fields()["questions"], &asked) != nil {
		return nil
	}
	for _, each := range asked {
		questions = append(questions, adapt.UserQuestion{Text: cmp.Or(each.Question, each.Title), Choices: each.Choices})
	}
	return questions
}
