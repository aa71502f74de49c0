package adapters

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestAYesIsForTheScriptThatWasShown(t *testing.T) {
	for name, route := range map[string]struct {
		ask     func(o office, command string) peer
		refusal string
	}{
		"codex": {func(o office, command string) peer {
			p := o.codex()
			p.request("0", commandApproval, `,"command":`+quote(command)+`,"cwd":`+quote(o.Dir))
			return p.server
		}, "decline"},
		"acp": {func(o office, command string) peer {
			_, agent := o.acpAgent("gemini-cli")
			askPermission(agent, `"kind":"execute","title":`+quote(command), allOptions)
			return agent
		}, `"optionId":"no"`},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, "")
			script := filepath.Join(o.Dir, "deploy.sh")
			rig.Must(t, os.WriteFile(script, []byte("echo hello\n"), 0o600))
			agent := route.ask(o, "sh "+filepath.ToSlash(script))
			first := rig.Await(t, o.Mail, rig.Alice, "request", "")
			wantText(t, first.Text, "echo hello")

			rig.Must(t, os.WriteFile(script, []byte("npm publish\n"), 0o600))
			rig.Send(t, o.Mail, first.Reply("yes"))
			second := rig.Await(t, o.Mail, rig.Alice, "request", "Cannot be undone")
			wantText(t, second.Text, "facts changed", "npm publish")
			rig.Send(t, o.Mail, second.Reply("no"))
			wantText(t, agent.next(), route.refusal)
		})
	}
}
