package effects

import (
	"encoding/json"
	"slices"
	"strings"
)

// The hosts' own tools. Any other is run.
var (
	// ownNotes change nothing but the agent's notes to itself, or start a subagent whose calls are judged in turn.
	ownNotes = strings.Fields(`TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop BashOutput KillShell Task Agent ToolSearch EnterPlanMode
		write_todos update_topic complete_task get_internal_docs enter_plan_mode update_plan spawn_agent wait_agent report_intent update_todo`)
	listers  = strings.Fields(`Glob LS glob list_directory`)
	readers  = strings.Fields(`Read NotebookRead read_file view_image view`)
	seekers  = strings.Fields(`Grep grep rg grep_search search_file_content read_many_files`)
	fetchers = strings.Fields(`WebFetch WebSearch web_fetch google_web_search web_search`)
	// foreignShells take a command in another language than bash, or type it into some program.
	foreignShells = strings.Fields(`powershell pwsh cmd write_stdin`)
)

// IsOwnTool reports whether a tool of that name is taken for a host's own, with known effects.
func IsOwnTool(name string) bool {
	return slices.Contains(slices.Concat(ownNotes, listers, readers, seekers, fetchers), name)
}

// IsForeignShell reports a tool whose command is not read as shell.
func IsForeignShell(tool string) bool { return slices.Contains(foreignShells, strings.ToLower(tool)) }

// StartsElsewhere reports whether a subagent with these arguments may work where no hook sees its calls.
// Only a Git worktree is known to be on this machine.
func StartsElsewhere(arguments json.RawMessage) bool {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &fields) // without arguments there is no isolation
	return !slices.Contains([]string{"", "null", `"worktree"`}, string(fields["isolation"]))
}
