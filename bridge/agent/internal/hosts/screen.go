package hosts

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
)

// Screen is what an interactive host is doing. The zero value stands for one that cannot be seen, and so never changes.
type Screen struct {
	// Busy means that the model or a tool is at work, and Prompting that the host asks the person something.
	Busy, Prompting bool
	// Since is when that began, Submitted when a prompt was last entered, and Typed when a key was last pressed.
	// They are only compared with their earlier values.
	Since, Submitted, Typed int64
}

// Ask has Claude Code show its own prompt, with mayi's reason in it.
func Ask(reason string) *Output {
	return &Output{Specific: specific{Event: preToolUse, permission: permission{Permission: "ask", PermissionReason: reason}}}
}

var claudeSessions = Settings{Variable: "CLAUDE_CONFIG_DIR", Folder: ".claude", File: "sessions"}

// claudeScreen reads the file in which each Claude Code tells others of its state. No hook fires when a person
// answers a prompt with yes, until the tool has ended.
func claudeScreen() (screen Screen, interactive bool) {
	if os.Getenv("CLAUDE_CODE_ENTRYPOINT") != "cli" {
		return Screen{}, false
	}
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	folder, _ := claudeSessions.Path()
	text, _ := os.ReadFile(filepath.Join(folder, strconv.Itoa(pid)+".json"))
	var state struct {
		Status    string `json:"status"`
		Since     int64  `json:"statusUpdatedAt"`
		Submitted int64  `json:"promptedAt"`
	}
	if json.Unmarshal(text, &state) != nil || state.Status == "" {
		return Screen{}, true
	}
	screen = Screen{Busy: state.Status == "busy", Prompting: state.Status == "waiting", Since: state.Since, Submitted: state.Submitted, Typed: lastTyped(pid)}
	return screen, true
}
