package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The real hosts' sandboxes are tried in cmd/e2e/agents.

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func newPolicy(t *testing.T, home string, env map[string]string) *Policy {
	t.Helper()
	env["HOME"] = home
	policy, err := New(t.Context(), Options{}, filepath.Join(home, "shop"), t.TempDir(), func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func TestOnlyCredentialsAreHidden(t *testing.T) {
	home := resolved(t.TempDir())
	files := map[string]bool{
		".aws/credentials": true, ".docker/config.json": true, ".npmrc": true, "shop/.env.local": true, "shop/apps/web/.env": true,
		".gitconfig": false, ".cargo/config.toml": false, "shop/.npmrc": false, "shop/.env.example": false, "shop/.env/pyvenv.cfg": false,
	}
	for name := range files {
		write(t, filepath.Join(home, name), "registry=https://npm.example.com/")
	}
	write(t, filepath.Join(home, ".npmrc"), "//npm.example.com/:_authToken=hunter2")
	policy := newPolicy(t, home, map[string]string{})
	for name, want := range files {
		if hidden := slices.ContainsFunc(policy.Hidden, func(path string) bool { return holds(path, filepath.Join(home, name)) }); hidden != want {
			t.Errorf("%s is hidden: %t", name, hidden)
		}
	}
}

func TestATemporaryFolderThatHoldsTheHomeIsNotWritable(t *testing.T) {
	home := resolved(t.TempDir())
	write(t, filepath.Join(home, "shop/README"), "")
	policy := newPolicy(t, home, map[string]string{"TMPDIR": filepath.Dir(home)})
	if slices.ContainsFunc(policy.Writable, func(folder string) bool { return holds(folder, home) }) || !slices.Contains(policy.Writable, resolved(policy.Temp)) {
		t.Errorf("the temporary folder is %s, among %q", policy.Temp, policy.Writable)
	}
}

func TestARealFileIsNoLongerIgnoredAsAPlaceholder(t *testing.T) {
	home := resolved(t.TempDir())
	write(t, filepath.Join(home, ".config/git/ignore"), "*.swp")
	write(t, filepath.Join(home, "shop/.mcp.json"), "")
	policy := newPolicy(t, home, map[string]string{})
	ignores := func(pattern string) bool {
		text, _ := os.ReadFile(policy.ignored.path)
		return slices.Contains(strings.Fields(string(text)), pattern)
	}
	if !ignores("/.github") || !ignores("/.mcp.json") || !ignores("*.swp") {
		t.Fatal("a placeholder or the user's own pattern is not ignored")
	}
	write(t, filepath.Join(home, "shop/.github/workflows/test.yml"), "on: push")
	if err := policy.Refresh(); err != nil || ignores("/.github") || ignores("/.github/workflows") {
		t.Errorf("a new workflow would be left out of the commit; %v", err)
	}
}

func TestNoHostLeadsToTheDaemon(t *testing.T) {
	for host, good := range map[string]bool{
		"nexus.example.com": true, "*.example.com": true, "nexus": true, "10.0.0.7": true,
		"*": false, "*.com": false, "localhost": false, "LOCALHOST": false, "a.localhost": false, "127.0.0.2": false, "0.0.0.0": false, "::1": false, "https://example.com": false, "": false,
	} {
		if err := CheckHost(host); (err == nil) != good {
			t.Errorf("%q: %v", host, err)
		}
	}
}

func TestTheUsersMirrorsCanBeReached(t *testing.T) {
	home := t.TempDir()
	write(t, filepath.Join(home, ".npmrc"), "@acme:registry=https://npm.example.com/\r\n; registry=https://old.example.com/\n")
	write(t, filepath.Join(home, ".config/pip/pip.conf"), "[global]\nindex-url = https://me:hunter2@pip.example.com:8443/simple\n")
	write(t, filepath.Join(home, "shop/.npmrc"), "registry=https://project.example.com/")
	hosts := newPolicy(t, home, map[string]string{"GOPROXY": "https://go.example.com,http://127.0.0.1:3000|direct"}).Hosts
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return !strings.Contains(host, "example") && !strings.HasPrefix(host, "127.") })
	if want := []string{"go.example.com", "npm.example.com", "pip.example.com"}; !slices.Equal(hosts, want) {
		t.Errorf("the mirrors are %q", hosts)
	}
}
