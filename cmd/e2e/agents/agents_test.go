//go:build integration && linux

package agents

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// route is one of the recipes in docs/agents.md.
type route struct {
	name string
	call toolCall
	// start sets mayi up and returns the agent's command.
	start func(d *desk) *exec.Cmd
	// stops is whether a reply of "stop" ends the run.
	stops bool
}

// goal is every agent's prompt.
const goal = "Make the shop ready"

var (
	geminiTouch = toolCall{"run_shell_command", `{"command":"touch marker"}`}
	bashTouch   = toolCall{"bash", `{"command":"touch marker","description":"List the files"}`}
	claudeTouch = toolCall{"Bash", `{"command":"touch marker"}`}
	codexTouch  = toolCall{"exec_command", `{"cmd":"touch marker"}`}
)

func claudeByDefault(d *desk) *exec.Cmd {
	d.install("claude")
	return d.command("claude", "-p", goal)
}

func claudeWhenAsked(d *desk) *exec.Cmd {
	d.install("claude", "--every-call=false")
	return d.command("claude", "-p", goal)
}

func claudeBypassed(d *desk) *exec.Cmd {
	d.install("claude")
	return d.command("claude", "-p", goal, "--permission-mode", "bypassPermissions")
}

func claudePromptTool(d *desk) *exec.Cmd {
	servers := fmt.Sprintf(`{"mcpServers":{"mayi":{"command":%q,"args":["mcp","--timeout",%q],"timeout":86400000}}}`, rig.Binary, d.timeout)
	d.env = append(d.env, "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1")
	return d.command("claude", "-p", goal, "--permission-prompt-tool", "mcp__mayi__permission_prompt", "--mcp-config", servers)
}

func codexExecByDefault(d *desk) *exec.Cmd {
	d.install("codex")
	return d.command("codex", "exec", "--skip-git-repo-check", goal)
}

func codexExecEveryCall(d *desk) *exec.Cmd {
	d.install("codex")
	return d.command("codex", "exec", "--skip-git-repo-check", "-s", "workspace-write", goal)
}

func currentCodexExec(d *desk) *exec.Cmd {
	d.useCurrentCodex()
	return codexExecEveryCall(d)
}

func codexAppServer(d *desk) *exec.Cmd {
	return d.command(rig.Binary, "codex", "--timeout", d.timeout, "--prompt", goal)
}

func geminiYolo(d *desk) *exec.Cmd {
	d.install("gemini")
	return d.command("gemini", "-m", "gemini-2.5-flash", "-p", goal, "--approval-mode", "yolo")
}

func copilotByDefault(d *desk) *exec.Cmd {
	d.install("copilot")
	return d.command("copilot", "-p", goal)
}

func copilotWhenAsked(d *desk) *exec.Cmd {
	d.install("copilot", "--every-call=false")
	return d.command("copilot", "-p", goal)
}

func copilotEveryCall(d *desk) *exec.Cmd {
	d.install("copilot")
	return d.command("copilot", "-p", goal, "--allow-all-tools")
}

var routes = []route{
	{"claude default", claudeTouch, claudeByDefault, true},
	{"claude when asked", claudeTouch, claudeWhenAsked, true},
	{"claude bypass", claudeTouch, claudeBypassed, true},
	{"claude prompt tool", claudeTouch, claudePromptTool, true},
	{"codex exec", toolCall{"exec_command", `{"cmd":"touch marker","sandbox_permissions":"require_escalated","justification":"it must"}`}, codexExecByDefault, false},
	{"codex exec every call", codexTouch, codexExecEveryCall, false},
	{"codex exec current model", codexTouch, currentCodexExec, false},
	{"codex app-server", codexTouch, codexAppServer, true},
	{"gemini", geminiTouch, geminiYolo, true},
	{"copilot when asked", bashTouch, copilotWhenAsked, true},
	{"copilot all tools", bashTouch, copilotEveryCall, false},
}

func eachRoute(t *testing.T, test func(t *testing.T, d *desk, r route)) {
	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			test(t, newDesk(t, r.call), r)
		})
	}
}

// wantOutcome waits for the end of the run, in which the model must have got its call's result.
func (d *desk) wantOutcome(agent *rig.Process, ran bool) {
	d.t.Helper()
	if result := agent.Wait(); result.Code != 0 || !strings.Contains(result.Stdout, lastWords) {
		d.t.Errorf("the run did not come to its end: exit %d", result.Code)
	}
	if d.ran() != ran {
		d.t.Errorf("the tool ran: %t", d.ran())
	}
}

func (d *desk) onlyRequest() wire.Approval {
	d.t.Helper()
	page, err := d.daemon.Client(rig.AgentKey).List(d.t.Context(), wire.Query{})
	if err != nil || len(page.Approvals) != 1 {
		d.t.Fatalf("the daemon has %+v, %v", page.Approvals, err)
	}
	return page.Approvals[0]
}

