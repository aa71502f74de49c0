package hosts

import (
	"cmp"
	"time"
)

var zcode = Host{
	Name: "zcode", Title: "ZCode",
	Events: []Event{
		{Name: preToolUse, Role: BeforeTool, Answer: answerPreToolUse},
		{Name: permissionRequest, Role: WhenAsked, Answer: answerPermissionRequest},
	},
	ReadOnlyTools: []string{"Read", "Glob", "Grep"},
	UnhookedTools: []string{"Agent", "Task"},
	Settings: Settings{
		File:  ".zcode/cli/config.json",
		Hooks: []string{"hooks", "events"},
		// Headless, ZCode's PermissionRequest races a client that refuses.
		Gate: BeforeTool,
		Entry: func(l Launch) (Entry, error) {
			return Entry{Type: "process", Command: l.Program, Args: l.Args, TimeoutMs: l.Wait.Milliseconds(), OnError: "deny"}, nil
		},
		FailsClosed: func(e Entry) bool { return e.OnError == "deny" },
		Wait: func(e Entry) time.Duration {
			return cmp.Or(time.Duration(e.TimeoutMs)*time.Millisecond, time.Duration(e.Timeout)*time.Second, time.Minute)
		},
		Required: &Value{Path: []string{"hooks", "enabled"}, JSON: "true", Purpose: "which is for all hooks"},
		Notices: map[Role]Notice{BeforeTool: {
			"ZCode's subagents run without hooks, so a yes to starting one allows all that it then does.",
			"Starting one is asked each time. To forbid it, add a deny rule with tools = [\"Agent\", \"Task\"].",
		}},
	},
}
