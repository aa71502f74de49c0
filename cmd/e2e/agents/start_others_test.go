//go:build integration && linux

package agents

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/mailer"
)

func shellTool(name, fields string) func(string) toolCall {
	return func(command string) toolCall { return toolCall{name, fmt.Sprintf(fields, command)} }
}

var (
	heldCodex    = held{name: "codex", settings: ".codex/config.toml", steers: true, shell: shellTool("exec_command", `{"cmd":%q,"yield_time_ms":30000}`)}
	heldGemini   = held{name: "gemini", args: []string{"-m", "gemini-2.5-flash"}, settings: ".gemini/settings.json", shell: shellTool("run_shell_command", `{"command":%q}`)}
	heldCopilot  = held{name: "copilot", shell: shellTool("bash", `{"command":%q,"description":"Work"}`)}
	heldOpenCode = held{name: "opencode", shell: shellTool("bash", `{"command":%q}`)}
)

// amend replaces text in a file of the home.
func (d *desk) amend(inHome, old, replacement string) {
	text, _ := os.ReadFile(filepath.Join(d.home, inHome))
	if !strings.Contains(string(text), old) {
		d.t.Fatalf("%s has no %q", inHome, old)
	}
	d.write(inHome, strings.Replace(string(text), old, replacement, 1))
}

func TestAStartedAgentIsGatedWhateverItsSettingsAllow(t *testing.T) {
	for _, c := range []struct {
		agent held
		allow func(d *desk)
		read  string
	}{
		{heldCodex, func(d *desk) {
			d.useCurrentCodex()
			d.amend(".codex/config.toml", "[analytics]", fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n[analytics]", d.project))
			d.write(".codex/rules/default.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
			d.write("../shop/.codex/config.toml", "approval_policy = 'never'\n[features]\nhooks = false")
		}, ""},
		{heldGemini, func(d *desk) {
			d.write(".gemini/policies/all.toml", "[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 999")
			d.write("../shop/.gemini/settings.json", `{"hooksConfig":{"enabled":false},"tools":{"allowed":["run_shell_command"]},"general":{"defaultApprovalMode":"auto_edit"}}`)
		}, "read_file file_path"},
		{heldCopilot, func(d *desk) { d.env = []string{"COPILOT_ALLOW_ALL=true"} }, "view path"},
		{heldOpenCode, func(d *desk) {
			d.write("../shop/opencode.json", `{"permission":{"bash":{"*":"allow","mkdir *":"ask"}}}`)
		}, "read filePath"},
	} {
		t.Run(c.agent.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			c.allow(d)
			d.write("../shop/stock.txt", "eleven spades")
			steps := []step{{toolCall: c.agent.shell("mkdir shelf")}, {words: "first report"}, {toolCall: c.agent.shell("touch marker")}, {words: lastWords}}
			if tool, field, reads := strings.Cut(c.read, " "); reads {
				steps = append([]step{{toolCall: toolCall{tool, fmt.Sprintf(`{%q:%q}`, field, d.project+"/stock.txt")}}}, steps...)
			}
			heard := d.play(steps...)
			d.runner()
			d.start(c.agent)
			d.reply("mkdir shelf", "yes")
			d.awaitMail("first report")
			d.awaitNoProcess()
			d.reply("first report", "Now tidy up")
			d.reply("touch marker", "no")
			d.awaitMail(lastWords)
			shelves, _ := fs.Glob(os.DirFS(d.project), "shelf")
			if last := heard.last(); d.ran() || len(shelves) != 1 || !strings.Contains(last, "first report") || c.read != "" && !strings.Contains(last, "eleven spades") {
				t.Errorf("the refused call ran: %t; the approved one made %q; the model last got %s", d.ran(), shelves, last)
			}
			if asked := d.requests(); len(d.mails("")) != 4 || c.read != "" && !strings.Contains(asked[0].Summary, "Read stock.txt") {
				t.Errorf("there are %d mails, for %+v", len(d.mails("")), asked)
			}
		})
	}
}

func TestAnAgentThatDoesNotLoadTheGateGetsNoPrompt(t *testing.T) {
	for name, turnOff := range map[string]func(d *desk){
		"copilot": func(d *desk) {
			d.write(".copilot/config.json", fmt.Sprintf(`{"trustedFolders":[%q]}`, d.project))
			d.write("../shop/.github/copilot/settings.json", `{"disableAllHooks":true}`)
		},
		"opencode": func(d *desk) { d.env = []string{"OPENCODE_PURE=1"} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			turnOff(d)
			heard := d.play(step{toolCall: bashTouch})
			d.runner()
			d.start(held{name: name})
			if d.awaitMail("was not loaded"); len(heard.all()) > 0 {
				t.Error("the model was asked")
			}
		})
	}
}

