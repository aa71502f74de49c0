//go:build integration && linux

package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestHooksThatAReleaseInstalledStillWork(t *testing.T) {
	escalated := toolCall{"exec_command", `{"cmd":"touch marker","sandbox_permissions":"require_escalated","justification":"it must"}`}
	codex := []string{"exec", "--skip-git-repo-check", "-s", "workspace-write", goal}
	for _, commit := range rig.Releases {
		released := rig.BuildRelease(t, commit)
		for _, c := range []struct {
			install string
			call    toolCall
			run     []string
		}{
			{"claude", claudeTouch, []string{"-p", goal}},
			{"claude --every-call", claudeTouch, []string{"-p", goal}},
			{"claude --every-call --follow-up", claudeTouch, []string{"-p", goal}},
			{"codex", escalated, codex},
			{"codex --every-call", codexTouch, codex},
			{"gemini", geminiTouch, []string{"-m", "gemini-2.5-flash", "-p", goal, "--approval-mode", "yolo"}},
			{"copilot", bashTouch, []string{"-p", goal}},
		} {
			install := strings.Fields(c.install)
			reports := slices.Contains(install, "--follow-up")
			if commit == rig.Releases[0] && (reports || install[0] == "copilot") {
				continue // it had neither
			}
			t.Run(commit+"/"+c.install, func(t *testing.T) {
				t.Parallel()
				d := newDesk(t, c.call)
				program := filepath.Join(t.TempDir(), "mayi")
				rig.Must(t, os.Link(released, program))
				if result := rig.Run(t, d.command(program, append([]string{"install"}, install...)...), ""); result.Code != 0 {
					t.Fatalf("%+v", result)
				}
				rig.Must(t, os.Remove(program))
				rig.Must(t, os.Symlink(rig.Binary, program))

				if doctor := rig.Run(t, d.command(program, "doctor"), ""); doctor.Code != 0 || !strings.Contains(doctor.Stdout, install[0]+" hook") {
					t.Errorf("doctor: %+v", doctor)
				}
				agent := d.launch(d.command(install[0], c.run...))
				if d.answer(agent, "yes"); reports {
					rig.Answer(t, d.mail, rig.Alice, lastWords, "stop")
				}
				d.wantOutcome(agent, true)
				if d.install(install...); strings.Contains(d.shell(`cat "$HOME"/.*/settings.json "$HOME"/.codex/hooks.json "$HOME"/.copilot/hooks/* 2>/dev/null || true`), program) {
					t.Error("installing again left the old hook")
				}
			})
		}
	}
}
