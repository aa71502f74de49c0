package effects

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mayi/mayi/store"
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

// harmlessIn lists more tools like ownNotes, by host. Another program's "sql" or "send_message" may
// do anything, so these count as reads only in a request that a host's adapter has marked read-only.
var harmlessIn = map[string][]string{
	"claude": strings.Fields(`Skill SendMessage ListAgents CronList CronDelete ScheduleWakeup ReportFindings McpTaskCheck StructuredOutput`),
	"codex": strings.Fields(`wait sleep curr_time tool_search list_mcp_resources list_mcp_resource_templates create_goal get_goal update_goal write_stdin
		list_agent_models list_agents send_message send_input followup_task interrupt_agent resume_agent close_agent`),
	"gemini": strings.Fields(`list_background_processes read_background_output invoke_agent activate_skill`),
	"copilot": strings.Fields(`read_bash list_bash stop_bash read_powershell list_powershell stop_powershell fetch_copilot_cli_documentation skill sql
		task task_complete list_agents read_agent write_agent`),
	"opencode": {"skill"},
}

// IsHarmless reports whether a call to one of a host's own tools touches nothing outside the agent.
func IsHarmless(host, tool string, arguments json.RawMessage) bool {
	if tool == "write_stdin" && (arguments == nil || !absentOr(arguments, "chars", `""`)) { // with nothing to type, it only reads
		return false
	}
	return (slices.Contains(ownNotes, tool) || slices.Contains(harmlessIn[host], tool)) && !StartsElsewhere(arguments)
}

// isHarmless is IsHarmless for a request, which need not come from a host.
func isHarmless(a store.Action) bool {
	for host := range harmlessIn {
		if a.ReadOnly && IsHarmless(host, a.Tool, a.Arguments) {
			return true
		}
	}
	return IsHarmless("", a.Tool, a.Arguments)
}

// IsOwnTool reports whether a tool of that name is taken for a host's own, with known effects.
func IsOwnTool(name string) bool {
	return slices.Contains(slices.Concat(ownNotes, listers, readers, seekers, fetchers), name)
}

// IsForeignShell reports a tool whose command is not read as shell.
func IsForeignShell(tool string) bool { return slices.Contains(foreignShells, strings.ToLower(tool)) }

// StartsElsewhere reports whether a subagent with these arguments may work where no hook sees its calls.
// Only a Git worktree is known to be on this machine.
func StartsElsewhere(arguments json.RawMessage) bool {
	return !absentOr(arguments, "isolation", `"worktree"`)
}

// absentOr reports whether an argument is absent, null or that JSON text.
func absentOr(arguments json.RawMessage, name, text string) bool {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &fields) // without arguments it is absent
	return slices.Contains([]string{"", "null", text}, string(fields[name]))
}
