package rig

import (
	"os/exec"
	"path/filepath"
)

// Releases are the commits of the releases so far, oldest first.
var Releases = []string{"5fd1806", "97b97c6"}

// BuildRelease builds the binary of an earlier commit, from the repository's history.
func BuildRelease(t T, commit string) string {
	t.Helper()
	dir := t.TempDir()
	build := exec.Command("sh", "-ec", `git -C "$0" archive "$1" | tar -x; go build -buildvcs=false -o mayi ./cmd/mayi`, Root(), commit)
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", commit, err, out)
	}
	return filepath.Join(dir, "mayi")
}
