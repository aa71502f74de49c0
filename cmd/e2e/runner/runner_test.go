//go:build unix

// Package runner drives the runner's commands with the real binary, daemon and mail, and the demo's agent.
package runner

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback/mua"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "acp" {
		playAgent()
		return
	}
	os.Exit(rig.Main(m.Run))
}

// laptop is a user's machine, with one repository and no agent but the demo's.
type laptop struct {
	*rig.Daemon
	t               *testing.T
	home, shop, bin string
}

func newLaptop(t *testing.T) *laptop {
	t.Parallel()
	home, err := filepath.EvalSymlinks(t.TempDir())
	rig.Must(t, err)
	l := &laptop{rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t)}), t, home, filepath.Join(home, "shop"), t.TempDir()}
	git, err := exec.LookPath("git")
	rig.Must(t, err)
	rig.Must(t, os.Symlink(git, filepath.Join(l.bin, "git")))
	rig.Must(t, exec.Command(git, "init", l.shop).Run())
	rig.Must(t, exec.Command(git, "-C", l.shop, "-c", "user.name=A", "-c", "user.email=a@lab.test", "-c", "commit.gpgSign=false", "commit", "--allow-empty", "-m", "first").Run())
	t.Cleanup(func() { l.mayi("runner", "stop") })
	return l
}

func (l *laptop) command(args ...string) *exec.Cmd {
	cmd := l.As(rig.AgentKey, args...)
	cmd.Dir, cmd.Env = l.shop, append(cmd.Env, "HOME="+l.home, "PATH="+l.bin)
	return cmd
}

func (l *laptop) mayi(args ...string) rig.Result { return rig.Run(l.t, l.command(args...), "") }

func (l *laptop) must(args ...string) string {
	l.t.Helper()
	result := l.mayi(args...)
	if result.Code != 0 {
		l.t.Fatalf("mayi %q: %+v", args, result)
	}
	return strings.TrimSpace(result.Stdout)
}

func (l *laptop) runner() *rig.Process {
	runner := rig.Launch(l.t, l.command("runner"))
	rig.Eventually(l.t, "the runner", func() bool { return strings.Contains(runner.Stderr(), "msg=running") })
	return runner
}

func (l *laptop) mails(text string) (found []mua.Mail) {
	for _, raw := range l.Mail.Messages(rig.Alice) {
		if mail, err := mua.Open(raw); err == nil && strings.Contains(mail.Subject+mail.Text, text) {
			found = append(found, mail)
		}
	}
	return found
}

func (l *laptop) await(text string) mua.Mail {
	l.t.Helper()
	rig.Eventually(l.t, "a mail with "+text, func() bool { return len(l.mails(text)) > 0 })
	return l.mails(text)[0]
}

func (l *laptop) reply(text, typed string) {
	l.t.Helper()
	rig.Send(l.t, l.Mail, l.await(text).Reply(typed))
}

func TestBadInputStartsNothing(t *testing.T) {
	l := newLaptop(t)
	plain := t.TempDir()
	rig.Must(t, os.Symlink(l.home, filepath.Join(plain, "link")))
	untracked := filepath.Join(l.shop, "draft")
	rig.Must(t, os.Mkdir(untracked, 0o700))
	for _, c := range []struct {
		dir  string
		args []string
		want string
	}{
		{l.shop, []string{"start", "x"}, "no agent is installed"},
		{l.shop, []string{"start", "x", "--agent", "clod"}, `no agent "clod"`},
		{l.shop, []string{"start", "x", "--agent", "claude"}, "claude is not installed"},
		{l.shop, []string{"start", "x", "--agent", "claude", "--", "--bare"}, "--bare cannot be passed"},
		{l.shop, []string{"start", "x", "--agent", "acp"}, "whole command"},
		{l.shop, []string{"start", " \n"}, "the task is empty"},
		{l.shop, []string{"start", "- fix it\n- test it"}, "a space before its dash"},
		{l.shop, []string{"start", "fix", "it"}, "in quotes"},
		{l.shop, []string{"start", "x", "--agent=demo", "--tier", "root"}, "plan, workspace or full"},
		{l.shop, []string{"start", "x", "--agent=demo", "--timeout", "400d"}, "timeout"},
		{l.shop, []string{"start", "x", "--agent=demo", "--url", "http://" + rig.FreeAddress(t)}, "cannot be reached"},
		{l.home, []string{"start", "x", "--agent=demo"}, "your home folder"},
		{"/", []string{"start", "x", "--agent=demo"}, "your home folder"},
		{plain, []string{"start", "x", "--agent=demo", "--worktree"}, "needs a Git repository"},
		{untracked, []string{"start", "x", "--agent=demo", "--worktree"}, "is committed"},
		{plain, []string{"projects", "add", "link", "--agent=demo"}, "your home folder"},
		{plain, []string{"projects", "add", "nowhere", "--agent=demo"}, "does not exist"},
		{l.shop, []string{"projects", "add", "--name", "a: b", "--agent=demo"}, "--name"},
		{l.shop, []string{"projects", "add", "--agent=demo", "--timeout", "400d"}, "timeout"},
		{l.shop, []string{"projects", "remove", "shop"}, `no project is called "shop"`},
		{l.shop, []string{"projects", "remove", "bank"}, `no project is called "bank"`},
		{l.shop, []string{"sessions", "log", "../.."}, "has no session"},
		{l.shop, []string{"sessions", "take", "nobody"}, "has no session"},
		{l.shop, []string{"runner", "install"}, "--key-file"},
	} {
		cmd := l.command(c.args...)
		cmd.Dir = c.dir
		if result := rig.Run(t, cmd, ""); result.Code == 0 || result.Stdout != "" || !strings.Contains(result.Stderr, c.want) {
			t.Errorf("%q: %+v", c.args, result)
		}
	}
	if said := l.must("runner", "stop"); !strings.Contains(said, "not running") {
		t.Errorf("a runner was started: %s", said)
	}
}

