package adapt

import (
	"cmp"
	"slices"
	"strings"
)

// These name, for rules and "always", the requests of Codex's app-server that belong to no tool.
const (
	NetworkTool     = "network_access"
	PermissionsTool = "request_permissions"
)

// WithoutShell keeps the shell that Codex puts around every command out of a subject line. The mail's body has all of it.
func WithoutShell(command string) string {
	shell, script, _ := strings.Cut(command, " -lc ")
	if !slices.Contains([]string{"/bin/bash", "/bin/zsh", "/bin/sh"}, strings.TrimPrefix(shell, "/usr")) {
		return command
	}
	if inner := strings.Trim(script, "'"); script == "'"+inner+"'" && !strings.Contains(inner, "'") {
		script = inner
	}
	return cmp.Or(script, command)
}
