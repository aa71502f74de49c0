package adapters

import (
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestAToolIsHarmlessOnlyAsItsOwnHostsWithSuchArguments(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'read'\neffects = ['read']\n[[rules]]\naction = 'deny'\ntools = ['Skill', 'spawn_agent']")
	for _, c := range []struct {
		host, tool, input string
		passes            bool
	}{
		{"claude", "SendMessage", `{}`, true},
		{"claude", "send_message", `{}`, false},
		{"claude", "Skill", `{}`, false},
		{"claude", "Agent", `{"isolation":"worktree"}`, true},
		{"claude", "Agent", `{"isolation":"remote"}`, false},
		{"claude", "Agent", `{"isolation":"orbit"}`, false},
		{"zcode", "Agent", `{}`, false},
		{"codex", "collaborationsend_message", `{}`, true},
		{"codex", "collaborationspawn_agent", `{}`, false},
		{"codex", "multi_agent_v1wait_agent", `{}`, true},
		{"codex", "write_stdin", `{"session_id":1,"chars":""}`, true},
		{"codex", "write_stdin", `{"session_id":1,"chars":"y"}`, false},
	} {
		if result := o.hook(rig.PlanKey, claudeBefore.stdin(c.tool, c.input), c.host).Wait(); (result.Code == 0) != c.passes {
			t.Errorf("%+v: %+v", c, result)
		}
	}
	for _, tool := range []string{"sql", "SendMessage"} {
		if approval, _ := o.Client(rig.PlanKey).Ask(t.Context(), wire.Request{Summary: "Another program's", Tool: tool}); approval.Via != wire.ViaTier || approval.Allowed {
			t.Errorf("%s: %+v", tool, approval)
		}
	}
}
