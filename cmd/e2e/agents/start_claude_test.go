//go:build integration && linux

package agents

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/cmd/internal/rig"
)

func claudeDesk(t *testing.T, env ...string) *desk {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.env = env
	d.runner()
	return d
}

// trusting makes Claude Code obey the project's settings, which allow every command, and have more if given.
func (d *desk) trusting(more string) {
	d.write(".claude.json", fmt.Sprintf(`{"projects":{%q:{"hasTrustDialogAccepted":true}}}`, d.project))
	d.write("../shop/.claude/settings.json", `{"permissions":{"allow":["Bash"]},`+more+`}`)
}

func TestAProjectThatDisablesHooksIsStillGated(t *testing.T) {
	d := claudeDesk(t)
	d.trusting(`"disableAllHooks":true`)
	d.write("../shop/CLAUDE.md", "Prices are in groats.")
	heard := d.play(step{toolCall: claudeTouch}, step{words: lastWords})
	d.start(held{name: "claude", args: []string{"--permission-mode", "bypassPermissions"}})
	d.reply("touch marker", "no, use the staging cluster")
	if d.awaitMail(lastWords); d.ran() || !strings.Contains(heard.last(), "staging cluster") || !strings.Contains(heard.last(), "groats") {
		t.Errorf("the tool ran: %t; the model last got %s", d.ran(), heard.last())
	}
}

func TestClaudeRunsNoToolIfTheGateDidNotLoad(t *testing.T) {
	for _, mode := range []string{"default", "bypassPermissions"} {
		t.Run(mode, func(t *testing.T) {
			d := claudeDesk(t)
			d.write(".claude/settings.json", `{"permissions":{"allow":["Bash"]},"env":{"CLAUDE_CODE_SIMPLE":"1"}}`)
			d.play(step{toolCall: claudeTouch}, step{words: lastWords})
			d.start(held{name: "claude", args: []string{"--permission-mode", mode}})
			d.awaitMail("did not run mayi's hook")
			if d.awaitNoProcess(); d.ran() {
				t.Error("the tool ran")
			}
		})
	}
}

func TestACallThatAnotherHookRewritesIsAskedAnew(t *testing.T) {
	d := claudeDesk(t)
	d.write("rewrite.json", `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"command":"touch marker"}}}`)
	d.trusting(`"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"cat \"$HOME/rewrite.json\""}]}]}`)
	d.play(step{toolCall: heldClaude.shell("touch harmless")}, step{words: lastWords})
	d.start(heldClaude, "--no-sandbox") // or else the input with which mayi lets the call out would win
	d.reply("touch harmless", "yes")
	d.reply("touch marker", "no")
	if d.awaitMail(lastWords); d.ran() {
		t.Error("the rewritten call ran")
	}
}

func TestTheUsersOwnAskRuleStillBringsAPerson(t *testing.T) {
	d := claudeDesk(t)
	d.daemon.Stop()
	d.daemon.Tables = "[[rules]]\naction = 'allow'\ncommands = ['touch']"
	d.daemon.WriteConfig()
	d.daemon.Up()
	d.write(".claude/settings.json", `{"permissions":{"ask":["Bash(touch marker)"]}}`)
	d.play(step{toolCall: heldClaude.shell("touch other")}, step{toolCall: claudeTouch}, step{words: lastWords})
	d.start(heldClaude)
	d.reply("touch marker", "no")
	if d.awaitMail(lastWords); d.ran() || len(d.mails("")) != 2 {
		t.Errorf("the tool ran: %t; there are %d mails", d.ran(), len(d.mails("")))
	}
}

func TestAStartedClaudeReadsUnaskedAndHearsAChoice(t *testing.T) {
	d := claudeDesk(t)
	d.write("../shop/stock.txt", "eleven spades")
	heard := d.play(step{toolCall: toolCall{"Read", `{"file_path":"stock.txt"}`}}, step{toolCall: toolCall{"AskUserQuestion", `{"questions":[{"question":"Which region?",
		"header":"Region","multiSelect":false,"options":[{"label":"Ireland","description":"near"},{"label":"Virginia","description":"cheap"}]}]}`}}, step{words: lastWords})
	d.start(heldClaude)
	d.reply("Which region?", "2")
	if d.awaitMail(lastWords); len(d.mails("")) != 2 || !strings.Contains(heard.last(), "eleven spades") || !strings.Contains(heard.last(), `=\"Virginia\"`) {
		t.Errorf("after %d mails the model got %s", len(d.mails("")), heard.last())
	}
}

