//go:build unix

package child

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// started runs a script, and waits for its first line.
func started(ctx context.Context, t *testing.T, script string, args ...string) *Process {
	t.Parallel()
	p, err := Start(ctx, Command{Name: "script", Args: append([]string{"sh", "-c", script}, args...)})
	if err == nil {
		_, err = bufio.NewReader(p.Stdout).ReadString('\n')
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAProgramThatOutlivesItsInputGetsSIGTERM(t *testing.T) {
	p := started(t.Context(), t, `trap 'echo tidied >&2; exit 3' TERM; echo up; while :; do sleep 0.1; done`)
	if failure, ok := errors.AsType[*ExitError](p.Stop()); !ok || failure.Exit.ExitCode() != 3 || failure.Stderr != "tidied\n" {
		t.Errorf("it ended with %#v", failure)
	}
}

func TestAProgramThatIgnoresSIGTERMIsKilledWithItsCommands(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := started(ctx, t, `trap '' TERM; (sleep 600 >"$0" & wait) & echo up; wait`, fifo)
	held, err := os.Open(fifo) // returns once the grandchild has opened it
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	cancel()
	if _, err := io.ReadAll(held); err != nil { // returns once the grandchild is gone
		t.Error(err)
	}
	if err := p.Stop(); err == nil || err.Error() != "the script failed: signal: killed" {
		t.Errorf("it ended with %v", err)
	}
}
