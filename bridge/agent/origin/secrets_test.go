package origin

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
)

func TestSecretFilesThatASearchWouldPrint(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		".git/HEAD": "x", ".git/refs/heads/tls": "x", ".github/workflows/ci.yml": "x", "notes/a.md": "x", ".gitignore": ".env\n", ".env": "x", ".env.example": "x", "src/a.go": "x", "src/.npmrc": "", "tls/server.key": "x", "node_modules/a/test.pem": "x",
	} {
		write(t, filepath.Join(root, name), text)
	}
	for want, calls := range map[string][]string{
		".env server.key": {
			"grep -r PASS .", "grep -rn --exclude-dir='.*' PASS", "rg -uu PASS", "rg --hidden --no-ignore PASS", "cd src && grep -R PASS ..", "diff -ru . /nowhere",
			"grep -r --include='*.go' PASS .; grep -r PASS $(ls -d nope)",
			"find . -type f -exec grep PASS {} +", "find . -type f | xargs cat", "sh -c 'grep -r PASS .' | head", `{"output_mode":"content","glob":"*"}`,
		},
		"workflows":                      {"find . -name '*.yml' | xargs sed -i s/a/b/", "git grep -l a -- '*.yml' | xargs perl -pi -e s/a/b/"},
		".env .git server.key workflows": {"grep -rl a . | xargs sed -i s/a/b/"},
		".env":                           {"grep -r PASS . --exclude-dir=tls", "grep -r --exclude='*.key' PASS ."},
		"server.key": {
			"rg PASS", "rg --hidden PASS", "git grep PASS", "grep -r PASS *", "cat */*", "for f in tls/*; do head $f; done", "git ls-files | xargs grep PASS",
			"grep -r --exclude=.env PASS .", "find . -type f ! -name .env | xargs cat", `{"output_mode":"content"}`,
		},
		"": {
			"grep -r PASS src", "grep -r PASS node_modules/a", "grep -rl PASS .", "grep -rc PASS .", "grep -r --include='*.go' PASS .", "grep -r --exclude={.env,server.key} PASS .", "cat *", "wc -l tls/*", "ls -R",
			"rg -g '!*.key' PASS", "rg -g '*.{go,ts}' PASS", "rg -t go PASS", "git grep PASS -- ':!tls'", "git grep PASS -- '*.go'", "git diff .", "cp -r . /tmp/copy",
			"find . -name '*.go' | xargs grep PASS", "grep -rl a src | xargs sed -i s/a/b/", `{}`, `{"output_mode":"content","glob":"!server.key"}`,
		},
	} {
		for _, call := range calls {
			request := wire.Request{Tool: "Bash", Command: call, Cwd: root, Root: root}
			if call[0] == '{' {
				request.Tool, request.Command, request.Arguments = "Grep", "", []byte(call)
			}
			var names []string
			for _, path := range Describe(request).Exposes {
				names = append(names, filepath.Base(path))
			}
			if got := strings.Join(names, " "); got != want {
				t.Errorf("%s: got %q, want %q", call, got, want)
			}
		}
	}
	for command, discards := range map[string]bool{"ls; git checkout notes": true, "git checkout tls": false, "git checkout main": false} {
		if adds := Describe(wire.Request{Command: command, Cwd: root, Root: root}).Adds; (len(adds) == 1 && adds[0].At == 4) != discards {
			t.Errorf("%s: %+v", command, adds)
		}
	}
}

func TestWorktreesOfOneRepository(t *testing.T) {
	top := t.TempDir()
	for name, text := range map[string]string{
		"shop/.git/HEAD": "x", "shop/.git/worktrees/a/gitdir": top + "/fix/.git", "shop/.git/worktrees/a/commondir": "../..", "fix/.git": "gitdir: " + top + "/shop/.git/worktrees/a",
		"shop/.git/worktrees/b/gitdir": top + "/reused/.git", "reused/.git/HEAD": "x", "shop/.git/worktrees/c/gitdir": top + "/gone/.git",
	} {
		write(t, filepath.Join(top, name), text)
	}
	want := []string{filepath.Join(top, "shop"), filepath.Join(top, "fix")}
	for _, root := range want {
		if got := Describe(wire.Request{Root: root}).Worktrees; !slices.Equal(got, want) {
			t.Errorf("from %s: %q", root, got)
		}
	}
}

func write(t *testing.T, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}
