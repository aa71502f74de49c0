package config_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/mayi/mayi/config"
)

const (
	servers = "[mail]\naddress = 'bridge@example.com'\nsmtp = 'smtps://example.com'\nimap = 'imaps://example.com'\n"
	mailbox = servers + "password = 'hunter2'\n"
	aKey    = "[[keys]]\nname = 'a'\nsha256 = 'ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb'\n"
)

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, dir, text string) *config.Config {
	t.Helper()
	c, err := config.Load(write(t, dir, "mayi.toml", text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func fullText(t testing.TB) string {
	text, err := os.ReadFile("testdata/full.toml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	got, want := load(t, dir, fullText(t)), config.Default()
	want.Listen, want.DataDir, want.Language = "127.0.0.1:8471", filepath.Join(dir, "state"), config.Chinese
	want.Approvers = []string{"alice@example.com", "bob@example.com"}
	want.Aliases = map[string][]string{"alice@example.com": {"alice@corp.example"}}
	want.Mail.Address, want.Mail.Username, want.Mail.Password, want.Mail.Poll = "bridge@example.com", "bridge@example.com", "hunter2", 5*time.Second
	want.Mail.SMTP = config.Endpoint{Host: "smtp.example.com", Port: 587, Security: config.StartTLS}
	want.Mail.IMAP = config.Endpoint{Host: "imap.example.com", Port: 9993}
	want.Replies.Allow, want.Replies.Banners = []string{"ok", "可以"}, got.Replies.Banners
	want.Keys = []config.Key{{Name: "laptop", Role: config.RoleAgent, Tier: config.TierWorkspace, SHA256: []string{config.HashKey("a")}}}
	want.Rules = []config.Rule{{Action: config.ActionAsk, Commands: []string{"git push"},
		Panel: config.Panel{Quorum: 2, EscalateAfter: 30 * time.Minute, EscalateTo: []string{"carol@example.com"}}}}
	if !reflect.DeepEqual(got, want) || !got.Replies.Banners[0].MatchString("CAUTION: outside") {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestFilesAsPeopleSaveThemLoadTheSame(t *testing.T) {
	dir, text := t.TempDir(), fullText(t)
	want := load(t, dir, text)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, variant := range map[string]string{
		"CRLF":     strings.ReplaceAll(text, "\n", "\r\n"),
		"BOM":      "\ufeff" + text,
		"UTF-16":   utf16,
		"capitals": strings.NewReplacer("example", "EXAMPLE", "alice", "Alice", "ca978112ca", "CA978112CA").Replace(text),
		"names": strings.NewReplacer(`"alice@example.com"`, `"Smith, Alice <alice@example.com>"`, `"bob@example.com"`, `'"bob@home" <bob@example.com>'`,
			`"bridge@example.com"`, `" 审批 <bridge@example.com> "`, `"carol@example.com"`, `"carol@example.com (Carol)"`).Replace(text),
	} {
		if got := load(t, dir, variant); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestPasswordSources(t *testing.T) {
	dir := t.TempDir()
	for _, text := range []string{"a b#c", "a b#c\n", "\ufeffa b#c\r\n\r\n"} {
		write(t, dir, "pw", text)
		if got := load(t, dir, servers+"password_file = 'pw'").Mail.Password; got != "a b#c" {
			t.Errorf("%q gives %q", text, got.Reveal())
		}
	}
	t.Setenv("MAYI_TEST_PASSWORD", "hunter2")
	if got := load(t, dir, servers+"password_env = 'MAYI_TEST_PASSWORD'").Mail.Password; got != "hunter2" {
		t.Errorf("the environment gives %q", got.Reveal())
	}
	oauth := load(t, dir, servers+"[mail.oauth]\nprovider = 'microsoft'\ntenant = 'acme'\nclient_id = 'id'\nclient_secret_file = 'pw'").Mail.OAuth
	if oauth.DeviceURL != "https://login.microsoftonline.com/acme/oauth2/v2.0/devicecode" || len(oauth.Scopes) != 3 || oauth.ClientSecret != "a b#c" {
		t.Errorf("got %+v", oauth)
	}
}

func TestOAuthTakesThePlaceOfAPassword(t *testing.T) {
	text := mailbox + "password_file = 'absent'\n[mail.oauth]\nprovider = 'google'\nclient_id = 'id'"
	if m := load(t, t.TempDir(), text).Mail; m.OAuth.TokenURL == "" || m.Password != "" || m.PasswordFile != "" {
		t.Errorf("got %+v", m)
	}
}

func TestSecretsPrintMasked(t *testing.T) {
	c := load(t, t.TempDir(), mailbox+"[store]\nurl = 'postgres://u:hunter2@db/x'")
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %#v %s %q %x", c, c, c, c.Mail.Password, c.Mail.Password, c.Mail.Password)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "all", c, "one", c.Mail.Password)
	if err := json.NewEncoder(&out).Encode(c); err != nil || strings.Contains(out.String(), "hunter2") {
		t.Errorf("%v in %s", err, out.String())
	}
}

func TestUnsetTimeoutsGiveWay(t *testing.T) {
	for set, want := range map[string]string{
		"": "1m0s 1h0m0s 24h0m0s",
		"min_timeout = '1s'\nmax_timeout = '30s'": "1s 30s 30s",
		"min_timeout = '0s'":                      "0s 1h0m0s 24h0m0s",
		"max_timeout = '30s'":                     "30s 30s 30s",
		"default_timeout = '2s'":                  "2s 2s 24h0m0s",
		"min_timeout = '48h'":                     "48h0m0s 48h0m0s 48h0m0s",
	} {
		l := load(t, t.TempDir(), mailbox+"[limits]\n"+set).Limits
		if got := fmt.Sprint(l.MinTimeout, l.DefaultTimeout, l.MaxTimeout); got != want {
			t.Errorf("%q: got %s, want %s", set, got, want)
		}
	}
}

func TestPanelFor(t *testing.T) {
	c := load(t, t.TempDir(), "approvers = ['a@x', 'b@x']\nquorum = 2\nremind_after = '5m'\nescalate_after = '9m'\nescalate_to = ['b@x', 'c@x']\n"+mailbox+`
[[rules]]
action = 'ask'
quorum = 3
[[rules]]
action = 'ask'
approvers = ['d@x']
[[rules]]
action = 'ask'
approvers = ['d@x', 'e@x', 'f@x']
escalate_after = '1m'
[[rules]]
action = 'ask'
escalate_to = []
[[rules]]
action = 'ask'
approvers = []`)
	got := []string{fmt.Sprint(c.PanelFor(nil))}
	for i := range c.Rules {
		got = append(got, fmt.Sprint(c.PanelFor(&c.Rules[i])))
	}
	want := []string{"{[a@x b@x] 2 5m0s 9m0s [c@x]}", "{[a@x b@x] 3 5m0s 9m0s [c@x]}", "{[d@x] 1 5m0s 0s []}",
		"{[d@x e@x f@x] 2 5m0s 1m0s [b@x c@x]}", "{[a@x b@x] 2 5m0s 0s []}", "{[] 1 5m0s 0s []}"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestWhoSpeaksForWhom(t *testing.T) {
	c := load(t, t.TempDir(), fullText(t))
	for from, want := range map[string]bool{"alice@example.com": true, "ALICE@corp.example": true, "bob@example.com": false, "alice+x@example.com": false, "": false} {
		if c.Speaks(from, "alice@example.com") != want {
			t.Errorf("%q speaking for alice: want %v", from, want)
		}
	}
	if c.Speaks("\u212aim@example.com", "kim@example.com") {
		t.Error("the Kelvin sign passes for a k")
	}
	for address, want := range map[string]bool{"Bob@example.com": true, "carol@example.com": true, "alice@corp.example": false} {
		if c.IsApprover(address) != want {
			t.Errorf("%s as approver: want %v", address, want)
		}
	}
}

func TestARulesApproverMayDecideForEveryKeyThatItSelects(t *testing.T) {
	for _, glob := range []string{"Team*", "team*", "[^a-z]*"} {
		c := load(t, t.TempDir(), rule("action = 'ask'", "keys = ['"+glob+"']", "approvers = ['bob@x']"))
		if !c.MayDecide("bob@x", "Team/ci") || c.MayDecide("bob@x", "other") {
			t.Errorf("%s: bob is asked about Team/ci alone, and may decide just that", glob)
		}
	}
}

func TestPartsLoadWithoutThePassword(t *testing.T) {
	dir := t.TempDir()
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	cert := write(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	for top, want := range map[string]string{
		"":                   "http://127.0.0.1:8470 ",
		"listen = ':9'":      "http://127.0.0.1:9 ",
		"listen = '[::1]:9'": "http://[::1]:9 ",
		"listen = '0.0.0.0:9'\ntls_cert = 'cert.pem'":   "https://127.0.0.1:9 " + cert,
		"listen = '192.0.2.1:9'\ntls_cert = 'cert.pem'": "https://example.com:9 " + cert,
	} {
		path := write(t, dir, "mayi.toml", top+"\n"+servers+"password_env = 'MAYI_UNSET'\n[replies]\nallow = ['ok']")
		if url, caFile, err := config.LoadAddress(path); err != nil || url+" "+caFile != want {
			t.Errorf("%q: got %s %s, %v", top, url, caFile, err)
		}
		if c, err := config.LoadReplies(path); err != nil || !slices.Equal(c.Replies.Allow, []string{"ok"}) {
			t.Errorf("%q: got %v, %v", top, c, err)
		}
	}
	path := write(t, dir, "mayi.toml", "listen = 9\n[replies]\nalow = []")
	_, _, addressErr := config.LoadAddress(path)
	if _, err := config.LoadReplies(path); err == nil || addressErr == nil {
		t.Errorf("faults in the parts themselves give %v and %v", addressErr, err)
	}
}

func TestLoadClient(t *testing.T) {
	dir := t.TempDir()
	got, err := config.LoadClient(write(t, dir, "c", "\ufeffurl = 'http://x'\r\nkey = 'k'\r\nca_file = 'ca.pem'\r\n"))
	if want := (config.Client{URL: "http://x", Key: "k", CAFile: filepath.Join(dir, "ca.pem")}); err != nil || got != want {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"key = hunter2", "kee = 'hunter2'"} {
		if _, err := config.LoadClient(write(t, dir, "c", text)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestLooseModesOnlyWarn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := t.TempDir()
	password, path := write(t, dir, "pw", "x"), write(t, dir, "mayi.toml", "approvers = ['a@x']\n"+servers+"password_file = 'pw'\n"+aKey)
	for _, file := range []string{password, path} {
		if err := os.Chmod(file, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if c, err := config.Load(path); err != nil || strings.Count(strings.Join(c.Warnings(), "\n"), "chmod") != 2 {
		t.Errorf("got %v, %v", c, err)
	}
}

func TestEverySecretFileIsKeptFromAgents(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "mayi.toml", "tls_key = 'tls.pem'\n"+servers+"password_file = 'pw'\n[mail.oauth]\nclient_secret_file = 'secret'")
	own := config.OwnFiles(path)
	for _, name := range []string{"mayi.toml", "admin.key", "data", "tls.pem", "pw", "secret"} {
		if !slices.Contains(own, filepath.Join(dir, name)) {
			t.Errorf("%s is not in %q", name, own)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(fullText(f))
	for _, c := range faultCases {
		f.Add(c.text)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "_file") || strings.Contains(text, "tls_") {
			t.Skip("would open files that the fuzzer names")
		}
		path := write(t, dir, "mayi.toml", text)
		c, err := config.Load(path)
		if err != nil {
			if c != nil || !strings.Contains(err.Error(), path+":") {
				t.Errorf("got %v with %v", c, err)
			}
			return
		}
		for i := range c.Rules {
			if p := c.PanelFor(&c.Rules[i]); p.Quorum < 1 || p.Quorum > max(1, len(p.Approvers)+len(p.EscalateTo)) {
				t.Errorf("accepted a quorum that cannot be met: %+v", p)
			}
		}
		if l := c.Limits; l.MinTimeout <= 0 || l.MinTimeout > l.DefaultTimeout || l.DefaultTimeout > l.MaxTimeout {
			t.Errorf("accepted %+v", l)
		}
	})
}
