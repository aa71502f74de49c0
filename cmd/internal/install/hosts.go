// Package install puts mayi's hook into the settings of agent hosts, takes it
// out again, and finds out when a host would silently skip it.
//
// The files are the user's. Every byte that is not ours stays as it is, and a
// file that does not parse is left alone.
package install

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	claude = "claude"
	codex  = "codex"
	gemini = "gemini"
	zcode  = "zcode"

	permissionRequest = "PermissionRequest"

	// DefaultTimeout and margin add up to the 600 s that Claude Code and Codex give a hook unless told otherwise.
	DefaultTimeout = 540 * time.Second
	// margin is how much longer the host waits than the request does. It must exceed hook.Overrun.
	margin = time.Minute
)

// Hosts names the hosts.
func Hosts() []string { return []string{claude, codex, gemini, zcode} }

// host is where one agent keeps its hooks.
type host struct {
	name string
	// path is the user's settings, and events the object in it that has a member for each event.
	path   string
	events []string
	// everyCall is the before-tool event, and whenAsked the event to use by default.
	everyCall, whenAsked string
}

func findHost(name string) (host, error) {
	h := host{name: name, events: []string{"hooks"}, everyCall: "PreToolUse", whenAsked: permissionRequest}
	var err error
	switch name {
	case claude:
		h.path, err = under("CLAUDE_CONFIG_DIR", ".claude", "settings.json")
	case codex:
		h.path, err = under("CODEX_HOME", ".codex", "hooks.json")
	case gemini:
		h.path, err = under("GEMINI_CLI_HOME", "", ".gemini/settings.json")
		h.everyCall, h.whenAsked = "BeforeTool", "BeforeTool"
	case zcode:
		h.path, err = under("", "", ".zcode/cli/config.json")
		// Headless, ZCode's PermissionRequest races a client that refuses.
		h.events, h.whenAsked = []string{"hooks", "events"}, h.everyCall
	default:
		err = fmt.Errorf("unknown host %q", name)
	}
	return h, err
}

// under finds file in the folder that a variable names, or else in a folder of the user's home.
func under(variable, inHome, file string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(filepath.Join(dir, file))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(home, inHome, file))
}
