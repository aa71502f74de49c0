//go:build integration && linux

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback/mua"
)

// held is an agent under the runner.
type held struct {
	name string
	// args go to the agent, and settings is its user's file, within the home.
	args     []string
	settings string
	shell    func(command string) toolCall
	// steers is whether a message reaches it in the middle of a turn.
	steers bool
}

var heldClaude = held{name: "claude", settings: ".claude/settings.json", steers: true, shell: func(command string) toolCall {
	return toolCall{"Bash", fmt.Sprintf(`{"command":%q}`, command)}
}}

var heldAgents = []held{heldClaude, heldCodex, heldGemini}

func eachHeld(t *testing.T, test func(t *testing.T, d *desk, agent held)) {
	for _, agent := range heldAgents {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			test(t, newDesk(t, toolCall{}), agent)
		})
	}
}

// runner starts one in the foreground, so that the test can end it.
func (d *desk) runner() *rig.Process {
	d.t.Helper()
	runner := d.launch(d.command(rig.Binary, "runner"))
	rig.Eventually(d.t, "the runner", func() bool { return strings.Contains(runner.Stderr(), "msg=running") })
	return runner
}

// start gives the agent its goal, and returns the session.
func (d *desk) start(agent held, flags ...string) string {
	d.t.Helper()
	result := rig.Run(d.t, d.command(rig.Binary, slices.Concat([]string{"start", goal, "--agent", agent.name}, flags, []string{"--"}, agent.args)...), "")
	if result.Code != 0 {
		d.t.Fatalf("mayi start: %+v", result)
	}
	id := strings.TrimSpace(result.Stdout)
	d.t.Cleanup(func() {
		if d.t.Failed() {
			d.t.Logf("the log of %s:\n%s", id, rig.Run(d.t, d.command(rig.Binary, "sessions", "log", id), "").Stdout)
		}
	})
	return id
}

// transcript is the requests that a model has had.
type transcript struct {
	mu       sync.Mutex
	requests []string
}

func (tr *transcript) all() []string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return slices.Clone(tr.requests)
}

func (tr *transcript) last() string {
	all := tr.all()
	return strings.Join(all[max(0, len(all)-1):], "")
}

// play has the model answer its requests with steps, in order, and with the last for ever after.
func (d *desk) play(steps ...step) *transcript {
	heard := new(transcript)
	d.model.follow(func(request string, _ int) step {
		heard.mu.Lock()
		defer heard.mu.Unlock()
		heard.requests = append(heard.requests, request)
		return steps[min(len(heard.requests), len(steps))-1]
	})
	return heard
}

// mails returns all that the approver has got whose subject holds that text.
func (d *desk) mails(subject string) (found []mua.Mail) {
	for _, raw := range d.mail.Messages(rig.Alice) {
		if mail, err := mua.Open(raw); err == nil && strings.Contains(mail.Subject, subject) {
			found = append(found, mail)
		}
	}
	return found
}

func (d *desk) awaitMail(subject string) mua.Mail {
	d.t.Helper()
	rig.Eventually(d.t, "a mail about "+subject, func() bool { return len(d.mails(subject)) > 0 })
	return d.mails(subject)[0]
}

func (d *desk) reply(subject, typed string) {
	d.t.Helper()
	rig.Send(d.t, d.mail, d.awaitMail(subject).Reply(typed))
}

func (d *desk) read(inProject string) string {
	text, _ := os.ReadFile(filepath.Join(d.project, inProject))
	return string(text)
}

// processes returns the live ones of this desk's sessions: its agents, and what they have started.
func (d *desk) processes() (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if env, _ := os.ReadFile(file); strings.Contains(string(env), "MAYI_HELD="+d.home) {
			pid, _ := strconv.Atoi(strings.Split(file, "/")[2])
			pids = append(pids, pid)
		}
	}
	return pids
}

func (d *desk) awaitNoProcess() {
	d.t.Helper()
	rig.Eventually(d.t, "the agent and its commands to end", func() bool { return len(d.processes()) == 0 })
}

// busy has the agent run a command that goes on until the file "enough" is there.
func (d *desk) busy(agent held, then ...step) (id string, heard *transcript) {
	d.t.Helper()
	const command = "(setsid sleep 600 >/dev/null 2>&1 &); echo up >busy; until test -e enough; do sleep 0.1; done"
	heard = d.play(append([]step{{toolCall: agent.shell(command)}}, then...)...)
	id = d.start(agent)
	d.reply("setsid", "yes")
	rig.Eventually(d.t, "the command to run", func() bool { return d.read("busy") != "" })
	d.t.Cleanup(func() {
		for _, pid := range d.processes() {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended just now
		}
	})
	return id, heard
}

func TestAReplyResumesAStartedAgentAfterAllWasKilled(t *testing.T) {
	eachHeld(t, func(t *testing.T, d *desk, agent held) {
		d.install(agent.name, "--follow-up") // which must not ask or report a second time
		settings, err := os.ReadFile(filepath.Join(d.home, agent.settings))
		rig.Must(t, err)
		heard := d.play(step{toolCall: agent.shell("touch marker")}, step{words: "first report"}, step{toolCall: agent.shell("rm marker")}, step{words: "second report"})
		runner := d.runner()
		id := d.start(agent)
		d.reply("touch marker", "yes")
		report := d.awaitMail("first report")
		d.awaitNoProcess()

		runner.Kill()
		d.daemon.Kill()
		rig.Send(t, d.mail, report.Reply("Now tidy up"))
		d.daemon.Up()
		d.runner()
		if asked := d.awaitMail("rm marker"); !strings.Contains(asked.Text, "Now tidy up") {
			t.Errorf("the request does not show the latest instruction:\n%s", asked.Text)
		}
		d.reply("rm marker", "no")
		d.awaitMail("second report")
		if last := heard.last(); !d.ran() || !strings.Contains(last, "first report") || strings.Contains(last, "could not be resumed") {
			t.Errorf("the marker is there: %t; the model last got %s", d.ran(), last)
		}
		page, err := d.daemon.Client(rig.AgentKey).List(t.Context(), wire.Query{})
		if err != nil || len(page.Approvals) != 4 || slices.ContainsFunc(page.Approvals, func(a wire.Approval) bool { return a.SessionID != id || a.Host == "" }) {
			t.Errorf("the daemon has %+v, %v", page.Approvals, err)
		}
		if after, _ := os.ReadFile(filepath.Join(d.home, agent.settings)); string(after) != string(settings) {
			t.Errorf("the user's settings are now %s", after)
		}
	})
}

