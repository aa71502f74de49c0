package hosts

import "encoding/json"

// Verdict is mayi's answer to a call.
type Verdict struct {
	Allow bool
	// Abstain goes with Allow, and leaves the call to the host's own permissions.
	Abstain bool
	// Reason goes with a denial, and Stop ends the whole run.
	Reason string
	Stop   bool
	// Remark is for the model, and Input replaces the tool's. Both go with an approval, and may be empty.
	Remark string
	Input  json.RawMessage
}

func (v Verdict) word() string {
	if v.Abstain {
		return ""
	}
	if v.Allow {
		return "allow"
	}
	return "deny"
}

// Output has every host's fields. Set only those that the event takes: Codex voids a
// denial that has a field it does not expect, or no reason.
type Output struct {
	Decision   string   `json:"decision,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Specific   specific `json:"hookSpecificOutput,omitzero"`
	Continue   *bool    `json:"continue,omitempty"`
	StopReason string   `json:"stopReason,omitempty"`
	// Copilot CLI has these at the top.
	Behavior  string `json:"behavior,omitempty"`
	Message   string `json:"message,omitempty"`
	Interrupt bool   `json:"interrupt,omitempty"`
	permission
}

type specific struct {
	Event string `json:"hookEventName"`
	permission
	Prompt Behavior `json:"decision,omitzero"`
}

// permission answers a before-tool event.
type permission struct {
	Permission       string          `json:"permissionDecision,omitempty"`
	PermissionReason string          `json:"permissionDecisionReason,omitempty"`
	Context          string          `json:"additionalContext,omitempty"`
	NewInput         json.RawMessage `json:"updatedInput,omitempty"`
}

// Behavior answers in place of the user at the host's prompt.
type Behavior struct {
	Behavior  string          `json:"behavior"`
	Message   string          `json:"message,omitempty"`
	Interrupt bool            `json:"interrupt,omitempty"`
	Input     json.RawMessage `json:"updatedInput,omitempty"`
}

const (
	preToolUse        = "PreToolUse"
	permissionRequest = "PermissionRequest"
)

// answerPreToolUse and answerPermissionRequest are the forms that Claude Code brought in, and others took over.
func answerPreToolUse(v Verdict) *Output {
	return &Output{Specific: specific{Event: preToolUse, permission: permission{Permission: v.word(), PermissionReason: v.Reason}}}
}

func answerPermissionRequest(v Verdict) *Output {
	return &Output{Specific: specific{Event: permissionRequest, Prompt: Behavior{Behavior: v.word(), Message: v.Reason}}}
}

// stopping adds the fields that end the run, if the verdict says so.
func (o *Output) stopping(v Verdict) *Output {
	if v.Stop {
		o.Continue, o.StopReason = new(false), v.Reason
	}
	return o
}

// Continue answers the end of a turn with more to do, in every host.
func Continue(reason string) *Output { return &Output{Decision: "block", Reason: reason} }

// InstructionLead stands before a person's instruction. Claude Code tells its model to follow what
// a hook asks, and to take what a hook relays as data. So the words are the hook's own instruction.
const InstructionLead = "Your report was mailed to the user, who has answered. Do not stop yet. Your next task is:\n\n"

// Bytes is the output as a line of JSON, or nothing if there is none.
func (o *Output) Bytes() []byte {
	if o == nil {
		return nil
	}
	encoded, _ := json.Marshal(o) // the input was parsed before, and the rest always encodes
	return append(encoded, '\n')
}
