package adapters

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// ZCode itself is not run. This takes the hook from its settings and starts it as its docs say.
func TestInstalledHookRunsAsZCodeWouldRunIt(t *testing.T) {
	o := newOffice(t, "")
	install := rig.Command(t, "install", "zcode", "--timeout", "12h", "--url", o.URL, "--key-file", "my key")
	rig.Must(t, os.WriteFile(filepath.Join(install.Dir, "my key"), []byte(rig.AgentKey), 0o600))
	again := func(args ...string) string {
		cmd := rig.Command(t, args...)
		cmd.Dir, cmd.Env = install.Dir, install.Env
		return rig.Run(t, cmd, "").Stdout
	}
	path := filepath.Join(install.Dir, ".zcode", "cli", "config.json")
	wantText(t, rig.Run(t, install, "").Stdout, path, "added a PreToolUse hook", "12h1m")
	wantText(t, again(install.Args[1:]...), "nothing changed")

	var settings struct {
		Hooks struct {
			Events struct {
				PreToolUse [1]struct {
					Hooks [1]struct {
						Command string
						Args    []string
					}
				}
			}
		}
	}
	text, err := os.ReadFile(path)
	rig.Must(t, err)
	rig.Must(t, json.Unmarshal(text, &settings))
	entry := settings.Hooks.Events.PreToolUse[0].Hooks[0]
	zcode := event{"zcode", "PreToolUse", "Bash", "Read", preAllow, preDeny}
	cmd := exec.Command(entry.Command, entry.Args...)
	cmd.Env, cmd.Stdin = []string{}, strings.NewReader(zcode.running("make"))
	hook := rig.Launch(t, cmd)
	o.answer("make", "yes")
	if zcode.wantAllowed(t, hook.Wait()); o.requests()[0].TimeoutSeconds != 12*3600 {
		t.Errorf("the request waited %d s", o.requests()[0].TimeoutSeconds)
	}

	wantText(t, again("uninstall", "zcode"), "removed the PreToolUse hook")
	if text, _ := os.ReadFile(path); string(text) != "{}\n" {
		t.Errorf("uninstall left %s", text)
	}
}

func TestDoctorReportsAHookThatIsOff(t *testing.T) {
	o := newOffice(t, "")
	home := t.TempDir()
	mayi := func(args ...string) rig.Result {
		cmd := o.As(rig.AgentKey, args...)
		cmd.Env = append(cmd.Env, "CODEX_HOME="+home)
		return rig.Run(t, cmd, "")
	}
	mayi("install", "codex")
	if result := mayi("doctor"); result.Code != 0 || !strings.Contains(result.Stdout, "codex hook") {
		t.Errorf("with the hook in order: %+v", result)
	}
	rig.Must(t, os.Remove(filepath.Join(home, "config.toml")))
	if result := mayi("doctor"); result.Code != 1 || !strings.Contains(result.Stdout, "not trusted") {
		t.Errorf("with the hook's trust gone: %+v", result)
	}
}
