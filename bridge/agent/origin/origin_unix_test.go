//go:build unix

package origin

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAGitFolderInASharedFolderDoesNotWidenTheProject(t *testing.T) {
	above := t.TempDir()
	project := filepath.Join(above, "shop")
	for _, dir := range []string{project, filepath.Join(above, ".git")} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for mode, want := range map[os.FileMode]string{0o755: above, 0o777 | os.ModeSticky: project} {
		if err := os.Chmod(above, mode); err != nil {
			t.Fatal(err)
		}
		if got := Root(project); got != want {
			t.Errorf("under a folder of mode %v the root is %s, want %s", mode, got, want)
		}
	}
}

func TestAHomeFolderInGitIsNoProjectHoweverItIsSpelt(t *testing.T) {
	home, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.Mkdir(filepath.Join(home, ".git"), 0o700), os.Symlink(home, link)); err != nil {
		t.Fatal(err)
	}
	notes := filepath.Join(home, "notes")
	for _, spelt := range []string{home, home + "/", link} {
		if t.Setenv("HOME", spelt); Root(notes) != notes {
			t.Errorf("with HOME=%s the root is %s", spelt, Root(notes))
		}
	}
}
