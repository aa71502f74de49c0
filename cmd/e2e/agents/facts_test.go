//go:build integration && linux

package agents

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// withRepository makes the project a repository, whose test fails and whose build passes.
func (d *desk) withRepository() {
	d.write(".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
	script := `git init -q -b main; printf 'test:\n\t@exit 3\nbuild:\n\t@echo built\n' > Makefile; git add .; git commit -qm Start`
	if result := rig.Run(d.t, d.command("/bin/sh", "-ec", script), ""); result.Code != 0 {
		d.t.Fatalf("%+v", result)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAReportHasTheLastCheckAndItsResult(t *testing.T) {
	for _, r := range append([]route{
		{name: "claude", call: claudeTouch, start: withFollowUp("claude", "-p", goal)},
		{name: "codex", call: codexTouch, start: withFollowUp("codex", "exec", "-s", "workspace-write", goal)},
		{name: "gemini", call: geminiTouch, start: withFollowUp("gemini", "-m", "gemini-2.5-flash", "-p", goal, "--approval-mode", "yolo")},
		{name: "codex app-server", call: codexTouch, start: func(d *desk) *exec.Cmd { return d.command(rig.Binary, "codex", "--prompt", goal, "--follow-up") }},
	}, acpRoutes("--follow-up")...) {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.withRepository()
			d.env = append(d.env, "MAYI_KEY="+rig.FullKey)
			running := func(command string) step {
				return step{toolCall: toolCall{r.call.name, strings.Replace(r.call.input, "touch marker", command, 1)}}
			}
			d.model.follow(func(request string, results int) step {
				switch again := strings.Contains(request, instruction); {
				case results == 0:
					return running("make test")
				case !again:
					return step{words: "First report"}
				case results == 1:
					return running("make build")
				}
				return step{words: "Second report"}
			})
			agent := d.launch(r.start(d))
			failed, passed := "failed: make test", "passed: make build"
			if strings.Contains(r.name, "gemini") && r.name != "gemini" { // over ACP it gives no exit code
				failed, passed = "could not be established", "could not be established"
			}
			first := rig.Await(t, d.mail, rig.Alice, "request", "First report")
			wantIn(t, first.Text, failed, "On the branch main")
			rig.Send(t, d.mail, first.Reply(instruction))
			second := rig.Await(t, d.mail, rig.Alice, "request", "Second report")
			wantIn(t, second.Text, passed)
			rig.Send(t, d.mail, second.Reply("stop"))
			agent.Wait()
		})
	}
}

func TestAParkedPushRunsOnlyWithTheCommitsThatWereShown(t *testing.T) {
	t.Parallel()
	d, agent := newDesk(t, toolCall{}), heldClaude
	d.withRepository()
	sh := func(script string) string { return rig.Run(t, d.command("/bin/sh", "-ec", script), "").Stdout }
	sh("git init -q --bare ../origin.git; git remote add origin ../origin.git")
	push := step{toolCall: agent.shell("git push origin main")}
	d.play(step{toolCall: agent.shell("make test")}, push, step{words: "It is parked"}, push, step{words: "Parked again"}, push, step{words: "Pushed"})
	d.runner()
	d.start(agent, "--park-after", "4s")
	rig.Answer(t, d.mail, rig.Alice, "make test", "yes")
	first := d.awaitMail("git push")
	wantIn(t, d.awaitMail("It is parked").Text, "No new commit", "failed: make test")

	sh("echo 'RATE = 0.02' > tax.py; git add .; git commit -qm 'Slipped in'")
	rig.Send(t, d.mail, first.Reply("diff"))
	wantIn(t, rig.Await(t, d.mail, rig.Alice, "patch", "git push").Text, "+build:")
	rig.Send(t, d.mail, first.Reply("yes"))
	report := d.awaitMail("Parked again")
	wantIn(t, report.Text, "1 new commit", "Slipped in")
	if pushed := sh("git ls-remote origin"); pushed != "" {
		t.Fatalf("it was pushed: %s", pushed)
	}
	rig.Send(t, d.mail, report.Reply("diff"))
	wantIn(t, rig.Await(t, d.mail, rig.Alice, "patch", "Parked again").Text, "+RATE = 0.02")

	second := rig.Received(t, d.mail, rig.Alice, "request", "git push")[1]
	wantIn(t, second.Text, "2 commits")
	rig.Send(t, d.mail, second.Reply("yes"))
	d.awaitMail("Pushed")
	wantIn(t, sh("git ls-remote origin"), "refs/heads/main")
}
