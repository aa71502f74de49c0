package survival

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

func (s *site) wantRefusal(cause string) {
	s.t.Helper()
	result := rig.Run(s.t, rig.Command(s.t, "serve", "--config", s.ConfigPath()), "")
	if said := result.Stderr; result.Code != 1 || !strings.Contains(said, cause) || !strings.Contains(said, store.FileName) || strings.Contains(said, "goroutine") {
		s.t.Errorf("exit %d, want 1 with the file's name and %q:\n%s", result.Code, cause, said)
	}
}

func TestADamagedDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Setup{})
	asked := s.create("a summary to find", time.Hour)
	s.Kill()
	path := filepath.Join(s.DataDir(), store.FileName)
	whole, err := os.ReadFile(path)
	rig.Must(t, err)

	for cause, damaged := range map[string][]byte{
		"empty":     {},
		"truncated": whole[:3*os.Getpagesize()],
		"damaged":   bytes.Repeat([]byte("not a database\n"), 10_000),
		"checksum":  bytes.ReplaceAll(whole, []byte("a summary to find"), []byte("A summary to find")),
	} {
		rig.Must(t, os.WriteFile(path, damaged, 0o600))
		s.wantRefusal(cause)
		if left, err := os.ReadFile(path); err != nil || !bytes.Equal(left, damaged) {
			t.Errorf("%s: the refused file was changed (%v)", cause, err)
		}
	}

	rig.Must(t, os.WriteFile(path, whole, 0o600))
	s.Up()
	s.answer(asked.Summary, "yes")
	s.wantOutcome(asked, wire.StatusApproved, wire.ViaHuman)
}

func TestASecondDaemonIsRefused(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Setup{})
	s.Address = rig.FreeAddress(t) // so that only the database stands in its way
	s.WriteConfig()
	s.wantRefusal("already running")
	s.wantRoundTrip("undisturbed")
}
