//go:build integration && linux

package agents

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// terminal is the interactive Claude Code on a pseudo-terminal, past its first-run questions, and its keyboard.
func (d *desk) terminal(flags ...string) (*exec.Cmd, io.Writer) {
	d.write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding":true,"theme":"dark","customApiKeyResponses":{"approved":["made-up"]},
		"bypassPermissionsModeAccepted":true,"projects":{%q:{"hasTrustDialogAccepted":true}}}`, d.project))
	d.env = append(d.env, "TERM=xterm-256color")
	cmd := d.command("/usr/bin/script", "-qefc", fmt.Sprintf("stty cols 200 rows 50; exec claude %q %s", goal, strings.Join(flags, " ")), "/dev/null")
	keyboard, err := cmd.StdinPipe()
	rig.Must(d.t, err)
	return cmd, keyboard
}

// person sits before the terminal.
type person struct {
	*desk
	claude   *rig.Process
	keyboard io.Writer
	// seen is how much of the screen's output they have read.
	seen int
}

func (d *desk) sitDown(awayAfter, mode string) *person {
	d.install("claude", "--follow-up", "--away-after", awayAfter)
	cmd, keyboard := d.terminal("--permission-mode", mode)
	return &person{desk: d, claude: d.launch(cmd), keyboard: keyboard}
}

// layout is what a terminal does not show as text. Claude Code moves the cursor in place of some spaces.
var layout = regexp.MustCompile(`\x1b\[[0-9;?<>]*[a-zA-Z]|\s`)

// see waits for text that is new on the screen.
func (p *person) see(text string) {
	p.t.Helper()
	rig.Eventually(p.t, "the screen to show "+text, func() bool {
		return strings.Contains(layout.ReplaceAllString(p.claude.Stdout()[p.seen:], ""), layout.ReplaceAllString(text, ""))
	})
}

// press types each in turn, slowly enough not to pass for pasted text or a slip.
func (p *person) press(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		time.Sleep(700 * time.Millisecond)
		p.seen = len(p.claude.Stdout())
		_, err := io.WriteString(p.keyboard, key)
		rig.Must(p.t, err)
	}
}

const enter, escape = "\r", "\x1b"

func (d *desk) awaitWithdrawn(summary string) {
	d.t.Helper()
	rig.Eventually(d.t, summary+" to be withdrawn", func() bool {
		for _, request := range d.requests() {
			if strings.Contains(request.Summary, summary) && request.Via == wire.ViaCancelled {
				return true
			}
		}
		return false
	})
}

func TestSomeoneWhoAnswersAtTheDeskGetsNoMail(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.model.follow(func(request string, results int) step {
		switch {
		case results == 0: // it runs for longer than the prompt would have waited
			return step{toolCall: toolCall{"Bash", `{"command":"sleep 8; touch marker"}`}}
		case results == 1 && strings.Contains(request, "Now push"):
			return step{toolCall: toolCall{"Bash", `{"command":"git push"}`}}
		}
		return step{words: "The shop is ready"}
	})
	p := d.sitDown("6s", "default")
	p.see("mayi wants a yes")
	p.press(enter)
	p.see("The shop is ready")
	p.press("Now push", enter)
	p.see("mayi wants a yes for this call (publish")
	p.press(escape)
	time.Sleep(7 * time.Second) // every hook that still waited would have mailed by now
	if d.wantMails(0); !d.ran() {
		t.Error("the tool did not run")
	}
}

func TestAtTheDeskClaudesModeDecidesWhatMayiAllows(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.withRules("[[rules]]\naction = 'deny'\ncommands = ['git push']\n" + allowEveryday)
	d.makeCalls(toolCall{"Bash", `{"command":"git push"}`}, claudeTouch)
	p := d.sitDown("1h", "default")
	p.see("Do you want to proceed?")
	if d.awaitHeard("mayi denied"); d.ran() {
		t.Fatal("mayi's rule skipped Claude's prompt")
	}
	p.press(enter)
	if p.see(lastWords); !d.ran() {
		t.Error("the tool did not run")
	}
}

func TestNoModeOfClaudesSkipsAPromptThatMayiWants(t *testing.T) {
	for _, mode := range []string{"bypassPermissions", "acceptEdits", "auto"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, claudeTouch)
			d.write(".claude/settings.json", `{"permissions": {"allow": ["Bash(touch:*)"]}, "skipDangerousModePermissionPrompt": true}`)
			p := d.sitDown("1s", mode)
			p.see("mayi wants a yes")
			d.answer(p.claude, "no")
			if p.see(lastWords); d.ran() {
				t.Error("the tool ran")
			}
		})
	}
}

func TestSomeoneWhoWalksAwayIsMailed(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.withRules(allowEveryday)
	d.model.follow(func(request string, results int) step {
		switch {
		case results == 0:
			return step{toolCall: toolCall{"Bash", `{"command":"git push"}`}}
		case !strings.Contains(request, instruction):
			return step{words: "The shop is ready"}
		case results == 1:
			return step{toolCall: claudeTouch}
		case !strings.Contains(request, "Try again"):
			return step{status: 400}
		}
		return step{words: "The other branch works"}
	})
	p := d.sitDown("2s", "default")
	rig.Answer(t, d.mail, rig.Alice, "git push", "yes")
	rig.Answer(t, d.mail, rig.Alice, "The shop is ready", instruction)
	rig.Answer(t, d.mail, rig.Alice, "The agent failed", "Try again")
	rig.Await(t, d.mail, rig.Alice, "request", "The other branch works")
	if d.wantMails(4); !d.ran() {
		t.Error("mayi's rules did not take over from Claude's prompt")
	}
	p.press("Thanks", enter)
	d.awaitWithdrawn("The other branch works")
}

func TestSomeoneWhoComesBackHasTheMailWithdrawn(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.withRules("[[rules]]\naction = 'allow'\ncommands = ['mkdir']")
	d.makeCalls(claudeTouch, toolCall{"Bash", `{"command":"mkdir second"}`})
	p := d.sitDown("5s", "default")
	rig.Await(t, d.mail, rig.Alice, "request", "touch marker")
	p.press(enter)
	d.awaitWithdrawn("touch marker")
	p.see("mkdir second")
	time.Sleep(time.Second)
	if _, err := os.Stat(d.project + "/second"); err == nil || !d.ran() {
		t.Errorf("the first call ran: %t; the second, as if they were still away: %t", d.ran(), err == nil)
	}
}

func TestAKeyShowsThatSomeoneIsBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.makeCalls()
	p := d.sitDown("9s", "default") // the terminal notes a key only once in eight seconds
	rig.Await(t, d.mail, rig.Alice, "request", lastWords)
	p.press("h")
	d.awaitWithdrawn(lastWords)
}

func TestSubagentsOfSomeoneWhoHasLeftAreMailedAbout(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.model.follow(func(request string, results int) step {
		for i, name := range []string{"first", "second"} {
			if strings.Contains(request, goal) && results == i {
				return step{toolCall: toolCall{"Agent", `{"description":"Mark","prompt":"Leave the ` + name + ` mark"}`}}
			} else if results == 0 && strings.Contains(request, "Leave the "+name) {
				return step{toolCall: toolCall{"Bash", `{"command":"touch ` + name + `"}`}}
			}
		}
		return step{words: lastWords}
	})
	d.sitDown("2s", "default")
	d.answerMail(1, "yes")
	d.answerMail(2, "yes")
	rig.Eventually(t, "both to run", func() bool { return strings.Contains(d.shell("ls"), "first\nsecond") })
}

func TestASubagentsPromptComesToTheDesk(t *testing.T) {
	for name, rules := range map[string]string{"at once": allowEveryday, "at a key": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.withRules(rules)
			d.model.follow(func(request string, results int) step {
				switch {
				case results > 0:
					return step{words: lastWords}
				case strings.Contains(request, goal):
					return step{toolCall: toolCall{"Agent", `{"description":"Mark","prompt":"Leave a mark"}`}}
				}
				return step{toolCall: claudeTouch}
			})
			p := d.sitDown("1h", "default")
			p.see(lastWords)
			if rules == "" {
				time.Sleep(9 * time.Second) // the terminal notes a key only once in eight seconds
				p.press("\x1b[C")
			}
			p.see("Do you want to proceed?")
			p.press(enter)
			rig.Eventually(t, "the tool to run", d.ran)
		})
	}
}

func TestWithoutADaemonThePersonAtTheDeskDecides(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{"Read", `{"file_path":"prices"}`})
	d.write("../shop/prices", "three groats")
	d.daemon.Stop()
	p := d.sitDown("1s", "default")
	p.see("mayi could not judge")
	p.press(enter)
	d.awaitHeard("three groats")
}
