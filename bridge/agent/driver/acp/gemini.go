package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// Gemini runs Gemini CLI. It runs no hooks over ACP, so a policy of the highest tier has it ask about every call.
var Gemini = &driver.Driver{
	Name: "gemini", Title: "Gemini CLI", Command: []string{"gemini", "--acp"}, Open: openGemini, FolderFlag: "--include-directories",
	Interactive: func(id string) []string { return []string{"gemini", "--resume", id} },
}

// geminiPolicy needs its pattern: under a rule without one, Gemini passes the commands that it thinks safe.
// A subagent cannot ask over ACP, and leaving plan mode lets edits pass, so neither is offered to the model.
const geminiPolicy = `
[[rule]]
toolName = ["invoke_agent", "enter_plan_mode"]
decision = "deny"
priority = 999

[[rule]]
toolName = "*"
argsPattern = "."
decision = "ask_user"
priority = 998

[[rule]]
toolName = "*"
decision = "ask_user"
priority = 997
`

// geminiPreface is needed because the model reads only that a call "was canceled by the user", also when it is parked.
const geminiPreface = "\n\n(I answer your calls by mail. One that comes back as canceled was refused, or still waits for my answer. " +
	"Go on with what does not depend on it, and do not work round it. You will be told if it is approved later.)"

func openGemini(ctx context.Context, run *driver.Run) (driver.Agent, error) {
	system := cmp.Or(map[string]string{
		"darwin": "/Library/Application Support/GeminiCli/policies", "windows": `C:\ProgramData\gemini-cli\policies`,
	}[runtime.GOOS], "/etc/gemini-cli/policies")
	if len(policyFiles(system)) > 0 {
		return nil, fmt.Errorf("the policies in %s make Gemini CLI ignore mayi's, so it would run some tools unasked", system)
	}
	denials, err := geminiDenials(filepath.Join(cmp.Or(run.Getenv("GEMINI_CLI_HOME"), run.Getenv("HOME"), run.Getenv("USERPROFILE")), ".gemini", "policies"))
	if err != nil {
		return nil, err
	}
	// Two files, since one bad rule voids its whole file.
	policies := filepath.Join(run.Folder, "policies")
	if err := errors.Join(
		os.Mkdir(policies, 0o700),
		os.WriteFile(filepath.Join(policies, "mayi.toml"), []byte(geminiPolicy), 0o600),
		os.WriteFile(filepath.Join(policies, "user.toml"), denials, 0o600),
	); err != nil {
		return nil, err
	}
	a := &agent{run: run, asksAll: true}
	if run.Resume == "" {
		a.preface = geminiPreface
	}
	if err := a.open(ctx, slices.Concat(run.Command, []string{"--admin-policy", policies})); err != nil || a.mode == "default" {
		return a, err
	}
	return a, a.peer.Call(ctx, "session/set_mode", struct { // the other modes pass some calls whatever the policy says
		Session string `json:"sessionId"`
		Mode    string `json:"modeId"`
	}{a.session, "default"}, nil)
}

func policyFiles(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // most machines have none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".toml" {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// geminiDenials repeats the user's deny rules above mayi's policy, which would otherwise turn them into questions.
func geminiDenials(folder string) ([]byte, error) {
	type policy struct {
		Rules []map[string]any `toml:"rule"` // copied, not understood
	}
	var denials policy
	for _, path := range policyFiles(folder) {
		var own policy
		text, err := os.ReadFile(path)
		if err = cmp.Or(err, toml.Unmarshal(text, &own)); err != nil {
			return nil, fmt.Errorf("reading Gemini CLI's policy %s: %w", path, err)
		}
		for _, rule := range own.Rules {
			if rule["decision"] == "deny" {
				rule["priority"] = 999
				denials.Rules = append(denials.Rules, rule)
			}
		}
	}
	return toml.Marshal(denials)
}

// checkAsked ends an agent that has not taken mayi's policy. Gemini announces a call as pending if it will ask,
// and as in progress if not. It does not ask about an edit that is bound to fail. The caller holds mu.
func (a *agent) checkAsked(announced toolCall) {
	if a.asksAll && announced.Status == "in_progress" && slices.Contains([]string{"execute", "read", "search", "fetch"}, announced.Kind) {
		a.turn.abort(fmt.Errorf("it began a call without asking, and was ended: %s", announced.Title))
		a.peer.Kill()
	}
}

// geminiCall fills in what Gemini CLI says only in a call's id, title and text.
func geminiCall(c toolCall) toolCall {
	if name, _, found := strings.Cut(c.ID, "__"); found && c.Name == "" {
		c.Name = name
	}
	if c.Kind == "execute" && !c.input.Has("command") {
		c.input = geminiShell(c.Title, c.text())
	}
	return c
}

// geminiShell reads "[in FOLDER] (DESCRIPTION)", which Gemini CLI sends beside the command.
func geminiShell(command, explanation string) adapt.Fields {
	input := adapt.Fields{"command": wire.Text(command)}
	explanation, background := strings.CutSuffix(explanation, " [background]")
	if background {
		input["run_in_background"] = json.RawMessage("true")
	}
	place, description, _ := strings.Cut(explanation, "]")
	if folder, elsewhere := strings.CutPrefix(place, "[in "); elsewhere {
		if strings.Contains(description, "]") {
			return nil // the folder's name may go on
		}
		input["dir_path"] = wire.Text(folder)
	}
	description = strings.TrimSuffix(strings.TrimPrefix(description, " ("), ")")
	if description != "" {
		input["description"] = wire.Text(description)
	}
	return input
}

// geminiTool knows the tools that change nothing, and of which Gemini CLI gives only a title.
func geminiTool(c toolCall, cwd string) (wire.Request, bool) {
	tool, input := c.Name, adapt.Fields{}
	switch c.Name {
	case "grep_search", "glob": // 'PATTERN' in GLOB within FOLDER
		pattern, folder := cutLast(c.Title, " within ")
		pattern, include := cutLast(pattern, "' in ")
		input["pattern"], input["dir_path"], input["include_pattern"] = wire.Text(strings.Trim(pattern, "'")), wire.Text(folder), wire.Text(include)
	case "list_directory":
		input["dir_path"] = wire.Text(c.Title)
	case "web_fetch", "google_web_search":
		input["query"] = wire.Text(c.Title)
	case "read_background_output", "list_background_processes":
		tool, input["description"] = "BashOutput", wire.Text(c.Title)
	case "update_topic", "write_todos":
		input["description"] = wire.Text(c.Title)
	default:
		return wire.Request{}, false
	}
	request, err := adapt.ToolCall(tool, input.WithoutNulls(), cwd)
	return request, err == nil && len(c.input) == 0
}

// cutLast cuts where the model's own text, which comes first, cannot mislead.
func cutLast(text, separator string) (before, after string) {
	if i := strings.LastIndex(text, separator); i >= 0 {
		return text[:i], text[i+len(separator):]
	}
	return text, ""
}