func TestStartBringsUpARunnerThatCanBeStoppedAndReplaced(t *testing.T) {
	l := newLaptop(t)
	id := l.must("start", "--agent=demo", "Stock the shelves")
	l.reply("git push", "yes")
	report := l.await("is pushed")
	if second := l.mayi("runner"); !strings.Contains(second.Stderr, "already running") {
		t.Errorf("a second runner: %+v", second)
	}
	other := l.command("start", "--agent=demo", "x")
	other.Env = append(other.Env, "MAYI_KEY="+rig.OtherKey)
	if result := rig.Run(t, other, ""); !strings.Contains(result.Stderr, "another address or key") {
		t.Errorf("with another key: %+v", result)
	}
	if said := l.mayi("doctor").Stdout; !strings.Contains(said, "resting: 1") {
		t.Errorf("doctor says:\n%s", said)
	}

	l.must("runner", "stop")
	if said := l.mayi("doctor").Stdout; !strings.Contains(said, "replies and tasks by mail wait") {
		t.Errorf("doctor says:\n%s", said)
	}
	rig.Send(t, l.Mail, report.Reply("Sweep the floor"))
	l.runner()
	l.await("Done: Sweep the floor")
	if result := l.Admin("sessions", "say", id, "Lock \x1b[2Jup"); result.Code != 0 {
		t.Fatalf("%+v", result)
	}
	l.await("Done: Lock")
	if log := l.must("sessions", "log", id); !strings.Contains(log, "git push origin HEAD") || !strings.Contains(log, "Done: Sweep the floor") || strings.Contains(log, "\x1b") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestAnInterruptedSessionIsReportedAndItsRequestWithdrawn(t *testing.T) {
	for name, end := range map[string]func(*laptop, *rig.Process){
		"stopped": func(l *laptop, _ *rig.Process) { l.must("runner", "stop") },
		"killed":  func(l *laptop, runner *rig.Process) { runner.Kill(); l.runner() },
	} {
		t.Run(name, func(t *testing.T) {
			l := newLaptop(t)
			runner := l.runner()
			l.must("start", "--agent=demo", "Stock the shelves")
			l.await("git push")
			end(l, runner)
			l.await("The runner stopped")
			page, err := l.Client(rig.AgentKey).List(t.Context(), wire.Query{Status: wire.StatusPending})
			if err != nil || len(page.Approvals) != 1 || page.Approvals[0].Kind != wire.KindReport {
				t.Errorf("pending: %+v, %v", page.Approvals, err)
			}
		})
	}
}

func TestATaskByMailStartsOnlyAfterItsYes(t *testing.T) {
	l := newLaptop(t)
	l.runner()
	l.must("projects", "add", "--agent=demo")
	if list := l.must("projects", "list"); !strings.Contains(list, l.shop) {
		t.Errorf("the list is:\n%s", list)
	}
	rig.Send(t, l.Mail, mailer.Message{From: rig.Bob, To: rig.Bridge, Subject: "shop: a stranger's wish"})
	rig.Send(t, l.Mail, mailer.Message{From: rig.Alice, To: rig.Bridge, Subject: "shop: away until Monday", Mark: "vacation"})
	// All that the daemon can know of this one, and of the next, is a From line.
	rig.Send(t, l.Mail, mailer.Message{From: rig.Alice, To: rig.Bridge, Subject: "shop: a forged wish", Text: "yes"})
	rig.Send(t, l.Mail, mailer.Message{From: rig.Alice, To: rig.Bridge, Subject: "Shop: fix the login bug", Text: "It is in auth.go."})
	l.await("fix the login bug")
	if trees, _ := filepath.Glob(l.home + "/.local/share/mayi-work/*"); len(trees) > 0 || len(l.mails("")) != 2 || len(l.Mail.Messages(rig.Bob)) > 0 {
		t.Fatalf("before a yes there are the worktrees %q, and %d mails", trees, len(l.mails("")))
	}
	l.reply("a forged wish", "no")
	l.reply("fix the login bug", "yes")
	l.reply("git push", "no")
	report := l.await("is not pushed")
	branches, err := exec.Command("git", "-C", l.shop, "branch", "--list", "mayi/*").Output()
	if err != nil || strings.Count(string(branches), "\n") != 1 || !strings.Contains(report.Text, "auth.go") {
		t.Errorf("the branches are %q, %v. The report says:\n%s", branches, err, report.Text)
	}

	rig.Must(t, os.Rename(l.shop, l.shop+"-moved"))
	rig.Send(t, l.Mail, mailer.Message{From: rig.Alice, To: rig.Bridge, Subject: "shop: paint the door"})
	l.reply("paint the door", "yes")
	l.await("does not exist")
	l.shop = l.home
	if result := l.mayi("doctor"); result.Code == 0 || !strings.Contains(result.Stdout, "shop cannot take a task") {
		t.Errorf("doctor says:\n%s", result.Stdout)
	}
}

func TestARunnerWithoutAPathFindsGit(t *testing.T) {
	if _, err := os.Stat("/usr/bin/git"); err != nil {
		t.Skip("Git is in no usual place")
	}
	l := newLaptop(t)
	cmd := l.command("runner")
	cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") })
	runner := rig.Launch(t, cmd)
	rig.Eventually(t, "the runner", func() bool { return strings.Contains(runner.Stderr(), "msg=running") })
	id := l.must("start", "--agent=demo", "--worktree", "Stock the shelves")
	if first := l.await(""); !strings.Contains(first.Subject, "git push") {
		t.Errorf("%s brought the mail %q", id, first.Subject)
	}
}

func TestTheDemoTakesATaskByMailAndByStart(t *testing.T) {
	t.Parallel()
	serve := rig.Command(t, "demo", "--serve")
	serve.Env = append(serve.Env, "PATH=") // no agent, and no Git
	keyboard, err := serve.StdinPipe()
	rig.Must(t, err)
	demo := rig.Launch(t, serve)
	say := func(typed, want string) {
		t.Helper()
		_, err := io.WriteString(keyboard, typed)
		rig.Must(t, err)
		rig.Eventually(t, want, func() bool { return strings.Contains(demo.Stdout(), want) })
	}
	say("shop: fix the login bug\nstatus\nyes\ndiff\nyes\nNow tag it\n", "Done: Now tag it")
	start := rig.Command(t, "start", "paint the door")
	start.Dir, start.Env = t.TempDir(), append(start.Env, slices.DeleteFunc(strings.Fields(demo.Stdout()), func(word string) bool { return !strings.HasPrefix(word, "MAYI_") })...)
	if result := rig.Run(t, start, ""); result.Code != 0 {
		t.Fatalf("%+v", result)
	}
	say("stop\nno\n", "The branch is not pushed")
	demo.Signal(os.Interrupt)
	demo.Wait()
}

func TestAVanishedRunnerBringsOneMail(t *testing.T) {
	l := newLaptop(t)
	runner := l.runner()
	l.must("start", "--agent=demo", "Stock the shelves")
	l.await("git push")
	runner.Kill()
	time.Sleep(3 * wire.LongestSync) // the real daemon's clock cannot be moved
	rig.Eventually(t, "a mail", func() bool { return len(l.mails("")) > 1 })
	machine, _ := os.Hostname()
	if mails := l.mails(""); len(mails) != 2 || !slices.ContainsFunc(mails[1:], func(m mua.Mail) bool { return strings.Contains(m.Subject+m.Text, "runner on "+machine) }) {
		t.Errorf("the mails are %+v", mails)
	}
}
