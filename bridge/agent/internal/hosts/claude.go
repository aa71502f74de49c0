package hosts

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// Claude is Claude Code.
var Claude = Host{
	Name: "claude", Title: "Claude Code",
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
		{Name: "StopFailure", Role: TurnFailure},
		{Name: "SessionEnd", Role: SessionEnd},
	},
	Decode:        decodeClaude,
	ReadOnlyTools: []string{"Read", "Glob", "Grep"},
	Screen:        claudeScreen,
	Sandbox:       &Sandbox{Leaves: claudeLeaves, Placed: claudePlaced},
	Dialogues:     map[string]Dialogue{"AskUserQuestion": claudeQuestions, adapt.PlanTool: claudePlan},
	Root:          fromVariable("CLAUDE_PROJECT_DIR"),
	Prompt:        claudePrompt, PromptMark: `"user"`,
	NoteCommands: NoteClaudeCommands,
	Settings: Settings{
		Variable: "CLAUDE_CONFIG_DIR", Folder: ".claude", File: "settings.json",
		ProjectFiles: []string{".claude/settings.local.json", ".claude/settings.json"},
		SkipsMark:    true, Hooks: []string{"hooks"}, Gate: WhenAsked,
		Entry: claudeEntry, FailsClosed: blocksOnFailure, Wait: waitInSeconds,
		Limits: []Limit{
			{Role: WhenAsked, Value: Value{
				Path: []string{"env", "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS"}, JSON: `"2000000000"`,
				Purpose: "since claude -p would kill a subagent that waits for mail after ten minutes",
			}},
			{Role: TurnEnd, Value: Value{
				Path: []string{"env", "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"}, JSON: `"1000"`,
				Purpose: "since Claude Code would drop the ninth instruction in a row",
			}},
		},
		Off:     &Value{Path: []string{"disableAllHooks"}, JSON: "true"},
		Invalid: invalidForClaude,
		Notices: map[Role]Notice{WhenAsked: {
			"This hook misses all that Claude Code allows by itself. That is most calls in auto mode, in which interactive sessions start.",
			"To judge every call, run 'mayi install claude'.",
		}},
	},
}

func decodeClaude(input []byte, call *Call) error {
	all := struct {
		*Call
		Suggestions []json.RawMessage `json:"permission_suggestions"`
		Error       string            `json:"error"`
		Tasks       []struct {
			ID   string `json:"id"`
			Type string `json:"type"`
		} `json:"background_tasks"`
		Crons []struct {
			// Loop marks a ScheduleWakeup. Claude Code stays for that, and not for a job of CronCreate.
			Loop bool `json:"loop"`
		} `json:"session_crons"`
	}{Call: call}
	err := json.Unmarshal(input, &all)
	// With any other prompt, Claude Code suggests a setting that would spare it. None would overrule an ask rule.
	call.Insists = call.Event == permissionRequest && len(all.Suggestions) == 0
	call.LastMessage = cmp.Or(call.LastMessage, all.Error)
	call.Paused = call.Subagent != "" // the main agent hears of its failure
	for _, task := range all.Tasks {
		if task.Type == "shell" {
			call.Wakers = append(call.Wakers, "<task-id>"+task.ID+"</task-id>")
		} else {
			call.Paused = true
		}
	}
	for _, cron := range all.Crons {
		call.Paused = call.Paused || cron.Loop
	}
	return err
}

// claudeQuestions and claudePlan give the input back: without one, Claude Code ignores the yes.
func claudeQuestions(c Call, ask adapt.Asker) (wire.Approval, Verdict) {
	input := c.Fields()
	approval, answers := adapt.AskAll(c.Tool, input["questions"], c.Cwd, ask)
	if approval.Allowed {
		input["answers"] = adapt.JSON(answers)
	}
	return approval, Verdict{Input: input.JSON()}
}

func claudePlan(c Call, ask adapt.Asker) (wire.Approval, Verdict) {
	plan := c.Fields().Text("plan")
	if strings.TrimSpace(plan) == "" {
		return adapt.Refuse("Nobody was asked, because the plan is empty. Write the plan file first."), Verdict{}
	}
	approval := ask(adapt.Plan(plan, c.Cwd))
	return approval, Verdict{Remark: adapt.Remark(approval), Input: c.Fields().JSON()}
}

// The arguments with which Claude Code's model asks to leave the sandbox, and for more hosts within it.
const (
	claudeUnconfined = "dangerouslyDisableSandbox"
	claudeMoreHosts  = "allowed_domains"
)

func claudeLeaves(c Call) bool {
	input := c.Fields()
	return input.Has(claudeUnconfined) && string(input[claudeUnconfined]) != "false" || input.Has(claudeMoreHosts)
}

func claudePlaced(c Call, inside bool) json.RawMessage {
	input := c.Fields()
	switch {
	case inside && claudeLeaves(c):
		input.Drop(claudeUnconfined, claudeMoreHosts)
	case !inside && c.Tool == "Bash": // Monitor has no way out
		input[claudeUnconfined] = json.RawMessage("true")
	default:
		return nil
	}
	return input.JSON()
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
