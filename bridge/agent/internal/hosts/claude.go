package hosts

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

var claude = Host{
	Name: "claude",
	Events: []Event{
		{Name: preToolUse, Role: BeforeTool, CarriesRemark: true, Answer: func(v Verdict) *Output {
			out := answerPreToolUse(v).stopping(v)
			out.Specific.Context, out.Specific.NewInput = v.Remark, v.Input
			return out
		}},
		{Name: permissionRequest, Role: WhenAsked, Answer: func(v Verdict) *Output {
			out := answerPermissionRequest(v)
			out.Specific.Prompt.Interrupt, out.Specific.Prompt.Input = v.Stop, v.Input
			return out
		}},
		{Name: "Stop", Role: TurnEnd},
		{Name: "SessionEnd", Role: SessionEnd},
	},
	Decode:        decodeClaude,
	ReadOnlyTools: []string{"Read", "Glob", "Grep", "ToolSearch", "TaskGet", "TaskList"},
	RootVariable:  "CLAUDE_PROJECT_DIR",
	Prompt:        claudePrompt, PromptMark: `"user"`,
	Settings: Settings{
		Variable: "CLAUDE_CONFIG_DIR", Folder: ".claude", File: "settings.json",
		ProjectFiles: []string{".claude/settings.local.json", ".claude/settings.json"},
		SkipsMark:    true, Hooks: []string{"hooks"}, Default: WhenAsked,
		Entry: claudeEntry, FailsClosed: blocksOnFailure, Wait: waitInSeconds,
		ForFollowUp: &Value{
			Path: []string{"env", "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"}, JSON: `"1000"`,
			Purpose: "since Claude Code would drop the ninth instruction in a row",
		},
		Off:     &Value{Path: []string{"disableAllHooks"}, JSON: "true"},
		Invalid: invalidForClaude,
		Notices: map[Role]Notice{WhenAsked: {
			"This hook misses all that Claude Code allows by itself. That is most calls in auto mode, in which interactive sessions start.",
			"To judge every call, run 'mayi install claude --every-call'.",
		}},
	},
}

func decodeClaude(input []byte, call *Call) error {
	all := struct {
		*Call
		Tasks []json.RawMessage `json:"background_tasks"`
		Crons []json.RawMessage `json:"session_crons"`
	}{Call: call}
	err := json.Unmarshal(input, &all)
	call.Paused = len(all.Tasks)+len(all.Crons) > 0
	return err
}

// claudeEntry needs no shell on Windows, where a hook runs in PowerShell unless Git Bash is there.
func claudeEntry(l Launch) (Entry, error) {
	direct := l.Windows
	l.Windows = false
	entry, err := blockingEntry(l)
	if direct {
		entry.Command, entry.Args = l.Program, l.Args
	}
	return entry, err
}

func claudePrompt(line []byte) string {
	var record struct {
		Type    string `json:"type"`
		Meta    bool   `json:"isMeta"`
		Summary bool   `json:"isCompactSummary"`
		Side    bool   `json:"isSidechain"`
		Message struct {
			Content json.RawMessage `json:"content"`
		} `json:"message"`
	}
	if json.Unmarshal(line, &record) != nil || record.Type != "user" || record.Meta || record.Summary || record.Side {
		return ""
	}
	if prompt := typed(record.Message.Content); !strings.HasPrefix(prompt, "[Request interrupted") {
		return prompt
	}
	return ""
}

// claudeSettings has the types of the commonest settings. Claude Code drops the whole file for one wrong value.
type claudeSettings struct {
	Model               string   `json:"model"`
	APIKeyHelper        string   `json:"apiKeyHelper"`
	OutputStyle         string   `json:"outputStyle"`
	CleanupPeriodDays   float64  `json:"cleanupPeriodDays"`
	IncludeCoAuthoredBy bool     `json:"includeCoAuthoredBy"`
	DisableAllHooks     bool     `json:"disableAllHooks"`
	Env                 struct{} `json:"env"`
	StatusLine          struct{} `json:"statusLine"`
	Permissions         struct {
		Allow       []json.RawMessage `json:"allow"`
		Deny        []json.RawMessage `json:"deny"`
		Ask         []json.RawMessage `json:"ask"`
		DefaultMode string            `json:"defaultMode"`
	} `json:"permissions"`
	Hooks map[string][]struct {
		Hooks []struct {
			Timeout   *float64 `json:"timeout"`
			OnFailure string   `json:"onFailure"`
		} `json:"hooks"`
	} `json:"hooks"`
}

func invalidForClaude(settings []byte) (faults []string) {
	var known claudeSettings
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(settings, &known)); ok {
		return []string{wrong.Field + " has the wrong type (" + wrong.Value + ")"}
	}
	for event, groups := range known.Hooks {
		for _, group := range groups {
			for _, entry := range group.Hooks {
				if entry.Timeout != nil && *entry.Timeout <= 0 {
					faults = append(faults, "a "+event+" hook has a timeout that is not above 0")
				}
				if mode := cmp.Or(entry.OnFailure, "continue"); mode != "continue" && mode != "block" {
					faults = append(faults, "a "+event+" hook has an onFailure that is neither block nor continue")
				}
			}
		}
	}
	return faults
}