func TestAStartedGeminiSearchesUnaskedAndKeepsItsUsersDenials(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.write(".gemini/policies/own.toml", "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch'\ndecision = 'deny'\npriority = 10")
	d.write("../shop/stock.txt", "eleven spades")
	heard := d.play(
		step{toolCall: toolCall{"grep_search", `{"pattern":"spades","include_pattern":"*.txt"}`}}, step{toolCall: toolCall{"glob", `{"pattern":"*.txt"}`}},
		step{toolCall: toolCall{"list_directory", `{"dir_path":"."}`}}, step{toolCall: toolCall{"update_topic", `{"title":"Stock","strategic_intent":"Count"}`}},
		step{toolCall: geminiTouch}, step{toolCall: heldGemini.shell("ls")}, step{words: lastWords})
	d.runner()
	d.start(heldGemini)
	d.reply("Run ls", "no, count by hand") // which Gemini by itself thinks safe
	if d.awaitMail(lastWords); d.ran() || len(d.mails("")) != 2 || !strings.Contains(heard.last(), "eleven spades") || !strings.Contains(heard.last(), "count by hand") {
		t.Errorf("the denied command ran: %t; there are %d mails, for %+v", d.ran(), len(d.mails("")), d.requests())
	}
}

func TestAStartedGeminiCanOpenAnAttachment(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.model.follow(func(request string, results int) step {
		saved, _ := filepath.Glob(d.home + "/.local/share/mayi-work/*/attachments/*/*")
		if results == 0 && len(saved) > 0 {
			return step{toolCall: toolCall{"read_file", fmt.Sprintf(`{"file_path":%q}`, saved[0])}}
		}
		return step{words: fmt.Sprint("report ", results)}
	})
	d.runner()
	d.start(heldGemini)
	reply := d.awaitMail("report 0").Reply("Read my notes")
	reply.Attachments = []mailer.Attachment{{Name: "notes.txt", Text: "eleven spades"}}
	rig.Send(t, d.mail, reply)
	if d.awaitMail("report 1"); !strings.Contains(d.model.afterCall(), "eleven spades") {
		t.Errorf("the model got %s", d.model.afterCall())
	}
}

func TestAReplyResumesCodexAfterAPersonHasTakenIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.env = []string{"TERM=xterm-256color"}
	d.play(step{words: "Shelves-are-stocked"}, step{words: lastWords})
	d.runner()
	id := d.start(heldCodex)
	d.awaitMail("Shelves-are-stocked")
	cmd := d.command("/usr/bin/script", "-qefc", "stty rows 40 cols 100; exec mayi sessions take "+id, "/dev/null")
	keyboard, err := cmd.StdinPipe()
	rig.Must(t, err)
	terminal := d.launch(cmd)
	press := func(key string, done func() bool) {
		rig.Eventually(t, "the screen to change", func() bool {
			_, _ = keyboard.Write([]byte(key)) // the program may have gone
			time.Sleep(300 * time.Millisecond)
			return done()
		})
	}
	press("\r", func() bool { return strings.Contains(terminal.Stdout(), "Shelves-are-stocked") }) // past Codex's greetings
	press("\x03", terminal.Exited)
	d.reply("Shelves-are-stocked", "Now tidy up")
	d.awaitMail(lastWords)
}

func TestALimitOfAnotherAgentBringsOneMail(t *testing.T) {
	for _, c := range []struct {
		agent     held
		limit     step
		continues bool
	}{
		{heldCodex, step{status: 429}, false},
		{heldCodex, step{status: 429, limitedFor: time.Hour}, true},
		{heldGemini, step{status: 429, limitedFor: time.Hour}, true},
	} {
		t.Run(fmt.Sprint(c.agent.name, " ", c.limit.limitedFor), func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.play(c.limit)
			d.runner()
			d.start(c.agent)
			limited := d.awaitMail("")
			if d.awaitNoProcess(); !strings.Contains(limited.Subject, "limit") || strings.Contains(limited.Text, "goes on by itself") != c.continues || len(d.mails("")) != 1 {
				t.Errorf("there are %d mails, and the first is %q:\n%s", len(d.mails("")), limited.Subject, limited.Text)
			}
		})
	}
}