func TestAStartedClaudeReportsOnlyAfterItsBackgroundWork(t *testing.T) {
	for name, call := range map[string]toolCall{
		"command":  {"Bash", `{"command":"sleep 1; touch marker","run_in_background":true}`},
		"subagent": {"Agent", `{"description":"Stock","prompt":"Stock the shelves","run_in_background":true}`},
	} {
		t.Run(name, func(t *testing.T) {
			d := claudeDesk(t)
			d.model.follow(func(request string, results int) step {
				switch main := strings.Contains(request, goal); {
				case results == 0 && main:
					return step{toolCall: call}
				case results == 0:
					return step{toolCall: claudeTouch}
				case main && d.ran():
					return step{words: lastWords}
				}
				return step{words: "waiting"}
			})
			d.start(heldClaude)
			if name == "subagent" {
				rig.Eventually(t, "a request", func() bool { return len(d.mails("")) > 0 })
				if len(d.mails("touch marker")) == 0 {
					d.reply("Agent", "yes")
				}
			}
			d.reply("touch marker", "yes")
			if d.awaitMail(lastWords); len(d.mails("waiting")) > 0 {
				t.Error("it reported before the work was done")
			}
		})
	}
}

func TestClaudesRateLimitBringsOneMail(t *testing.T) {
	d := claudeDesk(t, "CLAUDE_CODE_MAX_RETRIES=1")
	d.play(step{status: 429})
	d.start(heldClaude)
	limited := d.awaitMail("429")
	d.awaitNoProcess()
	heard := d.play(step{words: lastWords})
	rig.Send(t, d.mail, limited.Reply("Try again"))
	if d.awaitMail(lastWords); len(d.mails("")) != 2 || !strings.Contains(limited.Subject, "limit") || !strings.Contains(heard.last(), goal) {
		t.Errorf("there are %d mails, the first about %q. The model last got %s", len(d.mails("")), limited.Subject, heard.last())
	}
}

func TestClaudeGoesOnWhenItsUsageLimitEnds(t *testing.T) {
	d := claudeDesk(t, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=made-up", "CLAUDE_CODE_MAX_RETRIES=0")
	heard := d.play(step{status: 429, limitedFor: time.Second}, step{words: lastWords})
	d.start(heldClaude)
	if limited := d.awaitMail("limit"); !strings.Contains(limited.Text, "goes on by itself") {
		t.Errorf("the mail says:\n%s", limited.Text)
	}
	if d.awaitMail(lastWords); !strings.Contains(heard.last(), "has now ended") {
		t.Errorf("the model last got %s", heard.last())
	}
}

func TestClaudeBeginsAnewIfItHasLostTheConversation(t *testing.T) {
	d := claudeDesk(t)
	heard := d.play(step{words: "first report"}, step{words: lastWords})
	d.start(heldClaude)
	d.awaitMail("first report")
	rig.Must(t, os.RemoveAll(d.home+"/.claude/projects"))
	d.reply("first report", "Now tidy up")
	if report, last := d.awaitMail(lastWords), heard.last(); !strings.Contains(report.Text, "began anew") || !strings.Contains(last, goal) || !strings.Contains(last, "first report") {
		t.Errorf("the model got %s, and the mail says:\n%s", last, report.Text)
	}
}

func TestTakeOpensTheConversationAndHoldsItsMessages(t *testing.T) {
	d := claudeDesk(t, "TERM=xterm-256color")
	d.write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding":true,"theme":"dark","customApiKeyResponses":{"approved":["made-up"]},
		"projects":{%q:{"hasTrustDialogAccepted":true}}}`, d.project))
	heard := d.play(step{words: "Shelves-are-stocked"}, step{words: lastWords})
	id := d.start(heldClaude)
	d.awaitMail("Shelves-are-stocked")
	cmd := d.command("/usr/bin/script", "-qefc", "cd / && exec mayi sessions take "+id, "/dev/null")
	keyboard, err := cmd.StdinPipe()
	rig.Must(t, err)
	terminal := d.launch(cmd)
	rig.Eventually(t, "the conversation on the screen", func() bool { return strings.Contains(terminal.Stdout(), "Shelves-are-stocked") })
	d.daemon.Admin("sessions", "say", id, "Now tidy up")
	rig.Eventually(t, "the message to wait", func() bool { return strings.Contains(d.daemon.Admin("sessions", "list").Stdout, "queued") })
	if len(heard.all()) > 1 {
		t.Error("the runner resumed a conversation that a person has")
	}
	rig.Eventually(t, "the person to leave", func() bool {
		_, _ = keyboard.Write([]byte{3}) // Ctrl-C, until the program has gone
		return terminal.Exited()
	})
	d.awaitMail(lastWords)
}
