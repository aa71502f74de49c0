package adapters

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestAConfinedHookPutsEachCommandOnItsSide(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'allow'\neffects = ['read', 'fetch', 'edit', 'build']")
	hook := func(e event, input string) *rig.Process {
		return o.hook(rig.AgentKey, e.stdin(e.shell, input), e.host, "--confined")
	}
	const letOut = `"dangerouslyDisableSandbox":true`
	claudeBefore.wantAllowed(t, hook(claudeBefore, `{"command":"python3 -c 1"}`).Wait())
	wantText(t, hook(claudeBefore, `{"command":"git fetch","timeout":5}`).Wait().Stdout, `"allow"`, `"updatedInput":{"command":"git fetch",`+letOut+`,"timeout":5}`)
	claudePrompt.wantAllowed(t, hook(claudePrompt, `{"command":"git fetch",`+letOut+`}`).Wait())

	leaving := hook(claudeBefore, `{"command":"./migrate",`+letOut+`}`)
	o.answer("migrate", "yes")
	wantText(t, leaving.Wait().Stdout, `"allow"`, letOut)

	// Each of these would run an unknown command outside.
	for name, waiting := range map[string]*rig.Process{
		"first":  hook(claudePrompt, `{"command":"./first",`+letOut+`}`),
		"second": hook(claudeBefore, `{"command":"./second","allowed_domains":["example.com"]}`),
		"third":  hook(event{host: "codex", name: "PermissionRequest", shell: "Bash"}, `{"command":"./third"}`),
		"fourth": hook(geminiBefore, `{"command":"./fourth"}`),
	} {
		if o.answer(name, "no"); !strings.Contains(waiting.Wait().Stdout, `"deny"`) {
			t.Errorf("the %s was not refused", name)
		}
	}
}
