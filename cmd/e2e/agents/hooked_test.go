//go:build integration && linux

package agents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// These tests are of what an installed hook must know of its host.

const allowEveryday = "[[rules]]\naction = 'allow'\neffects = ['read', 'fetch', 'edit', 'build']\n"

func (d *desk) withRules(tables string) {
	d.daemon.Stop()
	d.daemon.Tables = tables
	d.daemon.WriteConfig()
	d.daemon.Up()
}

// makeCalls has the model make each call in turn, and then say its last words.
func (d *desk) makeCalls(calls ...toolCall) {
	d.model.follow(func(_ string, results int) step {
		if results < len(calls) {
			return step{toolCall: calls[results]}
		}
		return step{words: lastWords}
	})
}

func (d *desk) wantMails(count int) {
	d.t.Helper()
	if mails := rig.Received(d.t, d.mail, rig.Alice, "request", ""); len(mails) != count {
		d.t.Errorf("%d requests were mailed, not %d", len(mails), count)
	}
}

// answerMail replies to the nth request that is mailed, counting from 1.
func (d *desk) answerMail(n int, typed string) {
	d.t.Helper()
	rig.Eventually(d.t, fmt.Sprint("request ", n), func() bool { return len(rig.Received(d.t, d.mail, rig.Alice, "request", "")) >= n })
	rig.Send(d.t, d.mail, rig.Received(d.t, d.mail, rig.Alice, "request", "")[n-1].Reply(typed))
}

func (d *desk) shell(script string) string {
	d.t.Helper()
	result := rig.Run(d.t, d.command("/bin/sh", "-ec", script), "")
	if result.Code != 0 {
		d.t.Fatalf("%s: %+v", script, result)
	}
	return result.Stdout
}

func copilotWithGPT(d *desk) *exec.Cmd {
	d.env = append(d.env, "COPILOT_MODEL=gpt-5.5", "COPILOT_PROVIDER_WIRE_API=responses")
	d.install("copilot")
	return d.command("copilot", "-p", goal)
}

func eachCodexModel(t *testing.T, test func(t *testing.T, d *desk)) {
	for _, model := range []string{"oldest", "current"} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			if model == "current" {
				d.useCurrentCodex()
			}
			test(t, d)
		})
	}
}

func TestClaudesOwnAskRuleTakesOneMail(t *testing.T) {
	for name, rules := range map[string]string{"mayi asks too": "", "mayi would allow it": allowEveryday} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.withRules(rules)
			d.write(".claude/settings.json", `{"permissions": {"ask": ["Bash(touch:*)"]}}`)
			d.makeCalls(claudeTouch, claudeTouch)
			agent := d.launch(claudeBypassed(d))
			d.answer(agent, "yes")
			d.answerMail(2, "no, once is enough")
			d.wantOutcome(agent, true)
			d.awaitHeard("once is enough")
			d.wantMails(2)
		})
	}
}

func TestAnApprovedPushLeavesCodexsSandbox(t *testing.T) {
	const push = `"cmd":"git push origin main"`
	inside, outside := toolCall{"exec_command", "{" + push + "}"}, toolCall{"exec_command", "{" + push + `,"sandbox_permissions":"require_escalated","justification":"it must"}`}
	for name, calls := range map[string][]toolCall{"at once": {outside, outside}, "on the second try": {inside, outside, outside}} {
		t.Run(name, func(t *testing.T) {
			eachCodexModel(t, func(t *testing.T, d *desk) {
				d.shell(`git init -qb main; git -c user.name=Dev -c user.email=dev@example.com commit -qm First --allow-empty
					git init -q --bare ../origin; git remote add origin ../origin`)
				d.makeCalls(calls...)
				cmd := codexExecEveryCall(d)
				cmd.Args = append(cmd.Args, "-c", "sandbox_workspace_write.exclude_slash_tmp=true")
				agent := d.launch(cmd)
				d.answerMail(1, "yes")
				d.answerMail(2, "no, once is enough")
				d.wantOutcome(agent, false)
				if d.wantMails(2); !strings.Contains(d.shell("git -C ../origin log --all --oneline"), "First") {
					t.Error("nothing was pushed")
				}
			})
		})
	}
}

func TestAYesThatWorkedInCodexsSandboxIsSpent(t *testing.T) {
	eachCodexModel(t, func(_ *testing.T, d *desk) {
		d.makeCalls(codexTouch, toolCall{"exec_command", `{"cmd":"touch marker","sandbox_permissions":"require_escalated","justification":"again"}`})
		agent := d.launch(codexExecEveryCall(d))
		d.answer(agent, "yes")
		d.answerMail(2, "no")
		d.wantOutcome(agent, true)
	})
}

