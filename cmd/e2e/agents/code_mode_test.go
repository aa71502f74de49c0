//go:build integration && linux

package agents

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// currentCodexModel calls most tools from JavaScript, as all in Codex's catalogue do but the oldest.
const currentCodexModel = "gpt-6.3-astra"

// useCurrentCodex must come before install, which edits the same file. The model's script stays as it is.
func (d *desk) useCurrentCodex() {
	d.write(".codex/config.toml", strings.Replace(fmt.Sprintf(codexConfig, d.model.url), "gpt-5.5", currentCodexModel, 1))
}

var scriptRunning = regexp.MustCompile(`Script running with cell ID (\d+)`)

// inCodeMode follows a script as the request's model would. Codex's current ones wrap a call
// in code, and poll while that code runs. The polls are not counted among the results.
func (m *model) inCodeMode(request string, results int) step {
	if !strings.Contains(request, `"model":"`+currentCodexModel+`"`) || m.asScripted.Load() {
		return m.script(request, results)
	}
	if cell := scriptRunning.FindStringSubmatch(request[max(0, strings.LastIndex(request, `_call_output"`)):]); cell != nil {
		return step{toolCall: toolCall{"wait", fmt.Sprintf(`{"cell_id":%q}`, cell[1])}}
	}
	next := m.script(request, results-len(scriptRunning.FindAllString(request, -1)))
	if next.name == "apply_patch" {
		next.input = fmt.Sprintf("%q", next.input)
	}
	if strings.HasPrefix(next.name, "mcp__") || slices.Contains([]string{"exec_command", "write_stdin", "apply_patch", "view_image"}, next.name) {
		next.toolCall = toolCall{"exec", fmt.Sprintf("text(await tools.%s(%s))", strings.Replace(next.name, ".", "__", 1), next.input)}
	}
	return next
}
