package e2e

import (
	"bytes"
	"compress/gzip"
	"flag"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

var fixturePath = flag.String("fixture", "", "write a stored-format fixture to this new `file`")

const fixtureRules = `
[grants]
covers = "command"
[[rules]]
action = "deny"
commands = ["mkfs"]
[[rules]]
action = "ask"
commands = ["terraform apply"]
approvers = ["alice@lab.test", "bob@lab.test"]
quorum = 2
remind_after = "1s"
escalate_after = "2s"
escalate_to = ["carol@lab.test"]
`

// TestWriteFixture has a real daemon make every kind of record, for package store's test of released formats.
func TestWriteFixture(t *testing.T) {
	if *fixturePath == "" {
		t.Skip("it is run once for each new format, with -fixture")
	}
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail, InMail: "per_minute = 1000", Tables: "[store]\nretention = \"1s\""})
	ask := func(summary string, flags ...string) *rig.Process {
		cmd := d.As(rig.AgentKey, append([]string{"ask", summary, "--json"}, flags...)...)
		// The folders are stored, and should say nothing of the machine.
		cmd.Dir, cmd.Env = "/", append(cmd.Env, "HOME=/home/dev")
		return rig.Launch(t, cmd)
	}
	audited := func(event string) {
		rig.Eventually(t, event, func() bool { return strings.Contains(d.Admin("audit", "export").Stdout, `"event":"`+event) })
	}
	wantOutcome(t, ask("to be pruned", "--tier", "plan"), 1, wire.ViaTier)
	audited("pruned")
	d.Stop()
	d.Tables = fixtureRules
	d.WriteConfig()
	d.Up()

	answered := func(summary, typed string, code int, flags ...string) {
		asking := ask(summary, flags...)
		rig.Answer(t, mail, rig.Alice, summary, typed)
		wantOutcome(t, asking, code, wire.ViaHuman)
	}
	push := []string{"--tool", "Bash", "--command", "git push", "--project", "shop", "--task", "release", "--session"}
	answered("lasting grant", "一直同意", 0, append(push, "night")...)
	wantOutcome(t, ask("granted", append(push, "night")...), 0, wire.ViaGrant)
	answered("revoked grant", "always", 0, append(push, "day")...)
	answered("stopped session", "stop", 1, "--session", "day")
	answered("which region", "the nearer one", 0, "--kind", "user_input")
	wantOutcome(t, ask("by rule", "--command", "mkfs /dev/x"), 1, wire.ViaRule)
	wantOutcome(t, ask("unanswered", "--timeout", "1s"), 3, wire.ViaTimeout)

	agent := d.Client(rig.AgentKey)
	_, err := agent.Create(t.Context(), wire.Request{
		Summary: "two must agree", RelayKey: "known relay key", Kind: wire.KindCommand, Command: "terraform apply", Cwd: "/srv", Paths: []string{"main.tf"},
		Content: "NUL \x00 and 中文", Detail: []byte(`{"a":"<b>"}`),
	})
	rig.Must(t, err)
	rig.Answer(t, mail, rig.Alice, "two must agree", "yes, go on")
	stranger := rig.Await(t, mail, rig.Bob, "request", "two must agree").Reply("yes")
	stranger.From = rig.Carol
	rig.Send(t, mail, stranger)
	audited("ignored")
	audited("escalated")
	_, err = agent.Create(t.Context(), wire.Request{
		Summary: "long report", Kind: wire.KindReport, SessionID: "night", Root: "/srv", Goal: "release it", Content: strings.Repeat("done ", 4000),
	})
	rig.Must(t, err)
	rig.Await(t, mail, rig.Alice, "request", "long report")
	_, err = d.Client(rig.AdminKey).ConsoleLink(t.Context())
	rig.Must(t, err)
	askByGatewayOnce(t, d)

	mail.Close()
	_, err = agent.Create(t.Context(), wire.Request{Summary: "mail unsent", Command: "terraform apply"})
	rig.Must(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	rig.Must(t, d.Client(rig.AdminKey).Backup(t.Context(), packer))
	rig.Must(t, packer.Close())
	if _, err := os.Stat(*fixturePath); err == nil {
		t.Fatal("a fixture is never replaced")
	}
	rig.Must(t, os.WriteFile(*fixturePath, packed.Bytes(), 0o644))
}

func askByGatewayOnce(t *testing.T, d *rig.Daemon) {
	request, err := http.NewRequest(http.MethodPost, d.URL+"/api/v1/permission/request", strings.NewReader(`{"question":"by the gateway"}`))
	rig.Must(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + rig.AgentKey}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	rig.Must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatal(response.Status)
	}
}