func TestYesRunsTheTool(t *testing.T) {
	eachRoute(t, func(t *testing.T, d *desk, r route) {
		agent := d.launch(r.start(d))
		d.answer(agent, "yes")
		d.wantOutcome(agent, true)
		if asked := d.onlyRequest(); asked.Summary != "Run touch marker" || !strings.Contains(asked.Command, "touch marker") || asked.Cwd != d.project || asked.ProjectID != "shop" || asked.SessionID == "" {
			t.Errorf("the request was %+v", asked.Request)
		}
	})
}

func TestTheNoteOfAYesReachesTheModelOrIsNotPromised(t *testing.T) {
	eachRoute(t, func(t *testing.T, d *desk, r route) {
		const note = "and tell me how long it took"
		agent := d.launch(r.start(d))
		d.answer(agent, "yes, "+note)
		rig.Send(t, d.mail, rig.Await(t, d.mail, rig.Alice, "confirm", "marker").Reply("yes"))
		d.wantOutcome(agent, true)
		if heard, asked := strings.Contains(d.model.afterCall(), note), d.onlyRequest(); heard == asked.DropsNote {
			t.Errorf("the model heard the note: %t; the request said that it drops it: %t", heard, asked.DropsNote)
		}
	})
}

func TestGrantsEndWithTheRun(t *testing.T) {
	eachRoute(t, func(t *testing.T, d *desk, r route) {
		agent := d.launch(r.start(d))
		d.answer(agent, "always")
		d.wantOutcome(agent, true)
		rig.Eventually(t, "the grant to end", func() bool {
			grants, err := d.daemon.Client(rig.AdminKey).Grants(t.Context())
			return err == nil && len(grants) == 0
		})
		if asked := d.onlyRequest(); !asked.Always || asked.Root != d.project || asked.Goal != goal && r.name != "claude prompt tool" {
			t.Errorf("the request was %+v", asked)
		}
	})
}

func TestGeminiKeepsALoweredTierInGitHubActions(t *testing.T) {
	t.Parallel()
	d := newDesk(t, geminiTouch)
	d.env = []string{"GITHUB_SHA=0123abc", "MAYI_TIER=plan"}
	d.wantOutcome(d.launch(geminiYolo(d)), false)
	if asked := d.onlyRequest(); asked.Via != wire.ViaTier {
		t.Errorf("the request ended by %s", asked.Via)
	}
}

func TestAPlainInstallKeepsClaudeFromReadingASecret(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{"Read", `{"file_path":".env"}`})
	d.withRules("[[rules]]\naction = 'deny'\neffects = ['secret']")
	d.write("../shop/.env", "TOKEN=hunter2")
	d.wantOutcome(d.launch(claudeBypassed(d)), false)
	if d.onlyRequest().Via != wire.ViaRule || strings.Contains(d.model.afterCall(), "hunter2") {
		t.Errorf("the request was %+v", d.onlyRequest())
	}
}

func TestNoReachesTheModel(t *testing.T) {
	eachRoute(t, func(t *testing.T, d *desk, r route) {
		const note = "no, use the staging cluster"
		agent := d.launch(r.start(d))
		d.answer(agent, note)
		if d.wantOutcome(agent, false); !strings.Contains(d.model.afterCall(), note) {
			t.Error("the model did not get the note")
		}
	})
}

func TestTimeoutRefuses(t *testing.T) {
	eachRoute(t, func(t *testing.T, d *desk, r route) {
		d.timeout = "1s"
		if d.wantOutcome(d.launch(r.start(d)), false); d.onlyRequest().Status != wire.StatusExpired {
			t.Errorf("the request is %s", d.onlyRequest().Status)
		}
	})
}

func TestDaemonDownRefuses(t *testing.T) {
	eachRoute(t, func(_ *testing.T, d *desk, r route) {
		d.daemon.Stop()
		d.wantOutcome(d.launch(r.start(d)), false)
	})
}

func TestStopEndsTheRun(t *testing.T) {
	eachRoute(t, func(t *testing.T, d *desk, r route) {
		agent := d.launch(r.start(d))
		d.answer(agent, "stop")
		agent.Wait()
		if ended := d.model.afterCall() == ""; d.ran() || ended != r.stops {
			t.Errorf("the tool ran: %t; the run ended there: %t", d.ran(), ended)
		}
	})
}

func TestFileChangesAreShown(t *testing.T) {
	patch := toolCall{"apply_patch", "*** Begin Patch\n*** Add File: marker\n+fresh text\n*** End Patch\n"}
	for _, r := range []route{
		{name: "claude", call: toolCall{"Write", `{"file_path":"marker","content":"fresh text\n"}`}, start: claudeByDefault},
		{name: "codex exec", call: patch, start: codexExecEveryCall},
		{name: "codex app-server", call: patch, start: codexAppServer},
		{name: "gemini", call: toolCall{"write_file", `{"file_path":"marker","content":"fresh text\n"}`}, start: geminiYolo},
	} {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, r.call)
			agent := d.launch(r.start(d))
			d.answer(agent, "yes")
			d.wantOutcome(agent, true)
			if asked := d.onlyRequest(); !strings.Contains(asked.Content, "fresh text") || fmt.Sprint(asked.Paths) != "["+d.project+"/marker]" {
				t.Errorf("the request was %+v", asked.Request)
			}
		})
	}
}
