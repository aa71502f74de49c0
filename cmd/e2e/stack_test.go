//go:build integration

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/config"
)

func TestRoundTripOverPostfixAndDovecot(t *testing.T) {
	t.Parallel()
	stack := rig.StartStack(t)
	d := rig.Start(t, rig.Setup{Mail: stack, InMail: "per_minute = 1000"})

	t.Run("allow", func(t *testing.T) {
		asking := ask(t, d, "plain yes")
		rig.Answer(t, stack, rig.Alice, "plain yes", "同意")
		if got := wantOutcome(t, asking, 0, wire.ViaHuman); got.DecidedBy != rig.Alice || got.Always {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("always outlives a restart", func(t *testing.T) {
		scope := []string{"--tool", "Bash", "--session", "night"}
		asking := ask(t, d, "first of many", scope...)
		rig.Answer(t, stack, rig.Alice, "first of many", "一直同意")
		if !wantOutcome(t, asking, 0, wire.ViaHuman).Always {
			t.Fatal("no grant was made")
		}
		d.Stop()
		d.Up()
		wantOutcome(t, ask(t, d, "second of many", scope...), 0, wire.ViaGrant)
	})
	t.Run("deny with a note", func(t *testing.T) {
		asking := ask(t, d, "drop the table")
		rig.Answer(t, stack, rig.Alice, "drop the table", "no, use the staging database")
		if note := wantOutcome(t, asking, 1, wire.ViaHuman).Note; note != "no, use the staging database" {
			t.Errorf("note %q", note)
		}
	})
	t.Run("parallel requests get their own answers", func(t *testing.T) {
		left, right := ask(t, d, "left one", "--session", "twins"), ask(t, d, "right one", "--session", "twins")
		rig.Await(t, stack, rig.Alice, "request", "left one")
		rig.Answer(t, stack, rig.Alice, "right one", "deny")
		wantOutcome(t, right, 1, wire.ViaHuman)
		if left.Exited() {
			t.Fatal("the other request ended too")
		}
		rig.Answer(t, stack, rig.Alice, "left one", "allow")
		wantOutcome(t, left, 0, wire.ViaHuman)
	})
	t.Run("a reply sent while the daemon is down", func(t *testing.T) {
		asking := ask(t, d, "while down")
		mail := rig.Await(t, stack, rig.Alice, "request", "while down")
		d.Kill()
		before := len(stack.Messages(rig.Bridge))
		rig.Send(t, stack, mail.Reply("yes"))
		rig.Eventually(t, "the reply's delivery", func() bool { return len(stack.Messages(rig.Bridge)) > before })
		d.Up()
		wantOutcome(t, asking, 0, wire.ViaHuman)
	})
	t.Run("Dovecot restarts in mid-wait", func(t *testing.T) {
		asking := ask(t, d, "across a restart")
		mail := rig.Await(t, stack, rig.Alice, "request", "across a restart")
		stack.RestartIMAP()
		rig.Send(t, stack, mail.Reply("approve"))
		wantOutcome(t, asking, 0, wire.ViaHuman)
	})
	t.Run("a reply written by mutt", func(t *testing.T) {
		asking := ask(t, d, "by mutt", "--command", "rm -rf build")
		rig.Await(t, stack, rig.Alice, "request", "by mutt")
		replyWithMutt(t, stack, "by mutt", "同意")
		if note := wantOutcome(t, asking, 0, wire.ViaHuman).Note; note != "同意" {
			t.Errorf("note %q", note)
		}
	})
	wantResult(t, d.Admin("audit", "verify"), 0, "whole")
}

// replyWithMutt presses Reply in a real mutt, which reads over IMAP and submits over SMTP.
func replyWithMutt(t *testing.T, stack *rig.Stack, subject, typed string) {
	home := t.TempDir()
	editor := fmt.Sprintf("#!/bin/sh\n{ printf '%s\\n\\n'; cat \"$1\"; } >\"$1.new\" && mv \"$1.new\" \"$1\"\n", typed)
	rig.Must(t, os.WriteFile(filepath.Join(home, "editor"), []byte(editor), 0o700))
	settings := fmt.Sprintf(`set from=%[1]q imap_user=%[1]q imap_pass=%[2]q smtp_pass=%[2]q
set folder="imaps://localhost:%[3]d/" spoolfile="+INBOX" smtp_url="smtps://%[1]s@localhost:%[4]d/"
set ssl_ca_certificates_file=%[5]q smtp_authenticators=plain editor="%[6]s/editor"
set fast_reply=yes include=yes abort_unmodified=no copy=no sleep_time=0 quit=yes
push "<limit>~s '%[7]s'<enter><reply><send-message><exit>"
`, rig.Alice, stack.Users[rig.Alice], stack.Ports.IMAPS, stack.Ports.Submissions, stack.CA, home, subject)
	rig.Must(t, os.WriteFile(filepath.Join(home, ".muttrc"), []byte(settings), 0o600))
	mutt := exec.Command("script", "-qec", "mutt -n", "/dev/null") // mutt needs a terminal
	mutt.Env = []string{"HOME=" + home, "TERM=xterm", "LANG=C.UTF-8", "PATH=" + os.Getenv("PATH")}
	keyboard, err := mutt.StdinPipe()
	rig.Must(t, err)
	defer keyboard.Close()
	wantResult(t, rig.Launch(t, mutt).Wait(), 0)
}

// altered is a mail stack as a daemon with wrong settings sees it.
type altered struct {
	rig.Mail
	alter func(*config.Mail)
}

func (a altered) Account(address string) config.Mail {
	account := a.Mail.Account(address)
	a.alter(&account)
	return account
}

func TestRealServersRefuse(t *testing.T) {
	t.Parallel()
	stack := rig.StartStack(t)
	for name, c := range map[string]struct {
		setup  rig.Setup
		via    wire.Via
		reason string
	}{
		"550":    {rig.Setup{Mail: stack, Top: `approvers = ["nobody@lab.test"]`}, wire.ViaPermanentFailure, "550"},
		"bounce": {rig.Setup{Mail: stack, Top: fmt.Sprintf("approvers = [%q]", stack.Bounce)}, wire.ViaPermanentFailure, "bounced"},
		"wrong password": {
			rig.Setup{Mail: altered{stack, func(m *config.Mail) { m.Password = "not-the-password" }}}, wire.ViaPermanentFailure, "uthentication failed",
		},
		"untrusted certificate": {
			rig.Setup{Mail: altered{stack, func(m *config.Mail) { m.CAFile = "" }}, InMail: `retry_for = "2s"`}, wire.ViaTransport, "certificate",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := rig.Prepare(t, c.setup)
			d.Up()
			if reason := wantOutcome(t, ask(t, d, name), 4, c.via).Reason; !strings.Contains(reason, c.reason) {
				t.Errorf("%q is not in the reason %q", c.reason, reason)
			}
			if password := c.setup.Mail.Account(rig.Bridge).Password.Reveal(); strings.Contains(d.Stderr(), password) {
				t.Error("the password is in the log")
			}
		})
	}
}

func TestTeamOverPostfixAndDovecot(t *testing.T) {
	t.Parallel()
	stack := rig.StartStack(t)
	d := rig.Start(t, rig.Setup{Mail: stack, InMail: "per_minute = 1000", Tables: `
[[rules]]
action = "ask"
commands = ["terraform apply"]
approvers = ["alice@lab.test", "bob@lab.test"]
quorum = 2

[[rules]]
action = "ask"
commands = ["kubectl delete"]
remind_after = "1s"
escalate_after = "2s"
escalate_to = ["carol@lab.test"]`})
	awaitVote := func(t *testing.T) {
		rig.Eventually(t, "the first vote", func() bool {
			page, err := d.Client(rig.AdminKey).List(t.Context(), wire.Query{Status: wire.StatusPending})
			return err == nil && len(page.Approvals) == 1 && len(page.Approvals[0].Votes) == 1
		})
	}

	t.Run("two approve, across a restart", func(t *testing.T) {
		asking := ask(t, d, "both agree", "--command", "terraform -chdir=prod apply")
		rig.Answer(t, stack, rig.Alice, "both agree", "allow")
		awaitVote(t)
		d.Stop()
		d.Up()
		rig.Answer(t, stack, rig.Bob, "both agree", "同意")
		if votes := wantOutcome(t, asking, 0, wire.ViaHuman).Votes; len(votes) != 2 {
			t.Errorf("votes %+v", votes)
		}
		rig.Await(t, stack, rig.Alice, "notice", "both agree")
	})
	t.Run("veto", func(t *testing.T) {
		asking := ask(t, d, "one objects", "--command", "terraform apply")
		rig.Answer(t, stack, rig.Alice, "one objects", "allow")
		awaitVote(t)
		rig.Answer(t, stack, rig.Bob, "one objects", "deny: it is Friday")
		if got := wantOutcome(t, asking, 1, wire.ViaHuman); got.DecidedBy != rig.Bob {
			t.Errorf("decided by %s", got.DecidedBy)
		}
	})
	t.Run("reminder and escalation", func(t *testing.T) {
		asking := ask(t, d, "nobody home", "--command", "kubectl delete ns old")
		rig.Await(t, stack, rig.Alice, "reminder", "nobody home")
		rig.Answer(t, stack, rig.Carol, "nobody home", "yes")
		if got := wantOutcome(t, asking, 0, wire.ViaHuman); got.DecidedBy != rig.Carol {
			t.Errorf("decided by %s", got.DecidedBy)
		}
		rig.Await(t, stack, rig.Alice, "notice", "nobody home")
	})
}
