package hosts

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/agent/internal/facts"
	"github.com/mayi/mayi/bridge/wire"
)

// In each transcript a test fails, and a build is then refused.
func TestARefusedCommandIsNoCheck(t *testing.T) {
	for transcript, note := range map[string]func([]byte, *facts.Commands){
		`{"message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"make test"}}]}}
		{"message":{"content":[{"type":"tool_result","tool_use_id":"1","is_error":true,"content":"Exit code 2"}]},"toolUseResult":"Error"}
		{"message":{"content":[{"type":"tool_use","id":"2","name":"Bash","input":{"command":"make build"}}]}}
		{"message":{"content":[{"type":"tool_result","tool_use_id":"2","is_error":true,"content":"denied"}]}}`: NoteClaudeCommands,

		`{"type":"tool.execution_start","data":{"toolCallId":"1","toolName":"bash","arguments":{"command":"make test"}}}
		{"type":"tool.execution_complete","data":{"toolCallId":"1","success":true,"shellExecution":{"exitCode":2}}}
		{"type":"tool.execution_start","data":{"toolCallId":"2","toolName":"bash","arguments":{"command":"make build"}}}
		{"type":"tool.execution_complete","data":{"toolCallId":"2","success":false}}`: noteCopilotCommands,
	} {
		var ran facts.Commands
		for line := range strings.Lines(transcript) {
			note([]byte(line), &ran)
		}
		got := ran.AddLastCheck(wire.Request{Cwd: "/srv/shop"}).Facts
		if len(got) != 1 || got[0].Code != "fact.check_failed" || got[0].Text != "make test" {
			t.Errorf("got %+v from:\n%s", got, transcript)
		}
	}
}
