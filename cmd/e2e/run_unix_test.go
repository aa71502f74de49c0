//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestRunReportLeavesBackgroundChildrenRunning(t *testing.T) {
	d := startWith(t, "")
	const server = `for i in $(seq 600); do test -e go && break; sleep 0.1; done; echo serving >&2 && echo still`
	cmd := d.As(rig.FullKey, "run", "--report", "--", "sh", "-c", "("+server+") & echo started")
	log, err := os.Create(filepath.Join(cmd.Dir, "log"))
	rig.Must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	wantResult(t, rig.Run(t, cmd, ""), 0)
	if mail := rig.Await(t, d.Mail, rig.Alice, "request", "exit status 0"); !strings.Contains(mail.Text, "    started") {
		t.Errorf("the mail says:\n%s", mail.Text)
	}
	rig.Must(t, os.WriteFile(filepath.Join(cmd.Dir, "go"), nil, 0o600))
	rig.Eventually(t, "the child to write once mayi has gone", func() bool {
		text, _ := os.ReadFile(log.Name())
		return strings.Contains(string(text), "serving\n") && strings.Contains(string(text), "still\n")
	})
}
