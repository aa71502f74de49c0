package config_test

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/config"
)

func rule(lines ...string) string { return "[[rules]]\n" + strings.Join(lines, "\n") + "\n" + mailbox }

// Each case has exactly one fault. want follows the file's name in its message.
var faultCases = []struct{ text, want string }{
	{"", "1: mail: is missing"},
	{"\n\nlisten = \n", "3: not valid TOML"},
	{"listen = 'a'\nlisten = 'b'", "2: not valid TOML"},
	{"a = 1\rb = 2\r", "1: not valid TOML: lines end in a bare carriage return"},
	{"language =\u00a0'en'", "1: not valid TOML: the line has a non-breaking"},
	{"language = “en”", "1: not valid TOML: the line has curly quotes"},
	{"# \xcd\xac\xd2\xe2\n", "1: not valid TOML: the text is not UTF-8"},
	{servers + "password = hunter2", "5: not valid TOML: check the quotes"},
	{"aprovers = []\n" + mailbox, `1: aprovers: unknown setting; did you mean "approvers"?`},
	{"Listen = ''\n" + mailbox, `1: Listen: unknown setting; did you mean "listen"?`},
	{"poll = '1s'\n" + mailbox, "1: poll: unknown setting; did you mean mail.poll?"},
	{mailbox + "approvers = []", "6: mail.approvers: unknown setting; it belongs at the top"},
	{mailbox + "[limit]\nx = 1", `6: limit: unknown setting; did you mean "limits"?`},
	{mailbox + "[keys]\nname = 'a'", "6: keys: must be blocks that each begin with [[keys]]"},
	{"mail = 1", "1: mail: must be a table, not a number"},
	{"approvers = 'a@x'\nquorum = 2\n" + mailbox, "1: approvers: must be a list"},
	{"approvers = [\n'a@x',\n'bob',\n]\n" + mailbox, `3: approvers[1]: "bob" is not a mail address`},
	{"approvers = ['A <a@x>, B <b@x>']\n" + mailbox, "1: approvers[0]: holds several addresses"},
	{`approvers = ["a@x\r\nBcc: b@x"]` + "\n" + mailbox, "1: approvers[0]: "},
	{"approvers = [1]\n" + mailbox, "1: approvers[0]: must be a string"},
	{"language = 'english'\n" + mailbox, `1: language: must be en`},
	{"behind_proxy = 'yes'\n" + mailbox, "1: behind_proxy: must be true or false"},
	{"data_dir = ''\n" + mailbox, "1: data_dir: must not be empty"},
	{"listen = '8470'\n" + mailbox, "1: listen: must be a host and a port"},
	{"listen = '127.0.0.1:99999'\n" + mailbox, "1: listen: must be a host and a port"},
	{"listen = ':8470'\n" + mailbox, "1: listen: is not loopback"},
	{"listen = 'localhost.example.com:1'\n" + mailbox, "1: listen: is not loopback"},
	{"tls_cert = 'c'\n" + mailbox, "1: tls_cert: needs tls_key"},
	{"tls_cert = 'c'\ntls_key = 'k'\n" + mailbox, "1: tls_cert: cannot be used"},
	{"public_url = 'mayi.example.com'\n" + mailbox, "1: public_url: must be a scheme and a host"},

	{servers, "1: mail.password_file: is missing"},
	{servers + "password = 12345", "5: mail.password: must be a string"},
	{mailbox + "password_env = 'X'", "5: mail.password: cannot stand beside mail.password_env"},
	{servers + "password_file = 'none'", "5: mail.password_file: open "},
	{servers + "password_file = 'mayi.toml'", "5: mail.password_file: "},
	{servers + "password_env = 'MAYI_UNSET'", "5: mail.password_env: MAYI_UNSET is empty or not set"},
	{servers + "password_env = 'hunter2'", "5: mail.password_env: the variable that it names"},
	{servers + "[mail.oauth]\nprovider = 'google'", "5: mail.oauth.client_id: is missing"},
	{servers + "[mail.oauth]\nclient_id = 'x'", "5: mail.oauth.provider: is missing"},
	{servers + "[mail.oauth]\nprovider = 'google'\nclient_id = 'x'\ntoken_url = 'http://example.com'", "8: mail.oauth.token_url: must be an https"},
	{strings.Replace(mailbox, "smtps://", "smtp+plain://", 1), "3: mail.smtp: smtp+plain:// sends the password unencrypted"},
	{strings.Replace(mailbox, "imaps://", "smtps://", 1), "4: mail.imap: must be imaps://"},
	{strings.Replace(mailbox, "smtps://", "", 1), "3: mail.smtp: must be smtps://"},
	{strings.Replace(mailbox, "smtps://", "smtps://me:hunter2@", 1), "3: mail.smtp: must hold no login"},
	{mailbox + "ca_file = 'mayi.toml'", "6: mail.ca_file: "},
	{mailbox + "poll = 10", "6: mail.poll: must be a duration"},
	{mailbox + "poll = '-1s'", "6: mail.poll: must be longer than zero"},
	{mailbox + "per_minute = 0", "6: mail.per_minute: must be at least 1"},
	{mailbox + "per_minute = 1.5", "6: mail.per_minute: must be a whole number"},

	{mailbox + "[replies]\nallow = ['ok', ' ']", `7: replies.allow[1]: "" is not a word`},
	{mailbox + "[replies]\nallow = ['N']", "7: replies.allow[0]: \"N\" is how a refusal begins"},
	{mailbox + "[replies]\nbanners = ['(']", "7: replies.banners[0]: error parsing regexp"},
	{mailbox + "[replies]\nbanners = ['.*']", "7: replies.banners[0]: matches an empty line"},
	{"grants = { ttl = '1 week' }\n" + mailbox, `1: grants.ttl: must be a duration in quotes, such as "30s", "1h30m" or "7d"`},
	{mailbox + "[limits]\nmin_timeout = '2h'\nmax_timeout = '1h'", "7: limits.min_timeout: is longer than max_timeout"},
	{mailbox + "[limits]\nmax_timeout = '1m'\ndefault_timeout = '1h'", "8: limits.default_timeout: is longer"},
	{mailbox + "[store]\nurl = 'mysql://u:hunter2@db'", "7: store.url: must begin with postgres://"},

	{"[[keys]]\nname = 'a'\n" + mailbox, "1: keys[0].sha256: is missing"},
	{"[[keys]]\nname = 'a'\nsha256 = 'hunter2'\n" + mailbox, "3: keys[0].sha256: must be 64 hex digits"},
	{"[[keys]]\nname = 'a'\nsha256 = '" + config.HashKey("") + "'\n" + mailbox, "3: keys[0].sha256: is the hash of an empty key"},
	{aKey + strings.Replace(aKey, "'a'", "'b'", 1) + mailbox, "6: keys[1].sha256: is the same as on line 3"},
	{aKey + strings.Replace(aKey, "ca9", "ca0", 1) + mailbox, `5: keys[1].name: duplicate name "a": line 2`},
	{"[[keys]]\nname = 'a'\nsha256 = []\n" + mailbox, "3: keys[0].sha256: is empty"},
	{"[[keys]]\nname = 'a'\nsha256 = [1]\n" + mailbox, "3: keys[0].sha256[0]: must be a string"},
	{"[[keys]]\nname = 'a'\nsha256 = [\n'" + config.HashKey("a") + "',\n'hunter2']\n" + mailbox, "5: keys[0].sha256[1]: must be 64 hex digits"},
	{aKey + "[[keys]]\nname = 'b'\nsha256 = ['" + config.HashKey("b") + "', '" + config.HashKey("a") + "']\n" + mailbox, "6: keys[1].sha256[1]: is the same as on line 3"},
	{aKey + "role = 'reader'\n" + mailbox, "4: keys[0].role: must be agent, admin or viewer"},
	{aKey + "role = 'viewer'\napprovers = ['a@x']\n" + mailbox, "5: keys[0].approvers: is only for agent keys"},
	{aKey + "approvers = 'a@x'\n" + mailbox, "4: keys[0].approvers: must be a list"},
	{aKey + "approvers = ['bob']\n" + mailbox, `4: keys[0].approvers[0]: "bob" is not a mail address`},
	{aKey + "approvers = ['a@x']\nquorum = 2\n" + mailbox, "5: keys[0].quorum: a quorum of 2 cannot be met: only 1"},
	{"approvers = ['a@x']\naliases = { 'a@x' = ['b@x'] }\n" + aKey + "approvers = ['b@x']\n" + mailbox, `2: aliases."a@x"[0]: b@x is both an approver and an alias`},
	{aKey + "disk_quota = 500\n" + mailbox, "4: keys[0].disk_quota: must be a size in quotes"},
	{aKey + "disk_quota = '500'\n" + mailbox, "4: keys[0].disk_quota: must be a size in quotes"},
	{aKey + "disk_quota = '1,5 GB'\n" + mailbox, "4: keys[0].disk_quota: must be a size in quotes"},
	{aKey + "disk_quota = '0GB'\n" + mailbox, "4: keys[0].disk_quota: must be more than zero"},
	{"timezone = 'Beijing'\n" + mailbox, `1: timezone: "Beijing" is not a known zone`},
	{"timezone = 'UTC+8'\n" + mailbox, `1: timezone: "UTC+8" is not a known zone`},
	{aKey + "tier = 'root'\n" + mailbox, "4: keys[0].tier: must be plan, workspace or full"},

	{rule("tools = ['x']"), "1: rules[0].action: is missing"},
	{rule("action = 'allow'"), "2: rules[0].action: the rule has no matcher"},
	{rule("action = 'allow'", "command = ['ls']"), `3: rules[0].command: unknown setting; did you mean "commands"?`},
	{rule("action = 'allow'", "commands = []"), "3: rules[0].commands: is empty"},
	{rule("action = 'allow'", "commands = ['git *']"), `3: rules[0].commands[0]: "git *" must be exact leading words`},
	{rule("action = 'deny'", "commands = ['curl | sh']"), `3: rules[0].commands[0]: "curl | sh" must be one program`},
	{rule("action = 'deny'", "tools = ['[']"), `3: rules[0].tools[0]: "[" is not a valid glob`},
	{rule("action = 'deny'", "tools = ['Edit|Write']"), `3: rules[0].tools[0]: "Edit|Write" has alternatives`},
	{rule("action = 'deny'", "paths = ['../x']"), `3: rules[0].paths[0]: "../x" can never match`},
	{rule("action = 'deny'", "paths = ['$HOME/x']"), `3: rules[0].paths[0]: "$HOME/x" begins with a variable`},
	{rule("action = 'deny'", "approvers = ['a@x']"), "3: rules[0].approvers: is only for ask rules"},
	{rule("action = 'allow'", "except = ['x']", "tools = ['y']"), "3: rules[0].except: is only for rules that have commands or effects"},

	{"quorum = 2\n" + mailbox, "1: quorum: a quorum of 2 cannot be met: only 0"},
	{"approvers = ['a@x', 'A@X']\nquorum = 2\n" + mailbox, "2: quorum: a quorum of 2 cannot be met: only 1"},
	{"approvers = ['a@x']\n" + rule("action = 'ask'", "quorum = 2", "escalate_after = '1m'", "escalate_to = ['a@x']"), "4: rules[0].quorum: a quorum of 2 cannot be met"},
	{"approvers = ['a@x']\nquorum = 2\nescalate_after = '24h'\nescalate_to = ['b@x']\n" + mailbox, "2: quorum: a quorum of 2 cannot be met: every request expires"},
	{"escalate_to = ['b@x']\n" + mailbox, "1: escalate_to: needs escalate_after"},
	{rule("action = 'ask'", "escalate_after = '1m'"), "3: rules[0].escalate_after: needs escalate_to"},
	{"approvers = ['a@x', 'b@x']\n[aliases]\n'A@x' = ['B@x']\n" + mailbox, `3: aliases."A@x"[0]: b@x is both an approver and an alias of a@x`},
	{"approvers = ['a@x', 'b@x']\n[aliases]\n'a@x' = ['c@x']\n'b@x' = ['c@x']\n" + mailbox, `4: aliases."b@x"[0]: c@x is already an alias of a@x`},
}

