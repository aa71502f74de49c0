// Package e2e drives the real binary, over real protocols.
package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }

// ask starts `mayi ask --json` with the workspace key.
func ask(t *testing.T, d *rig.Daemon, summary string, flags ...string) *rig.Process {
	t.Helper()
	return rig.Launch(t, d.As(rig.AgentKey, append([]string{"ask", summary, "--json"}, flags...)...))
}

// wantOutcome waits for an ask, and checks its exit code, its via, and that only exit code 0 allows.
func wantOutcome(t *testing.T, asking *rig.Process, code int, via wire.Via) wire.Approval {
	t.Helper()
	result := asking.Wait()
	var approval wire.Approval
	if err := json.Unmarshal([]byte(result.Stdout), &approval); err != nil {
		t.Fatalf("no outcome: %v in %+v", err, result)
	}
	if result.Code != code || approval.Via != via || approval.Allowed != (code == 0 && approval.Status != wire.StatusAnswered) {
		t.Fatalf("exit %d, via %q, allowed %t (%s); want exit %d, via %q", result.Code, approval.Via, approval.Allowed, approval.Reason, code, via)
	}
	return approval
}

// wantResult checks a command's exit code, and that it printed each of the texts.
func wantResult(t *testing.T, result rig.Result, code int, texts ...string) {
	t.Helper()
	printed := result.Stdout + result.Stderr
	if result.Code != code {
		t.Fatalf("exit %d, want %d; it printed:\n%s", result.Code, code, printed)
	}
	for _, text := range texts {
		if !strings.Contains(printed, text) {
			t.Fatalf("%q is not in:\n%s", text, printed)
		}
	}
}
