package hook

import (
	"encoding/json"
	"fmt"

	"github.com/mayi/mayi/bridge/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	claude = "claude"
	codex  = "codex"
	gemini = "gemini"
	zcode  = "zcode"

	preToolUse        = "PreToolUse"
	permissionRequest = "PermissionRequest"
	beforeTool        = "BeforeTool"

	// exitDeny is the only code that blocks. Hosts take 1 for a broken hook, and run the tool.
	exitDeny = 2
)

// dialect is how one host wants one event answered.
type dialect struct{ host, event string }

// output has every host's fields. Set only those of the dialect: Codex voids a
// denial that has a field it does not expect, or no reason.
type output struct {
	Decision   string   `json:"decision,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Specific   specific `json:"hookSpecificOutput,omitzero"`
	Continue   *bool    `json:"continue,omitempty"`
	StopReason string   `json:"stopReason,omitempty"`
}

type specific struct {
	Event    string   `json:"hookEventName"`
	Decision string   `json:"permissionDecision,omitempty"`
	Reason   string   `json:"permissionDecisionReason,omitempty"`
	Prompt   behavior `json:"decision,omitzero"`
}

type behavior struct {
	Behavior  string `json:"behavior"`
	Message   string `json:"message,omitempty"`
	Interrupt bool   `json:"interrupt,omitempty"`
}

func (d dialect) check() error {
	var known bool
	switch d.host {
	case claude, codex, zcode:
		known = d.event == preToolUse || d.event == permissionRequest
	case gemini:
		known = d.event == beforeTool
	default:
		return fmt.Errorf("the host %q is none of claude, codex, gemini and zcode", d.host)
	}
	if !known {
		return fmt.Errorf("%q is not an event on which %s asks before a tool", d.event, d.host)
	}
	return nil
}

func (d dialect) allow() Reply {
	if d.host == codex && d.event == preToolUse {
		return Reply{} // Codex counts "allow" here as a failure of the hook
	}
	return Reply{Stdout: d.verdict("allow", "").encode()}
}

// deny says no in three ways at once, because each of them alone is ignored by some host.
func (d dialect) deny(approval wire.Approval) Reply {
	reason := "mayi denied this call. " + adapt.Refusal(approval)
	out := d.verdict("deny", reason)
	switch {
	case !approval.Stop:
	case d.host == claude && d.event == permissionRequest:
		out.Specific.Prompt.Interrupt = true
	case d.host == claude || d.host == gemini:
		out.Continue, out.StopReason = new(false), reason
	}
	return Reply{Stdout: out.encode(), Stderr: reason, ExitCode: exitDeny}
}

func (d dialect) verdict(word, reason string) output {
	switch {
	// Gemini runs the tool on any other JSON, so its event counts even under the wrong host's name.
	case d.host == gemini || d.event == beforeTool:
		return output{Decision: word, Reason: reason}
	case d.event == permissionRequest:
		return output{Specific: specific{Event: permissionRequest, Prompt: behavior{Behavior: word, Message: reason}}}
	default:
		return output{Specific: specific{Event: preToolUse, Decision: word, Reason: reason}}
	}
}

func (o output) encode() []byte {
	encoded, _ := json.Marshal(o) // strings and booleans always encode
	return append(encoded, '\n')
}
