//go:build integration && linux

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestWhatAReleaseLeftGoesOn(t *testing.T) {
	for _, commit := range rig.Releases {
		t.Run(commit, func(t *testing.T) { testUpgradeFrom(t, rig.BuildRelease(t, commit)) })
	}
}

func testUpgradeFrom(t *testing.T, released string) {
	old := func(cmd *exec.Cmd) *exec.Cmd { cmd.Path = released; return cmd }
	_, database := rig.StartPostgres(t)
	for name, setup := range map[string]rig.Setup{"bbolt": {}, "PostgreSQL": rig.Setup{}.OnPostgres(database)} {
		t.Run(name, func(t *testing.T) {
			setup.Mail = rig.StartLoopback(t)
			d := rig.Prepare(t, setup)
			settings, err := os.ReadFile(d.ConfigPath())
			rig.Must(t, err)
			rig.Must(t, os.WriteFile(d.ConfigPath(), bytes.ReplaceAll(settings, []byte(`role = "viewer"`), nil), 0o600))
			serveOld := func() *exec.Cmd { return old(rig.Command(t, "serve", "--config", d.ConfigPath())) }
			// The agents stay on the release throughout.
			ask := func(summary, session string) *rig.Process {
				return rig.Launch(t, old(d.As(rig.AgentKey, "ask", summary, "--json", "--tool", "Bash", "--command", "git push", "--session", session)))
			}

			d.UpAs(serveOld())
			granting := ask("make a grant", "night")
			rig.Answer(t, d.Mail, rig.Alice, "make a grant", "always")
			first := wantOutcome(t, granting, 0, wire.ViaHuman)
			granting = ask("make a grant to be stopped", "dusk")
			rig.Answer(t, d.Mail, rig.Alice, "make a grant to be stopped", "always")
			wantOutcome(t, granting, 0, wire.ViaHuman)
			waiting := ask("wait through the upgrade", "day")
			rig.Await(t, d.Mail, rig.Alice, "request", "wait through the upgrade")
			d.Stop()

			d.Up()
			rig.Answer(t, d.Mail, rig.Alice, "wait through the upgrade", "yes")
			wantOutcome(t, waiting, 0, wire.ViaHuman)
			wantOutcome(t, ask("use the grant", "night"), 0, wire.ViaGrant)
			wantResult(t, d.Admin("show", first.ID), 0, "make a grant", first.Reason)
			wantResult(t, d.Admin("sessions", "stop", "dusk"), 0)
			wantOutcome(t, ask("after the stop", "dusk"), 1, wire.ViaHuman)
			wantResult(t, d.Admin("audit", "verify"), 0)
			d.Stop()

			wantResult(t, rig.Run(t, serveOld(), ""), 1, "newer mayi")
		})
	}
}

func TestOnlyTheNewestSettingsVoidAnything(t *testing.T) {
	_, database := rig.StartPostgres(t)
	mail := rig.StartLoopback(t)
	replicas := rig.StartReplicas(t, rig.Setup{Mail: mail}.OnPostgres(database), 2).LeaderFirst()
	stale, fresh := replicas[0], replicas[1]
	reload := func(d *rig.Daemon) {
		before := strings.Count(d.Stderr(), "msg=reloaded")
		d.Signal(syscall.SIGHUP)
		rig.Eventually(t, "the reload", func() bool { return strings.Count(d.Stderr(), "msg=reloaded") > before })
	}
	setApprover := func(d *rig.Daemon, address string) {
		d.Top = fmt.Sprintf("approvers = [%q]", address)
		d.WriteConfig()
		reload(d)
	}
	ask := func(summary string) *rig.Process {
		return rig.Launch(t, fresh.As(rig.AgentKey, "ask", summary, "--json", "--tool", "Bash", "--command", "git push", "--cwd", "/srv/shop", "--session", "night"))
	}

	// The replica that does the mail has never heard of Bob.
	setApprover(fresh, rig.Bob)
	granting := ask("make a grant")
	rig.Answer(t, mail, rig.Bob, "make a grant", "always")
	wantOutcome(t, granting, 0, wire.ViaHuman)
	reload(stale)
	stale.Stop()
	stale.Up()
	wantOutcome(t, ask("use the grant"), 0, wire.ViaGrant)

	setApprover(stale, rig.Carol)
	held, err := fresh.Client(rig.AdminKey).Grants(t.Context())
	rig.Must(t, err)
	if len(held) != 0 {
		t.Errorf("newer settings without Bob left his grant: %+v", held)
	}
}
