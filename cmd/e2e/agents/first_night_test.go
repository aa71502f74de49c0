//go:build integration && linux

package agents

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/mailer"
)

// TestAFirstNight follows docs/first-night.md and then docs/week-away.md, but for the services, with nothing but the files that init writes.
func TestAFirstNight(t *testing.T) {
	d := newDesk(t, toolCall{})
	d.daemon.Stop()
	typed := func(program string, args ...string) *exec.Cmd {
		cmd := d.command(program, args...)
		cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool { return strings.HasPrefix(variable, "MAYI_") })
		return cmd
	}
	run := func(stdin, program string, args ...string) string {
		t.Helper()
		result := rig.Run(t, typed(program, args...), stdin)
		if result.Code != 0 {
			t.Fatalf("%v: %+v", args, result)
		}
		return result.Stdout
	}
	want := func(text string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Fatalf("%q is not in:\n%s", part, text)
			}
		}
	}
	run("", "/bin/sh", "-ec", `git init -qb deps; git config user.name Dev; git config user.email dev@example.com
		git init -q --bare ../origin; git remote add origin ../origin; printf 'test:\n\t@echo passed\n' >Makefile; echo SECRET=hunter2 >.env`)

	account := d.mail.Account(rig.Bridge)
	run(account.Password.Reveal(), rig.Binary, "init", rig.Bridge, "--approver", rig.Alice, "--preset", "coding",
		"--smtp", account.SMTP.URL("smtp"), "--imap", account.IMAP.URL("imap"), "--listen", d.daemon.Address)
	d.daemon.UpAs(typed(rig.Binary, "serve"))
	want(run("", rig.Binary, "explain", "--root", ".", "--command", "npm test && git push"), "build", "publish")

	calls := []toolCall{
		{"Write", fmt.Sprintf(`{"file_path":"%s/deps.txt","content":"v2\n"}`, d.project)},
		{"Bash", `{"command":"make test && git add deps.txt && git commit -qm \"$(cat <<'EOF'\nUpgrade\nEOF\n)\""}`},
		{"Read", fmt.Sprintf(`{"file_path":"%s/.env"}`, d.project)},
		{"Bash", `{"command":"git push origin deps","description":"Publish the branch"}`},
		{"Bash", `{"command":"git tag v2 && git push origin v2"}`},
	}
	d.model.follow(func(request string, results int) step {
		switch {
		case results < len(calls)-1, results < len(calls) && strings.Contains(request, "Now tag it"):
			return step{toolCall: calls[results]}
		case results < len(calls):
			return step{words: "The upgrade is pushed"}
		}
		return step{words: "Tagged as v2"}
	})
	t.Cleanup(func() { run("", rig.Binary, "runner", "stop") })
	run("", rig.Binary, "start", "upgrade the dependencies")
	rig.Answer(t, d.mail, rig.Alice, "Touches a secret", "no, you do not need that")
	rig.Answer(t, d.mail, rig.Alice, "[shop] Publishes: Run git push origin deps", "always")
	want(rig.Await(t, d.mail, rig.Alice, "request", "The upgrade is pushed").Text, "upgrade the dependencies", ".env")
	rig.Answer(t, d.mail, rig.Alice, "The upgrade is pushed", "Now tag it")
	rig.Answer(t, d.mail, rig.Alice, "git push origin v2", "yes") // the grant was for the branch alone
	rig.Answer(t, d.mail, rig.Alice, "Tagged as v2", "stop")

	want(run("", "/bin/sh", "-c", "git -C ../origin show v2:deps.txt"), "v2")
	want(d.model.afterCall(), "you do not need that")
	if strings.Contains(d.model.afterCall(), "hunter2") {
		t.Error("the model read the secret")
	}
	if mails := rig.Received(t, d.mail, rig.Alice, "request", ""); len(mails) != 5 {
		t.Errorf("%d requests were mailed; want three calls and two reports", len(mails))
	}
	want(run("", rig.Binary, "sessions", "list"), "Now tag it")
	want(run("", rig.Binary, "console"), d.daemon.URL)
	run("", rig.Binary, "rules", "suggest")

	run("", rig.Binary, "projects", "add")
	want(run("", rig.Binary, "doctor"), "(Claude Code)", "projects: 1")
	rig.Send(t, d.mail, mailer.Message{From: rig.Alice, To: rig.Bridge, Subject: "status"})
	rig.Eventually(t, "the status", func() bool { return len(rig.Received(t, d.mail, rig.Alice, "status", "")) > 0 })
	want(rig.Received(t, d.mail, rig.Alice, "status", "")[0].Text, "shop")
	heard := d.play(step{words: "The login works"})
	rig.Send(t, d.mail, mailer.Message{From: rig.Alice, To: rig.Bridge, Subject: "shop: fix the login bug"})
	d.reply("Start this in shop?", "yes")
	reply := d.awaitMail("The login works").Reply("See the log")
	reply.Attachments = []mailer.Attachment{{Name: "../error.log", Text: "it broke"}}
	rig.Send(t, d.mail, reply)
	rig.Eventually(t, "the model to be told of the file", func() bool { return strings.Contains(heard.last(), "error.log") })
	want(heard.last(), "fix the login bug", "/mayi-work/")
	want(run("", "/bin/sh", "-c", `git branch --list 'mayi/*'; cat "$HOME"/.local/share/mayi-work/*/attachments/*/*`), "mayi/task-", "it broke")
}