func TestEachFaultHasItsPlace(t *testing.T) {
	dir := t.TempDir()
	for _, c := range faultCases {
		path := write(t, dir, "mayi.toml", c.text)
		if _, err := config.Load(path); err == nil || !strings.HasPrefix(err.Error(), path+":"+c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q:\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestAllFaultsComeAtOnceInOrder(t *testing.T) {
	path := write(t, t.TempDir(), "mayi.toml", "quorum = 3\nlanguage = 1\nzzz = 1\n"+mailbox+"poll = 'soon'\n[[rules]]\naction = 'deny'\n[[rules]]\naction = 'permit'")
	_, err := config.Load(path)
	lines := strings.Split(err.Error(), "\n")
	for i, want := range []string{"5 faults", path + ":1: quorum:", path + ":2: language:", path + ":3: zzz:", path + ":9: mail.poll:", path + ":13: rules[1].action:"} {
		if i >= len(lines) || !strings.HasPrefix(lines[i], want) {
			t.Fatalf("no %q in place in:\n%v", want, err)
		}
	}
}

func TestWarnings(t *testing.T) {
	const people = "approvers = ['bridge@example.com']\n"
	for text, want := range map[string]string{
		people + mailbox + aKey: "",
		"listen = 'localhost:0'\n" + people + strings.ReplaceAll(mailbox, "s://example.com", "+plain://127.0.0.1:1") + "poll = '100ms'\nper_minute = 100000\n" + aKey: "",
		"listen = ':1'\nbehind_proxy = true\n" + people + mailbox + aKey:                                                                                              "",
		people + aKey + "tier = 'full'\n" + rule("action = 'ask'", "keys = ['a']"):                                                                                    "keys[0].tier: key \"a\" has the tier full",
		"approvers = []\n" + mailbox + aKey:                                                                             "nobody is asked",
		people + mailbox:                                                                                                "no agent key",
		"approvers = ['a@x', 'A@x']\n" + mailbox + aKey:                                                                 "listed twice",
		people + "aliases = { 'b@x' = ['c@x'] }\n" + mailbox + aKey:                                                     "is not an approver",
		people + "quorum = 2\nescalate_after = '1m'\nescalate_to = ['b@x']\n" + mailbox + aKey:                          "until escalate_after",
		people + mailbox + "[store]\nretention = '1h'\n" + aKey:                                                         "shorter than grants.ttl",
		people + "remind_after = '2h'\n" + mailbox + aKey:                                                               "is not before limits.default_timeout",
		people + mailbox + "trusted_receivers = ['mx.example.com']\n" + aKey:                                            "has no effect",
		people + strings.Replace(mailbox, "smtps://example.com", "smtp://example.com:465", 1) + aKey:                    "port 465",
		people + aKey + rule("action = 'deny'", "keys = ['b']"):                                                         "matches no key",
		people + aKey + "tier = 'full'\n" + rule("action = 'ask'", "keys = ['A']"):                                      "has the tier full",
		people + aKey + rule("action = 'read'", "commands = ['find']"):                                                  "find -delete",
		people + aKey + rule("action = 'allow'", "commands = ['env']"):                                                  "approves any command",
		"approvers = ['a@x', 'b@x']\nquorum = 2\n" + aKey + rule("action = 'ask'", "approvers = ['c@x']", "name = 'n'"): "the rule's is 1",
	} {
		got := load(t, t.TempDir(), text).Warnings()
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}