func TestAKilledAgentBringsOneMail(t *testing.T) {
	eachHeld(t, func(t *testing.T, d *desk, agent held) {
		runner := d.runner()
		d.busy(agent, step{words: lastWords})
		for _, pid := range d.processes() {
			if stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)); strings.Contains(string(stat), fmt.Sprintf("PPid:\t%d\n", runner.Pid())) {
				rig.Must(t, syscall.Kill(pid, syscall.SIGKILL))
			}
		}
		d.awaitMail("killed")
		d.awaitNoProcess()
		d.reply("killed", "Go on")
		d.awaitMail(lastWords)
		if mails := d.mails(""); len(mails) != 3 {
			t.Errorf("there are %d mails, with the request and the last report", len(mails))
		}
	})
}

func TestAMessageReachesAStartedAgentInItsTurn(t *testing.T) {
	eachHeld(t, func(t *testing.T, d *desk, agent held) {
		d.runner()
		id, heard := d.busy(agent, step{words: lastWords})
		d.reply("setsid", "Leave the lock file alone")
		rig.Eventually(t, "the runner to pass it on", func() bool {
			return !agent.steers || strings.Contains(rig.Run(t, d.command(rig.Binary, "sessions", "log", id), "").Stdout, "lock file")
		})
		d.write("../shop/enough", "")
		rig.Eventually(t, "the model to hear it", func() bool { return strings.Contains(heard.last(), "Leave the lock file alone") })
		if report := d.awaitMail(lastWords); agent.steers && strings.Contains(heard.last(), lastWords) || strings.Contains(report.Text, "may not have read") {
			t.Errorf("the message came after the turn, or was doubted:\n%s", report.Text)
		}
	})
}

func TestStopEndsAStartedAgentAndItsCommands(t *testing.T) {
	eachHeld(t, func(t *testing.T, d *desk, agent held) {
		d.runner()
		id, heard := d.busy(agent, step{words: lastWords})
		asked := len(heard.all())
		if result := d.daemon.Admin("sessions", "stop", id); result.Code != 0 {
			t.Fatalf("%+v", result)
		}
		if d.awaitNoProcess(); len(heard.all()) > asked {
			t.Error("the model was asked again")
		}
	})
}

func TestAParkedCallRunsOnceAfterItsYes(t *testing.T) {
	eachHeld(t, func(t *testing.T, d *desk, agent held) {
		call := step{toolCall: agent.shell("echo once >>marker")}
		heard := d.play(call, call, step{words: "other work"}, call, call, step{words: lastWords})
		d.runner()
		d.start(agent, "--park-after", "1s")
		if report := d.awaitMail("other work"); d.ran() || len(d.mails("echo once")) != 1 || !strings.Contains(report.Text, "echo once") {
			t.Fatalf("it ran: %t; it was mailed %d times; the report says:\n%s", d.ran(), len(d.mails("echo once")), report.Text)
		}
		d.reply("echo once", "yes")
		d.awaitMail(lastWords)
		if asked := rig.Received(t, d.mail, rig.Alice, "request", "echo once"); d.read("marker") != "once\n" || len(asked) != 2 {
			t.Errorf("the marker has %q, after %d requests. The model last got %s", d.read("marker"), len(asked), heard.last())
		}
	})
}

func TestATaskByMailIsOnlyText(t *testing.T) {
	eachHeld(t, func(t *testing.T, d *desk, agent held) {
		d.runner()
		d.write("../shop/notes.txt", "hunter2")
		for _, command := range [][]string{
			{"/usr/bin/git", "init"}, {"/usr/bin/git", "add", "."}, {"/usr/bin/git", "-c", "user.name=A", "-c", "user.email=a@lab.test", "commit", "-m", "first"},
			append([]string{rig.Binary, "projects", "add", "--agent", agent.name, "--"}, agent.args...),
		} {
			if result := rig.Run(t, d.command(command[0], command[1:]...), ""); result.Code != 0 {
				t.Fatalf("%v: %+v", command, result)
			}
		}
		for i, task := range []string{"--version", "/clear @notes.txt"} {
			words := fmt.Sprint("report ", i)
			heard := d.play(step{words: words})
			rig.Send(t, d.mail, mailer.Message{From: rig.Alice, To: rig.Bridge, Subject: "shop: " + task})
			rig.Eventually(t, "the request", func() bool { return len(d.mails("shop")) == 2*i+1 })
			rig.Send(t, d.mail, d.mails("shop")[2*i].Reply("yes"))
			if d.awaitMail(words); !strings.Contains(heard.last(), task) || strings.Contains(heard.last(), "hunter2") {
				t.Errorf("for %q the model got %s", task, heard.last())
			}
		}
	})
}