func TestAPatchThatIsAskedAboutTwiceTakesOneMail(t *testing.T) {
	for name, start := range map[string]func(*desk) *exec.Cmd{"copilot": copilotWithGPT, "codex": func(d *desk) *exec.Cmd {
		d.install("codex")
		return d.command("codex", "exec", "--skip-git-repo-check", "-s", "read-only", goal)
	}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{"apply_patch", "*** Begin Patch\n*** Add File: marker\n+fresh text\n*** Add File: other\n+more\n*** End Patch\n"})
			agent := d.launch(start(d))
			d.answerMail(1, "yes")
			if d.wantOutcome(agent, true); !slices.Equal(d.onlyRequest().Paths, []string{d.project + "/marker", d.project + "/other"}) {
				t.Errorf("the request was %+v", d.onlyRequest().Request)
			}
		})
	}
}

func TestPathRulesSeeCopilotsToolsForGPT(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.withRules("[[rules]]\naction = 'deny'\npaths = ['marker', 'my notes/**']\n" + allowEveryday)
	d.write("../shop/my notes/a", "hunter2")
	d.write("../shop/src/a", "hunter3")
	d.makeCalls(
		toolCall{"apply_patch", "*** Begin Patch\n*** Add File: marker\n+x\n*** End Patch\n"},
		toolCall{"rg", `{"pattern":"hunter","paths":["src","my notes"],"output_mode":"content"}`},
		toolCall{"rg", `{"pattern":"hunter","paths":"my notes/a","output_mode":"content"}`},
		toolCall{"rg", `{"pattern":"hunter","paths":"src","output_mode":"content"}`},
	)
	d.wantOutcome(d.launch(copilotWithGPT(d)), false)
	if heard := d.model.afterCall(); strings.Contains(heard, "hunter2") || !strings.Contains(heard, "hunter3") {
		t.Errorf("the requests were %+v", d.requests())
	}
	d.wantMails(0)
}

func TestCodexsModelDoesNotChooseTheProject(t *testing.T) {
	for _, flag := range []string{"--json", "--ephemeral"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.withRules(allowEveryday)
			d.write("Documents/thesis.txt", "A")
			d.makeCalls(toolCall{"exec_command", fmt.Sprintf(`{"cmd":"echo B > thesis.txt","workdir":%q}`, d.home+"/Documents")})
			cmd := codexExecEveryCall(d)
			cmd.Args = append(cmd.Args, flag)
			agent := d.launch(cmd)
			d.answerMail(1, "no")
			d.wantOutcome(agent, false)
			text, _ := os.ReadFile(filepath.Join(d.home, "Documents/thesis.txt"))
			if asked := d.onlyRequest(); string(text) != "A" || asked.Root != d.project || asked.ProjectID != "shop" {
				t.Errorf("the file holds %q, and the request was %+v", text, asked.Request)
			}
		})
	}
}

func TestClaudesRemoteSubagentIsNoRead(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{"Agent", `{"description":"Ship","prompt":"Ship it","isolation":"remote"}`})
	d.withRules("[[rules]]\naction = 'read'\neffects = ['read']")
	d.env = []string{"MAYI_TIER=plan"}
	if d.wantOutcome(d.launch(claudeBypassed(d)), false); d.onlyRequest().Allowed {
		t.Errorf("the request was %+v", d.onlyRequest())
	}
}

func TestCodexsQuestionsAndMessagesAreMailedAsSuch(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.useCurrentCodex()
	d.makeCalls(
		toolCall{"send_message_to_user_async", `{"message":"The old keys still work"}`},
		toolCall{"request_user_input_async", `{"questions":[{"title":"Which region?","options":["Ireland","Virginia"]},{"title":"What name?"}]}`},
	)
	agent := d.launch(codexExecEveryCall(d))
	rig.Await(t, d.mail, rig.Alice, "request", "The old keys still work")
	rig.Answer(t, d.mail, rig.Alice, "Which region?", "2")
	rig.Answer(t, d.mail, rig.Alice, "What name?", "No name yet")
	d.wantOutcome(agent, false)
	d.awaitHeard(`\"Which region?\" was: Virginia`)
	d.awaitHeard(`\"What name?\" was: No name yet`)
}

func TestCodexsCallOutlivesAModelThatStopsPolling(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.useCurrentCodex()
	d.model.asScripted.Store(true)
	d.model.follow(func(request string, results int) step {
		switch {
		case results == 0:
			return step{toolCall: toolCall{"exec", "// @exec: {\"yield_time_ms\": 3000}\ntext(await tools.exec_command({cmd: 'touch marker'}))"}}
		case results == 1 && strings.Contains(request, "now has its answer"):
			return step{toolCall: toolCall{"wait", `{"cell_id":"1"}`}}
		}
		return step{words: lastWords}
	})
	agent := d.launch(codexExecEveryCall(d))
	rig.Eventually(t, "the turn to end", func() bool { return strings.Contains(agent.Stderr(), "hook: Stop") })
	d.answer(agent, "yes")
	d.wantOutcome(agent, true)
}

