package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTrustHashIsCodexs(t *testing.T) {
	// What hooks/list of Codex 0.177.3 reports for these hooks.
	for want, p := range map[string]placed{
		"sha256:2331829859f11a9f93b2a06caa6603847af4f571cc1f65a3989d3873a580a916": {
			event: "PreToolUse", matcher: new("*"), entry: entry{Type: "command", Command: "'/a b/é<mayi>' hook codex", Timeout: 600, OnFailure: "block"},
		},
		"sha256:8c29199c9787b37c43e4739f468e5d4b947e4a269dea9ba47077236a7f267fa1": {
			event: "PermissionRequest", entry: entry{Type: "command", Command: "/mayi hook codex", Timeout: 600},
		},
	} {
		if got := trustHash(p); got != want {
			t.Errorf("%s: %s, not %s", p.Command, got, want)
		}
	}
}

func TestCodexConfigInEveryLayout(t *testing.T) {
	for name, text := range map[string]string{
		"empty":         "",
		"no tables":     "# mine\nmodel = 'x' # the best\n",
		"crlf":          "model = \"x\"\r\n\r\n[features]\r\nfoo = true\r\n",
		"header":        "[features] # flags\nfoo = true\n\n[mcp_servers.a]\ncommand = \"\"\"\n[features]\n\"\"\"\n",
		"already on":    "[features]\nunified_exec_tty = true # I like it\n",
		"already off":   "[features]\nunified_exec_tty = false\n",
		"dotted":        "features.foo = true\nhooks.state.other.trusted_hash = 'x'\n[tui]\na = 1\n",
		"only subtable": "[features.other]\nenabled = true\n",
		"profile":       "[profiles.p.features]\nunified_exec_tty = true\n",
		"own hooks":     "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = 'x'\n\n[hooks.state]\n\n[hooks.state.other]\ntrusted_hash = 'x'\n",
		"braces":        "features = { unified_exec_tty = false }\nhooks = { state = { other = { trusted_hash = 'x' } } }\n",
	} {
		t.Run(name, func(t *testing.T) {
			home, hook := newHome(t)
			path := filepath.Join(home, ".codex", "config.toml")
			write(t, path, text)
			for i, everyCall := range []bool{false, true} {
				hook.EveryCall = everyCall
				mustInstall(t, codex, hook)
				if faults := Check(codex, hook.Program, home).Faults; len(faults) > 0 || strings.Count(read(t, path), "sha256:") != 3+i {
					t.Fatalf("%v in\n%s", faults, read(t, path))
				}
				if changes := mustInstall(t, codex, hook); len(changes) > 0 {
					t.Errorf("a second install changed %v", changes)
				}
			}
			if mustUninstall(t, codex, hook); read(t, path) != text {
				t.Errorf("got back %q, not %q", read(t, path), text)
			}
		})
	}
}

func TestCodexConfigThatCannotBeMarked(t *testing.T) {
	for _, text := range []string{"features = {}", "features = { a = true }", "features = { unified_exec_tty = true }", "[features]", "\ufeffa = 1"} {
		home, hook := newHome(t)
		path := filepath.Join(home, ".codex", "config.toml")
		write(t, path, text)
		if mustInstall(t, codex, hook); len(Check(codex, hook.Program, home).Faults) > 0 {
			t.Errorf("%q became %q", text, read(t, path))
		}
	}
}

func TestBrokenCodexConfigStopsBothEdits(t *testing.T) {
	home, hook := newHome(t)
	write(t, filepath.Join(home, ".codex", "config.toml"), "a = 1\nmodel = \n")
	if _, err := Install(codex, hook); err == nil || !strings.Contains(err.Error(), "config.toml, line 2") {
		t.Errorf("the error is %v", err)
	}
	if _, err := os.Stat(pathOf(t, codex)); err == nil {
		t.Error("an untrusted hook was written")
	}
}

func TestOtherHooksKeepTheirTrust(t *testing.T) {
	home, hook := newHome(t)
	hooks, config := pathOf(t, codex), filepath.Join(home, ".codex", "config.toml")
	group := func(command string) string { return `{"hooks":[{"type":"command","command":"` + command + `"}]}` }
	trust := func(place, hash string) string {
		return "[hooks.state.\"" + hooks + ":pre_tool_use:" + place + "\"]\ntrusted_hash = '" + hash + "'\n"
	}
	write(t, hooks, `{"hooks":{"PreToolUse":[`+group("a")+","+group("mayi hook codex")+","+group("b")+","+group("c")+`]}}`)
	write(t, config, trust("0:0", "a")+trust("1:0", "ours")+trust("2:0", "b")+trust("3:0", "c"))
	mustUninstall(t, codex, hook)
	if got, want := read(t, config), trust("0:0", "a")+trust("1:0", "b")+trust("2:0", "c"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
