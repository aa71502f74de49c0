package install

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestCheckFindsAHookThatIsOff(t *testing.T) {
	const (
		claudeFile = ".claude/settings.json"
		geminiFile = ".gemini/settings.json"
		zcodeFile  = ".zcode/cli/config.json"
	)
	// With no old text, the file is written anew. A number needs its colon, or it may be found in the temporary folder's name.
	for _, c := range []struct{ host, file, old, new, want string }{
		{claude, claudeFile, `"hooks": {`, `"disableAllHooks": true, "hooks": {`, "disableAllHooks is true"},
		{claude, "project/.claude/settings.local.json", "", `{"disableAllHooks": true}`, "settings.local.json"},
		{claude, claudeFile, `"hooks": {`, `"hooks": {,`, "not valid JSON"},
		{claude, claudeFile, `: 600`, `: "600"`, "wrong type"},
		{claude, claudeFile, `: 600`, `: 0`, "not above 0"},
		{claude, claudeFile, `: 600`, `: 540`, "too little"},
		{claude, claudeFile, `"block"`, `"deny"`, "neither block nor continue"},
		{claude, claudeFile, `"block"`, `"continue"`, "crashes"},
		{claude, claudeFile, `"block"`, `"block", "async": true`, "async"},
		{claude, claudeFile, `"hooks": {`, `"model": 4, "hooks": {`, "model has the wrong type"},
		{claude, claudeFile, `$bin`, `gone`, "missing"},
		{claude, claudeFile, `PreToolUse`, `PostToolUse`, "not an event"},
		{claude, claudeFile, `--timeout 9m`, `--timeout=soon`, "--timeout is wrong"},
		{codex, ".codex/hooks.json", `: 600`, `: 601`, "not trusted"},
		{codex, ".codex/config.toml", "", "", "not trusted"},
		{codex, ".codex/config.toml", "trusted_hash", "enabled = false\ntrusted_hash", "disabled"},
		{codex, ".codex/config.toml", "[features]", "[features]\nhooks = false", "features.hooks"},
		{codex, "project/.codex/config.toml", "", "features.hooks = false", "features.hooks"},
		{codex, ".codex/config.toml", "= false", "= true", "unified_exec_tty"},
		{gemini, "project/" + geminiFile, "", `{"hooksConfig": {"enabled": false}}`, "hooksConfig.enabled is false"},
		{gemini, geminiFile, `: 600000`, `: 2147483648`, "overflows"},
		{gemini, geminiFile, `: 600000`, `: 600`, "too little"},
		{gemini, geminiFile, ` || { echo 'mayi did not allow this call' >&2; exit 2; }`, "", "crashes"},
		{gemini, geminiFile, "hook gemini", "hook claude", "another host"},
		{zcode, zcodeFile, `true`, `false`, "hooks.enabled"},
		{zcode, zcodeFile, `"deny"`, `"continue"`, "crashes"},
	} {
		t.Run(c.host+"/"+c.want, func(t *testing.T) {
			home, hook := newHome(t)
			hook.EveryCall = true
			mustInstall(t, c.host, hook)
			path, text := filepath.Join(home, c.file), c.new
			if c.old != "" {
				text = strings.Replace(read(t, path), c.old, c.new, 1)
			}
			write(t, path, text)
			faults := Check(c.host, hook.Program, filepath.Join(home, "project")).Faults
			for _, fault := range faults {
				if strings.Contains(fault.Problem, c.want) && fault.Fix != "" {
					return
				}
			}
			t.Errorf("the faults are %q", faults)
		})
	}
}

func TestCheckIgnoresHostsWithoutTheHook(t *testing.T) {
	home, hook := newHome(t)
	write(t, pathOf(t, claude), `{"disableAllHooks": true}`)
	write(t, pathOf(t, gemini), `{broken`)
	for _, name := range Hosts() {
		if report := Check(name, hook.Program, home); report.File != "" || report.Faults != nil {
			t.Errorf("%s: %+v", name, report)
		}
	}
}
