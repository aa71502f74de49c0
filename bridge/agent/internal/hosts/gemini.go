package hosts

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

var gemini = Host{
	Name: "gemini", Title: "Gemini CLI",
	Events: []Event{
		// Gemini CLI runs the tool on any other JSON.
		{Name: "BeforeTool", Role: BeforeTool, Answer: func(v Verdict) *Output { return (&Output{Decision: v.word(), Reason: v.Reason}).stopping(v) }},
		{Name: "AfterTool", Role: AfterTool, Answer: func(v Verdict) *Output {
			return &Output{Specific: specific{Event: "AfterTool", permission: permission{Context: v.Remark}}}
		}},
		{Name: "AfterAgent", Role: TurnEnd},
		{Name: "SessionEnd", Role: SessionEnd},
	},
	Decode:        decodeGemini,
	ReadOnlyTools: []string{"read_file", "read_many_files", "list_directory", "glob", "grep_search", "google_web_search"},
	Root:          fromVariable("GEMINI_PROJECT_DIR"),
	Prompt:        geminiPrompt, PromptMark: `"user"`,
	NoteCommands:    noteGeminiCommands,
	RepeatsMessages: true,
	Settings: Settings{
		Variable: "GEMINI_CLI_HOME", File: ".gemini/settings.json",
		ProjectFiles: []string{".gemini/settings.json"},
		Comments:     true, Hooks: []string{"hooks"}, Gate: BeforeTool,
		Entry:       geminiEntry,
		FailsClosed: func(e Entry) bool { return strings.Contains(e.Command, "||") && strings.Contains(e.Command, "exit 2") },
		Wait:        func(e Entry) time.Duration { return time.Duration(cmp.Or(e.Timeout, 60_000)) * time.Millisecond },
		Overflows:   true,
		Off:         &Value{Path: []string{"hooksConfig", "enabled"}, JSON: "false"},
		Disabled:    []string{"hooksConfig", "disabled"},
		Strips:      geminiVariables,
	},
}

func decodeGemini(input []byte, call *Call) error {
	all := struct {
		*Call
		Response string `json:"prompt_response"`
	}{Call: call}
	err := json.Unmarshal(input, &all)
	call.LastMessage = strings.TrimSuffix(all.Response, "[no response text]")
	return err
}

var geminiVariables = []string{"MAYI_TIER", "MAYI_SESSION", "MAYI_URL", "MAYI_KEY", "MAYI_CA_FILE", "MAYI_CLIENT_FILE", "MAYI_NO_GOAL"}

// geminiGuard stands in for onFailure, which Gemini CLI lacks: it runs the tool unless a failure exits 2 and says something.
const geminiGuard = ` || { echo 'mayi did not allow this call' >&2; exit 2; }`

// geminiEntry hands mayi's variables on by name. When GITHUB_SHA is set, Gemini CLI
// strips all others from a hook, and a tier that was lowered would silently rise again.
func geminiEntry(l Launch) (Entry, error) {
	line, err := l.line()
	if l.Role.Gates() {
		line += geminiGuard
	}
	env := map[string]string{}
	for _, name := range geminiVariables {
		env[name] = "${" + name + ":-}"
	}
	return Entry{Type: "command", Command: line, Env: env, Timeout: l.Wait.Milliseconds()}, err
}

func geminiPrompt(line []byte) string {
	var record struct {
		Type    string          `json:"type"`
		Content json.RawMessage `json:"content"`
	}
	if json.Unmarshal(line, &record) != nil || record.Type != "user" {
		return ""
	}
	// Gemini CLI records a mailed instruction as if the user had typed it.
	return strings.TrimPrefix(typed(record.Content), InstructionLead)
}
