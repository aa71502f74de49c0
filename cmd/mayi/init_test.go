package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// newUser has no files yet. The folder's name is one that globs and TOML could misread.
type newUser struct {
	*testing.T
	home, settings, client string
}

func asNewUser(t *testing.T) newUser {
	home := t.TempDir()
	dir := filepath.Join(home, "[a] {b,c}'s", "mayi")
	u := newUser{t, home, filepath.Join(dir, "mayi.toml"), filepath.Join(dir, "client.toml")}
	t.Setenv("MAYI_CONFIG", u.settings)
	t.Setenv("MAYI_CLIENT_FILE", u.client)
	t.Setenv("LC_ALL", "C")
	return u
}

func (u newUser) run(stdin string, args ...string) (string, error) {
	var out strings.Builder
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.Execute()
	return out.String(), err
}

func (u newUser) init(args ...string) (*config.Config, string) {
	u.Helper()
	out, err := u.run("hunter2\r\n", append([]string{"init"}, args...)...)
	if err != nil {
		u.Fatal(err)
	}
	settings, err := config.Load(u.settings)
	if err != nil {
		u.Fatal(err)
	}
	return settings, out
}

func TestInitWritesAWorkingSetup(t *testing.T) {
	u := asNewUser(t)
	settings, out := u.init("Bridge <Bridge@Example.com>", "--smtp", "mail.example.com:587", "--imap", "mail.example.com", "--password-stdin",
		"--approver", "Smith, Alice <ALICE@example.com>", "--approver", "bob@example.com,alice@example.com", "--allow", "ok，可以", "--language", "zh", "--listen", "127.0.0.1:9")
	mail := settings.Mail
	if mail.Address != "bridge@example.com" || mail.Password != "hunter2" || mail.SMTP.URL("smtp") != "smtp://mail.example.com:587" || mail.IMAP.URL("imap") != "imaps://mail.example.com:993" {
		t.Errorf("mail is %+v", mail)
	}
	if !slices.Equal(settings.Approvers, []string{"alice@example.com", "bob@example.com"}) || !slices.Equal(settings.Replies.Allow, []string{"ok", "可以"}) ||
		settings.Language != config.Chinese || len(settings.Warnings()) > 0 {
		t.Errorf("settings are %+v, with warnings %q", settings, settings.Warnings())
	}
	client, err := config.LoadClient(u.client)
	if err != nil || client.URL != "http://127.0.0.1:9" {
		t.Fatal(client, err)
	}
	admin, err := config.ReadSecret(filepath.Join(filepath.Dir(u.settings), config.AdminKeyFile))
	if err != nil {
		t.Fatal(err)
	}
	for role, key := range map[config.Role]config.Secret{config.RoleAgent: client.Key, config.RoleAdmin: admin} {
		if !slices.ContainsFunc(settings.Keys, func(k config.Key) bool { return k.Role == role && k.SHA256[0] == config.HashKey(key.Reveal()) }) {
			t.Errorf("the %s key is not accepted", role)
		}
	}
	text, _ := os.ReadFile(u.settings)
	for _, secret := range []config.Secret{client.Key, admin, mail.Password} {
		if strings.Contains(out+string(text), secret.Reveal()) {
			t.Error("a secret is in the output or the settings")
		}
	}
	_ = filepath.Walk(filepath.Dir(u.settings), func(path string, info fs.FileInfo, _ error) error {
		if info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	})
	if out, err := u.run("", "config", "check"); err != nil || !strings.Contains(out, "is valid") {
		t.Errorf("config check: %q, %v", out, err)
	}
	if _, err := u.run("other", "init", "other@gmail.com"); err == nil || !strings.Contains(err.Error(), "never overwrites") {
		t.Errorf("a second init: %v", err)
	}
	if after, _ := os.ReadFile(u.settings); string(after) != string(text) {
		t.Error("a second init changed the settings")
	}
}

func TestInitKnowsEveryProvider(t *testing.T) {
	for _, provider := range config.Providers() {
		for _, args := range [][]string{{"me@" + provider.Domains[0]}, {"me@example.com", "--provider", provider.Name}} {
			if provider.OAuthOnly {
				args = append(args, "--client-id", "id")
			}
			settings, out := asNewUser(t).init(args...)
			if settings.Mail.SMTP != provider.SMTP || settings.Mail.IMAP != provider.IMAP || (settings.Mail.OAuth != nil) != provider.OAuthOnly {
				t.Errorf("%v: mail is %+v", args, settings.Mail)
			}
			if !strings.Contains(out, provider.Help) && !strings.Contains(out, "mayi login") {
				t.Errorf("%v: no help with the login in %q", args, out)
			}
		}
	}
}

