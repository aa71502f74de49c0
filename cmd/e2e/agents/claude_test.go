//go:build integration && linux

package agents

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// onTerminal starts the interactive Claude Code for someone who has walked away.
func onTerminal(install ...string) func(d *desk, flags ...string) *exec.Cmd {
	return func(d *desk, flags ...string) *exec.Cmd {
		d.install(append([]string{"claude", "--away-after", "1s"}, install...)...)
		cmd, _ := d.terminal(flags...)
		return cmd
	}
}

func eachDialogue(t *testing.T, test func(t *testing.T, d *desk, start func(d *desk, flags ...string) *exec.Cmd)) {
	for name, start := range map[string]func(*desk, ...string) *exec.Cmd{
		"terminal":            onTerminal(),
		"terminal when asked": onTerminal("--every-call=false"),
		"prompt tool": func(d *desk, flags ...string) *exec.Cmd {
			cmd := claudePromptTool(d)
			cmd.Args = append(cmd.Args, flags...)
			return cmd
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newDesk(t, toolCall{}), start)
		})
	}
}

func (d *desk) awaitHeard(text string) {
	d.t.Helper()
	rig.Eventually(d.t, "the model to hear "+text, func() bool { return strings.Contains(d.model.afterCall(), text) })
}

func TestClaudeHearsAMailedChoice(t *testing.T) {
	eachDialogue(t, func(t *testing.T, d *desk, start func(*desk, ...string) *exec.Cmd) {
		d.model.follow(func(_ string, results int) step {
			if results > 0 {
				return step{words: lastWords}
			}
			return step{toolCall: toolCall{"AskUserQuestion", `{"questions":[{"question":"Which region?","header":"Region","multiSelect":false,
				"options":[{"label":"Ireland","description":"near"},{"label":"Virginia","description":"cheap"}]}]}`}}
		})
		d.env = []string{"MAYI_TIER=plan"}
		d.launch(start(d, "--permission-mode", "default"))
		rig.Answer(t, d.mail, rig.Alice, "Which region?", "2")
		d.awaitHeard(`\"Which region?\"=\"Virginia\"`)
	})
}

func TestClaudeGoesOnAfterAMailedPlanApproval(t *testing.T) {
	eachDialogue(t, func(t *testing.T, d *desk, start func(*desk, ...string) *exec.Cmd) {
		d.daemon.Stop()
		d.daemon.Tables = "[[rules]]\naction = 'allow'\neffects = ['edit']"
		d.daemon.WriteConfig()
		d.daemon.Up()
		planFile := regexp.MustCompile(regexp.QuoteMeta(d.home) + `/\.claude/plans/[\w-]+\.md`)
		d.model.follow(func(request string, results int) step {
			switch results {
			case 0:
				return step{toolCall: toolCall{"Write", fmt.Sprintf(`{"file_path":%q,"content":"# Stock the shelves\n\n1. Order\n2. Unpack\n"}`, planFile.FindString(request))}}
			case 1:
				return step{toolCall: toolCall{"ExitPlanMode", `{}`}}
			}
			return step{words: lastWords}
		})
		d.launch(start(d, "--permission-mode", "plan"))
		if mail := rig.Await(t, d.mail, rig.Alice, "request", "Plan: Stock the shelves"); !strings.Contains(mail.Text, "2. Unpack") {
			t.Errorf("the mail says:\n%s", mail.Text)
		}
		rig.Answer(t, d.mail, rig.Alice, "Plan: Stock the shelves", "yes")
		d.awaitHeard("User has approved your plan")
	})
}

func TestClaudeUsesAProxiedServerOnlyOnAYes(t *testing.T) {
	for _, answer := range []string{"yes", "no, not that file"} {
		t.Run(answer, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.model.follow(func(_ string, results int) step {
				if results > 0 {
					return step{words: lastWords}
				}
				return step{toolCall: toolCall{"mcp__files__write_file", fmt.Sprintf(`{"path":%q,"content":"fresh text"}`, d.project+"/marker")}}
			})
			servers := fmt.Sprintf(`{"mcpServers":{"files":{"command":%q,"args":["mcp","--proxy","files","--","mcp-server-filesystem",%q]}}}`, rig.Binary, d.project)
			agent := d.launch(d.command("claude", "-p", goal, "--allowedTools", "mcp__files", "--mcp-config", servers))
			rig.Answer(t, d.mail, rig.Alice, "mcp__files__write_file", answer)
			d.wantOutcome(agent, answer == "yes")
			if answer != "yes" {
				d.awaitHeard(answer)
			}
		})
	}
}

func TestThePromptToolKnowsWhereACommandRuns(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.write("../shop/src/main.go", "")
	d.makeCalls(toolCall{"Bash", `{"command":"cd src"}`}, claudeTouch)
	agent := d.launch(claudePromptTool(d))
	d.answer(agent, "yes")
	if d.wantOutcome(agent, true); d.onlyRequest().Cwd != d.project || len(d.onlyRequest().Facts) > 0 {
		t.Errorf("the request was %+v", d.onlyRequest().Request)
	}
}
