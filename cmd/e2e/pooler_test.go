//go:build integration && linux

package e2e

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// behindPgBouncer returns the URL of a database by way of a pooler in that mode.
func behindPgBouncer(t *testing.T, database, mode string) string {
	target, err := url.Parse(database)
	rig.Must(t, err)
	address, dir := rig.FreeAddress(t), t.TempDir()
	_, port, _ := net.SplitHostPort(address)
	password, _ := target.User.Password()
	if password != "" {
		password = "password=" + password
	}
	settings := filepath.Join(dir, "pgbouncer.ini")
	rig.Must(t, os.WriteFile(settings, fmt.Appendf(nil, "[databases]\n* = host=%s port=%s user=%s %s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\n"+
		"unix_socket_dir =\nauth_type = any\npool_mode = %s\n", target.Hostname(), target.Port(), target.User.Username(), password, port, mode), 0o600))
	pooler := rig.Launch(t, exec.Command("/usr/sbin/pgbouncer", "--user", "nobody", settings))
	rig.Eventually(t, "PgBouncer to listen", func() bool { return strings.Contains(pooler.Stderr(), "process up") })
	target.Host = address
	return target.String()
}

func TestOnlyAPoolerInSessionModeIsTaken(t *testing.T) {
	_, database := rig.StartPostgres(t)
	setup := rig.Setup{Mail: rig.StartLoopback(t)}
	for _, mode := range []string{"transaction", "statement"} {
		d := rig.Prepare(t, setup.OnPostgres(behindPgBouncer(t, database, mode)))
		wantResult(t, d.Admin("serve"), 1, "behind a pooler")
		wantResult(t, d.Admin("doctor"), 1, "behind a pooler")
	}
	d := rig.Start(t, setup.OnPostgres(behindPgBouncer(t, database, "session")))
	wantResult(t, rig.Run(t, d.As(rig.FullKey, "ask", "hello"), ""), 0)
	wantResult(t, d.Admin("store", "check"), 0, "whole")
}

func TestAReportAndAStopWorkAcrossReplicas(t *testing.T) {
	_, database := rig.StartPostgres(t)
	mail := rig.StartLoopback(t)
	replicas := rig.StartReplicas(t, rig.Setup{Mail: mail}.OnPostgres(database), 2).LeaderFirst()
	hook := func(stdin string) *rig.Process {
		cmd := replicas[0].As(rig.FullKey, "hook", "claude", "--url", replicas.URL())
		cmd.Stdin = strings.NewReader(`{"session_id":"S","cwd":"/repo",` + stdin + `}`)
		return rig.Launch(t, cmd)
	}
	waiting := hook(`"hook_event_name":"Stop","last_assistant_message":"Tests pass"`)
	rig.Await(t, mail, rig.Alice, "request", "Tests pass")
	replicas[0].Kill()
	rig.Answer(t, mail, rig.Alice, "Tests pass", "Now the docs")
	wantResult(t, waiting.Wait(), 0, "Now the docs")

	wantResult(t, replicas[1].Admin("sessions", "stop", "S"), 0)
	replicas[1].Kill()
	replicas[0].Up()
	wantResult(t, hook(`"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}`).Wait(), 2, `"continue":false`)
}