func TestInitLeavesNothingAfterAFault(t *testing.T) {
	for _, c := range []struct{ stdin, args, want string }{
		{"pw", "nobody", "not a mail address"},
		{"pw", "me@example.com", "--smtp and --imap"},
		{"pw", "me@example.com --smtp a", "--imap is needed"},
		{"pw", "me@example.com --provider aol", "must be one of gmail"},
		{"pw", "me@gmail.com --smtp smtp+plain://example.com", "loopback only"},
		{"", "me@gmail.com", "a password is needed"},
		{"a\nb", "me@gmail.com", "one line"},
		{"pw", "me@outlook.com", "--client-id is needed"},
		{"pw", "me@outlook.com --password-stdin", "takes no passwords"},
		{"pw", "me@qq.com --client-id x", "for Gmail and Microsoft"},
		{"pw", "me@gmail.com --approver bob", "not a mail address"},
		{"pw", "me@gmail.com --key-name admin", "duplicate name"},
		{"pw", "me@gmail.com --allow no", "how a refusal begins"},
		{"pw", "me@gmail.com --listen :8470", "not loopback"},
	} {
		u := asNewUser(t)
		if _, err := u.run(c.stdin, strings.Fields("init "+c.args)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.args, err, c.want)
		}
		if left, _ := os.ReadDir(u.home); len(left) > 0 {
			t.Errorf("%s: left %v", c.args, left)
		}
	}
}

func TestStarterRules(t *testing.T) {
	u := asNewUser(t)
	settings, _ := u.init("me@gmail.com")
	own := `"` + filepath.ToSlash(filepath.Dir(u.settings)) + `"`
	for line, commands := range map[int][]string{
		1: {"cat admin.key", "cat " + own + "/client.toml", "cd " + own + " && cat *", "echo x >> mayi.toml", "rm -rf " + own + "/data", "mayi --config x approve 1", "sudo mayi console"},
		2: {"ls -la", "git status", "git diff", "git diff --stat main", "git log --oneline | head -5", "cd src && cat main.go", "grep -n TODO main.go 2>/dev/null"},
		5: {"rm -rf build", "rm -R build", "git push --force", "git reset --hard", "terraform -chdir=x apply", "sudo ls", "find . -delete", "cat .env", "cat ~/.ssh/id_ed25519", "cat /proc/1/environ",
			"echo {} > .claude/settings.local.json", "git -c core.pager=x log", "git diff /home /tmp",
			"grep -rn key /home", "grep --recursive key /", "grep -d recurse key /", "env", "rm x"},
		8: {"git diff --output=x", "git log --output x", "git show --ext-diff",
			"rg --pre x y", `find . -exec x {} \;`, "sort -o x y", "sed -i s/a/b/ x", "git branch x", "echo x > y", "make"},
	} {
		for _, command := range commands {
			call := grants.Call{Tier: config.TierWorkspace, Action: store.Action{Tool: "Bash", Cwd: "/repo", Command: command}}
			if got := grants.Examine(settings, call); got.Line() != line {
				t.Errorf("%s: line %d by %s, want line %d", command, got.Line(), got.Match, line)
			}
		}
	}
}

func TestKeyNewPrintsABlockThatLoads(t *testing.T) {
	u := asNewUser(t)
	u.init("me@gmail.com")
	plain, err := u.run("", "key", "new", `the "ci"`, "--tier", "full")
	if err != nil {
		t.Fatal(err)
	}
	out, err := u.run("", "key", "new", "--role", "admin", "--json")
	var admin newKey
	if err != nil || json.Unmarshal([]byte(out), &admin) != nil {
		t.Fatal(out, err)
	}
	text, _ := os.ReadFile(u.settings)
	if err := os.WriteFile(u.settings, []byte(string(text)+plain[strings.Index(plain, "[[keys]]"):]+admin.TOML), 0o600); err != nil {
		t.Fatal(err)
	}
	settings, err := config.Load(u.settings)
	if err != nil {
		t.Fatal(err)
	}
	want := []config.Key{
		{Name: `the "ci"`, Role: config.RoleAgent, Tier: config.TierFull, SHA256: []string{config.HashKey(strings.Split(plain, "\n")[2])}},
		{Name: admin.Name, Role: config.RoleAdmin, Tier: config.TierWorkspace, SHA256: []string{config.HashKey(admin.Key)}},
	}
	if !reflect.DeepEqual(settings.Keys[2:], want) {
		t.Errorf("got %v, want %v", settings.Keys[2:], want)
	}
	if out, err := u.run("", "config", "check", u.settings); err != nil || !strings.Contains(out, "warning: ") || !strings.Contains(out, "tier full") {
		t.Errorf("config check: %q, %v", out, err)
	}
	for _, args := range []string{"key new --tier root", "key new --role boss", "key new a --name b", "key old", "config check missing.toml"} {
		if _, err := u.run("", strings.Fields(args)...); err == nil {
			t.Errorf("%s succeeded", args)
		}
	}
}
