package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/sandbox"
	"github.com/mayi/mayi/bridge/internal/display"
)

// sandboxSettings has what mayi sets. Other settings files may hold these too, except where widens says.
type sandboxSettings struct {
	Enabled     *bool `json:"enabled"`
	Required    bool  `json:"failIfUnavailable"`
	CanBeLeft   bool  `json:"allowUnsandboxedCommands"`
	SkipsPrompt bool  `json:"autoAllowBashIfSandboxed"`
	Network     struct {
		Allowed []string `json:"allowedDomains"`
		Denied  []string `json:"deniedDomains"`
		// Strict refuses other hosts without asking, and makes a project's own list count for nothing.
		Strict bool `json:"strictAllowlist"`
	} `json:"network"`
	Files struct {
		Writable []string `json:"allowWrite"`
		ReadOnly []string `json:"denyWrite"`
		Hidden   []string `json:"denyRead"`
	} `json:"filesystem"`
}

// confining is nil without a policy.
func confining(policy *sandbox.Policy) *sandboxSettings {
	if policy == nil {
		return nil
	}
	s := &sandboxSettings{Enabled: new(true), Required: true, CanBeLeft: true}
	s.Network.Allowed, s.Network.Denied, s.Network.Strict = policy.Hosts, []string{"localhost", "127.0.0.1"}, true
	s.Files.Writable, s.Files.ReadOnly, s.Files.Hidden = policy.Writable, append([]string{}, policy.Guarded()...), append([]string{}, policy.Hidden...)
	return s
}

func sandboxVariables(run *driver.Run) []string {
	if run.Sandbox == nil {
		return nil
	}
	// This adds to Git's numbered settings. The sandbox replaces the variable that holds them all.
	n, _ := strconv.Atoi(run.Getenv("GIT_CONFIG_COUNT"))
	key, value := run.Sandbox.GitSetting()
	variables := []string{fmt.Sprint("GIT_CONFIG_COUNT=", n+1), fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value)}
	const roomForSocket = 60
	if len(run.Getenv("TMPDIR")) > roomForSocket { // the sandbox would not start, and no command would run
		variables = append(variables, "TMPDIR=/tmp")
	}
	return variables
}

func canConfine(ctx context.Context, _ []string, dir string, getenv func(string) string) error {
	probe := exec.CommandContext(ctx, "/bin/sh", "-c", "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc socat -V")
	probe.Env = []string{"PATH=" + getenv("PATH")}
	if out, err := probe.CombinedOutput(); err != nil {
		return fmt.Errorf("the sandbox of Claude Code needs bubblewrap, socat and user namespaces (%s); on Debian, run 'apt install bubblewrap socat'", display.Headline(string(out)))
	}
	// Claude Code merges the lists of all these files, even in a project that was never trusted.
	files := []string{filepath.Join(cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(getenv("HOME"), ".claude")), "settings.json")}
	for _, project := range sandbox.Checkouts(ctx, dir) {
		files = append(files, filepath.Join(project, ".claude", "settings.json"), filepath.Join(project, ".claude", "settings.local.json"))
	}
	managed, _ := filepath.Glob("/etc/claude-code/managed-settings.d/*.json")
	managed = append(managed, "/etc/claude-code/managed-settings.json")
	for _, file := range append(files, managed...) {
		text, _ := os.ReadFile(file) // most are missing
		if setting := widens(text, slices.Contains(managed, file)); setting != "" {
			return fmt.Errorf("%s may widen Claude Code's sandbox, with %s; remove that, and use --allow-host or --allow-folder", file, setting)
		}
	}
	return nil
}

// writesOutside matches a rule that lets Claude Code edit beyond the project. Its sandbox then lets commands do so too.
var writesOutside = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(Edit|Write)\((//|~|.*\.\.)`) })

// widens names what in a settings file could let a command do more than mayi counts on. Any setting of the sandbox that mayi does not know might.
func widens(text []byte, outranksOurs bool) string {
	var settings struct {
		Sandbox     json.RawMessage `json:"sandbox"`
		Permissions struct {
			Allow   []string `json:"allow"`
			Folders []string `json:"additionalDirectories"`
		} `json:"permissions"`
	}
	_ = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &settings) // Claude Code skips a file that does not parse
	var own sandboxSettings
	decoder := json.NewDecoder(bytes.NewReader(settings.Sandbox))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&own); {
	case settings.Sandbox != nil && err != nil:
		return fmt.Sprintf("a setting under sandbox (%v)", err)
	case len(own.Files.Writable) > 0:
		return "sandbox.filesystem.allowWrite"
	case outranksOurs && own.Enabled != nil && !*own.Enabled:
		return "sandbox.enabled"
	case len(settings.Permissions.Folders) > 0:
		return "permissions.additionalDirectories"
	}
	if i := slices.IndexFunc(settings.Permissions.Allow, writesOutside().MatchString); i >= 0 {
		return "the rule " + settings.Permissions.Allow[i]
	}
	return ""
}

// afterFailure answers the hook that runs when a command has failed. Its input is the one with which the command ran.
func (a *agent) afterFailure(input json.RawMessage) json.RawMessage {
	var failed struct {
		Input struct {
			Outside bool `json:"dangerouslyDisableSandbox"`
		} `json:"tool_input"`
	}
	if a.Sandbox == nil || json.Unmarshal(input, &failed) != nil || failed.Input.Outside {
		return json.RawMessage("{}")
	}
	return fmt.Appendf(nil, `{"hookSpecificOutput":{"hookEventName":"PostToolUseFailure","additionalContext":%q}}`, fmt.Sprintf(sandbox.Advice, "dangerouslyDisableSandbox set to true"))
}
