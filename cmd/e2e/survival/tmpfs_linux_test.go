//go:build integration

package survival

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestAFileSystemFillsUp(t *testing.T) {
	t.Parallel()
	s := prepare(t, rig.Setup{InMail: patientMail})
	rig.Must(t, os.Mkdir(s.DataDir(), 0o700))
	if err := unix.Mount("tmpfs", s.DataDir(), "tmpfs", 0, "size=4m,mode=700"); err != nil && os.Getenv("CI") == "" {
		t.Skipf("mounting a tmpfs needs root: %v", err)
	} else {
		rig.Must(t, err)
	}
	t.Cleanup(func() { rig.Must(t, unix.Unmount(s.DataDir(), unix.MNT_DETACH)) })
	ballast := filepath.Join(s.DataDir(), "ballast")
	rig.Must(t, os.WriteFile(ballast, make([]byte, 3<<20), 0o600))
	s.Up()
	s.AwaitReady()
	fillUpAndRecover(s, func() { rig.Must(t, os.Remove(ballast)) })
}
