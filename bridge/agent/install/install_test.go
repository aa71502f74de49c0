package install

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/agent/hook"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
)

// newHome points every host at an empty home, and returns a hook whose program prints its arguments.
func newHome(t *testing.T) (string, Hook) {
	home := filepath.Join(t.TempDir(), "Zoë's home")
	t.Setenv("HOME", home)
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME"} {
		t.Setenv(variable, "")
	}
	program := filepath.Join(home, "my $bin", "mayi")
	write(t, program, "#!/bin/sh\nprintf '%s|' \"$@\"; exit ${EXIT:-0}\n")
	if err := os.Chmod(program, 0o700); err != nil {
		t.Fatal(err)
	}
	return home, Hook{Program: program, Timeout: DefaultTimeout}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pathOf(t *testing.T, name string) string {
	t.Helper()
	s, _ := readSettings(name, "")
	return s.path
}

func mustInstall(t *testing.T, name string, hook Hook) []Change {
	t.Helper()
	changes, err := Install(name, hook)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func mustUninstall(t *testing.T, name string, hook Hook) []Change {
	t.Helper()
	changes, err := Uninstall(name, hook.Program)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

// only returns the one hook that is first to see a call.
func only(t *testing.T, name string, hook Hook) placed {
	t.Helper()
	s, err := readSettings(name, hook.Program)
	if err != nil {
		t.Fatal(err)
	}
	gates := slices.DeleteFunc(s.ourHooks(), func(p placed) bool { return !s.host.Event(p.event).Role.Gates() })
	if len(gates) == 2 && hook.EveryCall {
		gates = slices.DeleteFunc(gates, func(p placed) bool { return s.host.Event(p.event).Role == hosts.WhenAsked })
	}
	if len(gates) != 1 {
		t.Fatalf("%d hooks of ours in\n%s", len(gates), s.text)
	}
	return gates[0]
}

func TestTheHostOutwaitsTheHook(t *testing.T) {
	if margin <= hook.Overrun {
		t.Errorf("the margin is %s, but the hook may overrun by %s", margin, hook.Overrun)
	}
}

func TestEntries(t *testing.T) {
	for _, c := range []struct {
		host, file, event string
		everyCall         bool
		want              entry
	}{
		{claude, ".claude/settings.json", "PermissionRequest", false, entry{Type: "command", Timeout: 43260, OnFailure: "block"}},
		{claude, ".claude/settings.json", "PreToolUse", true, entry{Type: "command", Timeout: 43260, OnFailure: "block"}},
		{codex, ".codex/hooks.json", "PermissionRequest", false, entry{Type: "command", Timeout: 43260, OnFailure: "block"}},
		{codex, ".codex/hooks.json", "PreToolUse", true, entry{Type: "command", Timeout: 43260, OnFailure: "block"}},
		{gemini, ".gemini/settings.json", "BeforeTool", false, entry{Type: "command", Timeout: 43260000}},
		{zcode, ".zcode/cli/config.json", "PreToolUse", false, entry{Type: "process", TimeoutMs: 43260000, OnError: "deny"}},
	} {
		t.Run(c.host+"/"+c.event, func(t *testing.T) {
			home, hook := newHome(t)
			hook.Timeout, hook.EveryCall, hook.Flags = 12*time.Hour, c.everyCall, []string{"--project", "a b; c"}
			if changes := mustInstall(t, c.host, hook); changes[0].File != filepath.Join(home, c.file) {
				t.Errorf("changed %v", changes)
			}
			got := only(t, c.host, hook)
			run := exec.Command("sh", "-c", got.Command)
			if c.host == zcode {
				run = exec.Command(got.Command, got.Args...)
			}
			want := "hook|" + c.host + "|--timeout|12h|--project|a b; c|"
			if c.host == gemini || c.host == zcode {
				want += "--judge-reads=false|"
			}
			if c.host == gemini {
				want += "--note-after-tool|"
			}
			if out, err := run.Output(); err != nil || string(out) != want {
				t.Errorf("the hook got %q, %v", out, err)
			}
			got.Command, got.Args, got.Env = "", nil, nil
			if got.event != c.event || !reflect.DeepEqual(got.entry, c.want) {
				t.Errorf("on %s: %#v", got.event, got.entry)
			}
			if report := Check(c.host, hook.Program, home); report.File == "" || len(report.Faults) > 0 {
				t.Errorf("a fresh hook is reported as %+v", report)
			}
		})
	}
}

func TestGeminiBlocksWhenTheHookCrashes(t *testing.T) {
	_, hook := newHome(t)
	mustInstall(t, gemini, hook)
	var stderr strings.Builder
	run := exec.Command("sh", "-c", only(t, gemini, hook).Command)
	run.Env, run.Stderr = []string{"EXIT=1"}, &stderr
	if err := run.Run(); run.ProcessState.ExitCode() != 2 || stderr.Len() == 0 {
		t.Errorf("%v, with stderr %q", err, &stderr)
	}
}

func TestUninstallRestoresEveryByte(t *testing.T) {
	const theirs = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "audit hook claude"}]}`
	layouts := map[string]string{
		"empty":    "{}\n",
		"compact":  `{"z":1,"a":[1.0,12345678901234567890,1e3],"s":"<é\u00e9>"}`,
		"tabs":     "{\n\t\"z\": 1.50,\n\t\"a\": {}\n}\n",
		"crlf":     "{\r\n    \"z\": null\r\n}\r\n",
		"hooks":    "{\n  \"hooks\": {\n    \"Stop\": [" + theirs + "]\n  },\n  \"a\": 1\n}\n",
		"an event": "{\n  \"hooks\": {\n    \"PreToolUse\": [\n      " + theirs + "\n    ],\n    \"BeforeTool\": [\n      " + theirs + "\n    ]\n  }\n}",
	}
	for _, name := range Hosts() {
		for layout, text := range layouts {
			if name == zcode {
				text = strings.Replace(text, `"hooks": {`, `"hooks": {"enabled": true,`, 1)
			}
			if name == copilot { // its file is mayi's own, and TestCopilotsFileComesAndGoes has the rest
				text = strings.Replace(text, `"hooks": {`, `"version": 1, "hooks": {`, 1)
				if !strings.Contains(text, "version") {
					continue
				}
			}
			t.Run(name+"/"+layout, func(t *testing.T) {
				_, hook := newHome(t)
				hook.EveryCall = true
				path := pathOf(t, name)
				write(t, path, text)
				mustInstall(t, name, hook)
				installed := read(t, path)
				if only(t, name, hook); !json.Valid([]byte(installed)) || layout == "crlf" && strings.Count(installed, "\n") != strings.Count(installed, "\r\n") {
					t.Fatalf("installed as %q", installed)
				}
				if changes := mustInstall(t, name, hook); len(changes) > 0 || read(t, path) != installed {
					t.Errorf("a second install changed %v", changes)
				}
				if mustUninstall(t, name, hook); read(t, path) != text {
					t.Errorf("got back %q, not %q", read(t, path), text)
				}
				if changes := mustUninstall(t, name, hook); len(changes) > 0 {
					t.Errorf("a second uninstall changed %v", changes)
				}
			})
		}
	}
}

func TestGeminiKeepsComments(t *testing.T) {
	_, hook := newHome(t)
	const text = "// mine\n{\n  /* dark */\n  \"theme\": \"x\" // for now\n}\n"
	write(t, pathOf(t, gemini), text)
	mustInstall(t, gemini, hook)
	only(t, gemini, hook)
	if mustUninstall(t, gemini, hook); read(t, pathOf(t, gemini)) != text {
		t.Errorf("got back %q", read(t, pathOf(t, gemini)))
	}
}

func TestInstallReplacesEarlierHooks(t *testing.T) {
	_, hook := newHome(t)
	path := pathOf(t, claude)
	write(t, path, "\ufeff"+`{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"lint"} ,{"type":"command","command":"MAYI_TIER=plan ~/old/mayi hook claude"}]}],
		"PermissionRequest":[{"hooks":[{"type":"command","command":"mayi","args":["hook","claude"]}]},{"matcher":"Bash","hooks":[{"type":"command","command":"mayi hook claude"}]}]}}`)
	mustInstall(t, claude, hook)
	if got := only(t, claude, hook); got.event != "PermissionRequest" || got.words()[0] != hook.Program {
		t.Errorf("the hook is %+v", got)
	}
	if mustUninstall(t, claude, hook); read(t, path) != `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"lint"} ]}]}}` {
		t.Errorf("left %s", read(t, path))
	}
}

func TestBrokenSettingsAreLeftAlone(t *testing.T) {
	for _, text := range []string{`{"a":`, `{"a":1,}`, `{"a":[1,]}`, `[]`, `{"hooks":[]}`, `{"hooks":{"PermissionRequest":{}}}`, "{} // note\n", `{}{}`} {
		_, hook := newHome(t)
		path := pathOf(t, claude)
		write(t, path, text)
		if _, err := Install(claude, hook); err == nil || !strings.Contains(err.Error(), path) || read(t, path) != text {
			t.Errorf("%s became %s, with the error %v", text, read(t, path), err)
		}
	}
}

func TestOverflowingTimeoutIsRefused(t *testing.T) {
	_, hook := newHome(t)
	hook.Timeout = 597 * time.Hour
	if _, err := Install(gemini, hook); err == nil {
		t.Error("installed a timeout on which Gemini runs the tool at once")
	}
}

func TestLinkAndModeSurvive(t *testing.T) {
	home, hook := newHome(t)
	t.Setenv("CLAUDE_CONFIG_DIR", home)
	target := filepath.Join(home, "dotfiles", "claude.json")
	write(t, target, "{}")
	before, _ := os.Stat(target)
	if err := os.Symlink(target, filepath.Join(home, "settings.json")); err != nil {
		t.Fatal(err)
	}
	mustInstall(t, claude, hook)
	if after, _ := os.Stat(target); after.Mode() != before.Mode() || !strings.Contains(read(t, target), "hook claude") {
		t.Errorf("the link's target has mode %v and holds %s", after.Mode(), read(t, target))
	}
}

func TestWhichHooksAreOurs(t *testing.T) {
	for command, ours := range map[string]bool{
		"/opt/gate hook claude": true, "/old/mayi hook clod": true, "MAYI_TIER=plan mayi-linux-arm64 hook --timeout 1h codex": true,
		"mayi-notify hook done": false, "mayi ask claude": false, "other hook claude": false, "tee >(logger)": false,
	} {
		if got := (entry{Command: command}).callsMayi("/opt/gate"); got != ours {
			t.Errorf("%s: %t", command, got)
		}
	}
}

const claude, codex, gemini, zcode, copilot = "claude", "codex", "gemini", "zcode", "copilot"

func TestCopilotsFileComesAndGoes(t *testing.T) {
	home, hook := newHome(t)
	mustInstall(t, copilot, hook)
	if report := Check(copilot, hook.Program, home); report.File != filepath.Join(home, ".copilot/hooks/mayi.json") || len(report.Faults) > 0 {
		t.Errorf("a fresh hook is reported as %+v", report)
	}
	mustUninstall(t, copilot, hook)
	if _, err := os.Stat(pathOf(t, copilot)); err == nil {
		t.Errorf("left behind: %s", read(t, pathOf(t, copilot)))
	}
}

func TestAFollowUpHookCannotKeepTheAgentGoingByFailing(t *testing.T) {
	for _, name := range []string{claude, codex, gemini} {
		home, hook := newHome(t)
		const theirs = `{"env": {"A": "b"}}`
		write(t, pathOf(t, name), theirs)
		hook.FollowUp, hook.AwayAfter = true, DefaultAwayAfter
		mustInstall(t, name, hook)
		s, _ := readSettings(name, hook.Program)
		for _, atEnd := range slices.DeleteFunc(s.ourHooks(), func(p placed) bool { return s.host.Event(p.event).Role.Gates() }) {
			run := exec.Command("sh", "-c", atEnd.Command)
			run.Env = []string{"EXIT=2"}
			if err := run.Run(); err != nil || atEnd.OnFailure != "" {
				t.Errorf("%s: a crash on %s gives %v, with onFailure %q", name, atEnd.event, err, atEnd.OnFailure)
			}
		}
		if changes := mustInstall(t, name, hook); len(changes) > 0 {
			t.Errorf("a second install changed %v", changes)
		}
		if faults := Check(name, hook.Program, home).Faults; len(faults) > 0 {
			t.Errorf("%s: %v", name, faults)
		}
		mustUninstall(t, name, hook)
		if got := read(t, pathOf(t, name)); got != theirs {
			t.Errorf("%s: got back %s", name, got)
		}
	}
}

func TestOnWindowsClaudesHookNeedsNoShell(t *testing.T) {
	host, _ := hosts.Named(claude)
	got, err := host.Settings.Entry(hosts.Launch{Role: hosts.BeforeTool, Program: `C:\Program Files\mayi.exe`, Args: []string{"hook", claude}, Windows: true})
	if err != nil || got.Command != `C:\Program Files\mayi.exe` || !slices.Equal(got.Args, []string{"hook", claude}) || got.OnFailure != "block" {
		t.Errorf("%+v, %v", got, err)
	}
}