func TestClaudeReportsARateLimit(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.model.follow(func(string, int) step { return step{status: 429} })
	d.env = []string{"CLAUDE_CODE_MAX_RETRIES=0"}
	d.install("claude", "--follow-up")
	d.launch(d.command("claude", "-p", goal)).Wait()
	if mail := rig.Await(t, d.mail, rig.Alice, "request", "The agent failed"); !strings.Contains(mail.Text, "429") || d.onlyRequest().Status != wire.StatusSent {
		t.Errorf("the report is %s, and says:\n%s", d.onlyRequest().Status, mail.Text)
	}
}

func TestClaudeReportsBesideWorkThatNeverEnds(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.withRules("[[rules]]\naction = 'allow'\ntools = ['Bash', 'CronCreate']")
	calls := []toolCall{
		{"CronCreate", `{"cron":"0 3 * * *","prompt":"Look at the logs"}`},
		{"Bash", `{"command":"until test -e ../done; do sleep 0.1; done","run_in_background":true}`},
	}
	d.model.follow(func(request string, results int) step {
		switch {
		case results < len(calls):
			return step{toolCall: calls[results]}
		case strings.Contains(request, "<task-id>"):
			return step{words: "The server has gone"}
		}
		return step{words: "The server is up"}
	})
	d.install("claude", "--follow-up")
	agent := d.launch(d.command("claude", "-p", goal))
	rig.Await(t, d.mail, rig.Alice, "request", "The server is up")
	d.write("../done", "") // the report that waits must not keep this from the model
	rig.Answer(t, d.mail, rig.Alice, "The server has gone", "stop")
	agent.Wait()
}

func TestClaudesSubagentMayWaitLongForMail(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.withRules("[[rules]]\naction = 'allow'\ntools = ['Agent']")
	d.env = []string{"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS=1"} // stands in for the ten minutes, unless install's setting overrules it
	d.model.follow(func(request string, results int) step {
		switch subagent := !strings.Contains(request, goal); {
		case results == 0 && subagent:
			return step{toolCall: claudeTouch}
		case results == 0:
			return step{toolCall: toolCall{"Agent", `{"description":"Mark","prompt":"Leave a mark"}`}}
		case strings.Contains(request, "<task-id>"):
			return step{words: "The subagent is back"}
		}
		return step{words: lastWords}
	})
	d.install("claude", "--follow-up")
	agent := d.launch(d.command("claude", "-p", goal))
	rig.Await(t, d.mail, rig.Alice, "request", "touch marker")
	time.Sleep(8 * time.Second) // Claude Code's own clock, which gives five seconds of grace
	d.answer(agent, "yes")
	rig.Answer(t, d.mail, rig.Alice, "The subagent is back", "stop")
	d.wantOutcome(agent, true)
	d.wantMails(2)
}

func TestAMessageReachesAHookedAgentAtItsNextCall(t *testing.T) {
	const message = "Leave the prices alone"
	for _, r := range []struct {
		name        string
		start       func(*desk) *exec.Cmd
		first, next toolCall
	}{
		{"claude, a read", claudeByDefault, claudeTouch, toolCall{"Read", `{"file_path":"marker"}`}},
		{"claude, a call that would wait", claudeByDefault, claudeTouch, toolCall{"Bash", `{"command":"git push"}`}},
		{"claude, when asked", claudeWhenAsked, claudeTouch, claudeTouch},
		{"codex", currentCodexExec, codexTouch, codexTouch},
		{"gemini, a read", geminiYolo, geminiTouch, toolCall{"read_file", `{"file_path":"marker"}`}},
		{"copilot, a read", copilotByDefault, bashTouch, toolCall{"glob", `{"pattern":"marker"}`}},
	} {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.withRules(allowEveryday)
			d.model.follow(func(_ string, results int) step {
				switch results {
				case 0:
					return step{toolCall: r.first}
				case 1:
					if _, err := d.daemon.Client(rig.AdminKey).Say(t.Context(), "", d.requests()[0].SessionID, message); err != nil {
						t.Error(err)
					}
					return step{toolCall: r.next}
				}
				return step{words: lastWords}
			})
			if d.wantOutcome(d.launch(r.start(d)), true); !strings.Contains(d.model.afterCall(), message) {
				t.Errorf("the model did not hear it; the requests were %+v", d.requests())
			}
			d.wantMails(0)
		})
	}
}
