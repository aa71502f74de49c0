//go:build integration && linux

package effects

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/grants/internal/effects/programs"
)

// fixture makes a home with a project in it. The examples name its files.
const fixture = `set -e; mkdir -p p/src p/node_modules/x p/dist p/__pycache__ .config/go/telemetry; echo off > .config/go/telemetry/mode; echo precious > notes
printf '[user]\nname = A\nemail = a@example.com\n' > .gitconfig; cd p
printf 'a:1\nb:2\nx\n' | tee src/a.txt f x.sh .env.example node_modules/x/y __pycache__/a.pyc > dist/z; printf 'package a\n' > src/a.go
echo '{"name":"p"}' > package.json; echo 'a: 1' > x.yml; tar czf a.tgz src; git init -qb main; git add -A; git commit -qm one; git tag v1.2.0; echo c >> src/a.txt`

// inSandbox runs a command with no network, where only home and tmp can be written.
func inSandbox(ctx context.Context, scratch, folder, command string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	goRoot, _ := exec.Command("go", "env", "GOROOT").Output()
	tools := filepath.Join(strings.TrimSpace(string(goRoot)), "bin")
	return exec.CommandContext(ctx, "bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
		"--tmpfs", "/run", "--tmpfs", "/home", "--bind", filepath.Join(scratch, "home"), "/home/u", "--bind", filepath.Join(scratch, "tmp"), "/tmp",
		"--clearenv", "--setenv", "HOME", "/home/u", "--setenv", "PATH", tools+":/usr/local/bin:/usr/bin:/bin",
		"--chdir", folder, "bash", "-c", command).CombinedOutput()
}

// snapshot describes each file beneath home by its mode and content.
func snapshot(t *testing.T, home string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(home, path)
		if name == ".cache" || name == ".npm" { // a tool's own cache and log are no change to speak of
			return fs.SkipDir
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		if err == nil && name != "p/.git/index" { // git status refreshes the times in it
			files[name] = fmt.Sprint(info.Mode(), sha256.Sum256(content))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// changedBy returns the files that a command changed, and whether its programs are installed.
func changedBy(t *testing.T, command string) (changed []string, ran bool) {
	scratch := t.TempDir()
	home := filepath.Join(scratch, "home")
	for _, dir := range []string{home, filepath.Join(scratch, "tmp")} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if output, err := inSandbox(t.Context(), scratch, "/home/u", fixture); err != nil {
		t.Fatalf("the sandbox needs bubblewrap and git: %v\n%s", err, output)
	}
	before := snapshot(t, home)
	output, _ := inSandbox(t.Context(), scratch, "/home/u/p", command)
	after := snapshot(t, home)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for name := range all {
		if before[name] != after[name] {
			changed = append(changed, name)
		}
	}
	if strings.Contains(string(output), "Read-only file system") {
		changed = append(changed, "/")
	}
	return changed, !strings.Contains(string(output), "command not found")
}

func TestTheTablesReadsAndEditsDoNoMoreForReal(t *testing.T) {
	if changed, _ := changedBy(t, "rm ../notes; touch /usr/x"); len(changed) != 2 {
		t.Fatalf("the sandbox itself misses changes: %q", changed)
	}
	var run, edited int
	var missing []string
	for _, example := range programs.Examples() {
		command, effects := cutExample(example)
		if effects != read && effects != edit {
			continue
		}
		changed, ran := changedBy(t, command)
		if !ran {
			missing = append(missing, command)
			continue
		}
		run, edited = run+1, edited+min(len(changed), 1)
		for _, name := range changed {
			if effects == read || !strings.HasPrefix(name, "p/") {
				t.Errorf("%q is %s, but changed %s", command, effects, name)
			}
		}
	}
	t.Logf("%d examples ran, and %d changed the project; not installed: %q", run, edited, missing)
	if run < 5*len(missing) || edited < 20 {
		t.Error("too few examples really ran")
	}
}
