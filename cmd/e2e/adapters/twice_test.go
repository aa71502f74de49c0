package adapters

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// hookAt runs Claude's hook for a user with that home folder.
func (o office) hookAt(home, stdin string) *rig.Process {
	cmd := o.As(rig.AgentKey, "hook", "claude")
	cmd.Env, cmd.Stdin = append(cmd.Env, "HOME="+home), strings.NewReader(stdin)
	return rig.Launch(o.t, cmd)
}

func TestAYesServesOneSecondAskOfThatCall(t *testing.T) {
	o, home := newOffice(t, ""), t.TempDir()
	mails := 0
	ask := func(e event, stdin, typed string) {
		t.Helper()
		hook := o.hookAt(home, stdin)
		mails++
		rig.Eventually(t, "a mail", func() bool { return hook.Exited() || len(rig.Received(t, o.Mail, rig.Alice, "request", "")) == mails })
		if hook.Exited() {
			t.Fatalf("nobody was asked about %s", stdin)
		}
		rig.Send(t, o.Mail, rig.Received(t, o.Mail, rig.Alice, "request", "")[mails-1].Reply(typed))
		if typed == "yes" {
			e.wantAllowed(t, hook.Wait())
		} else {
			e.wantDenied(t, hook.Wait(), "")
		}
	}
	second := claudePrompt.running("make a")
	ask(claudeBefore, claudeBefore.running("make a"), "yes")
	ask(claudePrompt, claudePrompt.running("make b"), "no")
	ask(claudePrompt, strings.Replace(second, "/repo", "/other", 1), "no")
	ask(claudePrompt, strings.Replace(second, `"S"`, `"T"`, 1), "no")
	claudePrompt.wantAllowed(t, o.hookAt(home, second).Wait())
	ask(claudePrompt, second, "yes")
	ask(claudePrompt, second, "no") // nor does a yes at the prompt itself serve twice

	ask(claudeBefore, claudeBefore.running("make a"), "yes")
	if stopped := o.Admin("sessions", "stop", "S"); stopped.Code != 0 {
		t.Fatalf("%+v", stopped)
	}
	wantText(t, o.hookAt(home, second).Wait().Stdout, `"behavior":"deny"`)
}
