package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/wire"
)

func TestThreeWorkAndTheRestQueueInOrder(t *testing.T) {
	b := newStage(t)
	var first *playedTurn
	for i, text := range []string{"one", "two", "three", "four", "five"} {
		id, behind := b.start(text, Setup{})
		if behind != (i >= 3) {
			t.Errorf("%s is behind: %t", text, behind)
		}
		if behind {
			b.awaitState(id, wire.SessionQueued)
		} else if turn := b.turn(); i == 0 {
			first = turn
		}
	}
	if len(b.turns) > 0 {
		t.Fatal("a fourth agent works")
	}
	first.finish("done")
	if next := b.turn(); next.text != "four" {
		t.Errorf("next came %q", next.text)
	}
}

func TestARestartLeavesAReportWaitingAndAReplyResumes(t *testing.T) {
	b := newStage(t)
	id, _ := b.start("fix it", Setup{})
	b.turn().finish("fixed")
	b.report(1)
	b.stop()
	b.up()
	b.tell(id, "now test it")
	turn := b.turn()
	turn.finish("tested")
	if report := b.report(2); turn.Resume != "conversation" || turn.text != "now test it" || report.Goal != "now test it" || report.Host != "Played" {
		t.Errorf("it resumed %q with %q, and reported %+v", turn.Resume, turn.text, report)
	}
	must(t, filepath.WalkDir(b.options.Home.State, func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "hunter2") {
			t.Errorf("%s holds the environment", path)
		}
		return err
	}))
}

func TestACrashRepeatsNoMessageAndReportsTheOneInDoubt(t *testing.T) {
	b := newStage(t)
	id, _ := b.start("fix it", Setup{})
	turn := b.turn()
	turn.say("looking")
	b.mu.Lock()
	b.deaf = true
	b.mu.Unlock()
	b.order(wire.Order{Kind: wire.OrderMessage, SessionID: id, Text: "do not push"})
	<-turn.steered
	b.crash()
	report := b.report(1)
	if doubted := b.fact(report, "fact.maybe_unread"); doubted != "do not push" || report.Phrase.Code != "summary.interrupted" || report.Content != "looking" {
		t.Errorf("the report is %+v", report)
	}
	b.tell(id, "go on")
	if next := b.turn(); next.text != "go on" {
		t.Errorf("the agent got %q", next.text)
	}
}

func TestACrashBeforeTheProgramIsUpLeavesNothingInDoubt(t *testing.T) {
	b := newStage(t)
	b.slow.Store(true)
	b.start("fix it", Setup{})
	b.await("the program to start", func() bool { return !b.slow.Load() })
	b.crash()
	turn := b.turn()
	turn.finish("fixed")
	if report := b.report(1); turn.text != "fix it" || report.Content != "fixed" {
		t.Errorf("it got %q, and reported %+v", turn.text, report)
	}
}

func TestOnlyAMessageThatTheModelHasNotAnsweredIsInDoubt(t *testing.T) {
	b := newStage(t)
	id, _ := b.start("fix it", Setup{})
	turn := b.turn()
	b.tell(id, "and the docs")
	turn.Tell(driver.Event{Kind: driver.Taken, Text: <-turn.steered})
	b.tell(id, "do not push")
	<-turn.steered
	turn.say("looking")
	turn.end <- errors.New("overloaded")
	if doubted := b.fact(b.report(1), "fact.maybe_unread"); doubted != "do not push" {
		t.Errorf("the person is told of %q", doubted)
	}
}

func TestANoteThatWaitsForTheNextTurnSurvivesACrash(t *testing.T) {
	b := newStage(t)
	b.forgetful.Store(true)
	b.start("fix it", Setup{})
	b.turn().Tell(driver.Event{Kind: driver.Untold, Text: "leave the lock file alone"})
	if b.crash(); !strings.Contains(b.turn().text, "leave the lock file alone") {
		t.Error("the note was lost")
	}
}

func TestASessionGoesOnAfterALimitButNotForEver(t *testing.T) {
	b := newStage(t)
	id, _ := b.start("fix it", Setup{})
	for range maxLimits {
		b.turn().end <- &driver.LimitError{Message: "out of credit", Until: b.options.Now().Add(time.Hour)}
		b.awaitState(id, wire.SessionPaused)
		b.fact(b.report(1), "fact.goes_on_at")
		if b.pass(59 * time.Minute); len(b.turns) > 0 {
			t.Fatal("it went on early")
		}
		b.pass(2 * time.Minute)
	}
	last := b.turn()
	last.end <- &driver.LimitError{Message: "out of credit", Until: b.options.Now().Add(time.Hour)}
	b.awaitState(id, wire.SessionFailed)
	if report := b.report(2); report.Phrase.Text != "out of credit" || report.Goal != "fix it" || !strings.HasSuffix(last.text, "fix it") {
		t.Errorf("after %q it reported %+v", last.text, report)
	}
}

func TestSilenceIsReportedOnceAndAReplyInterrupts(t *testing.T) {
	b := newStage(t)
	id, _ := b.start("fix it", Setup{})
	turn := b.turn()
	b.ahead.Add(int64(8 * time.Hour)) // the machine sleeps
	b.pass(silentAfter - time.Minute)
	turn.say("building")
	b.pass(silentAfter - time.Minute)
	b.await("no report", func() bool { return len(b.reports) == 0 })
	turn.Tell(driver.Event{Kind: driver.Trouble, Text: "reconnecting"})
	b.pass(2 * time.Minute)
	b.pass(time.Hour)
	if step := b.fact(b.report(1), "fact.still_running"); step != "reconnecting" {
		t.Errorf("its last step was %q", step)
	}
	b.order(wire.Order{Kind: wire.OrderMessage, SessionID: id, Text: "a parked call has expired", Outcome: true})
	b.await("the outcome to reach the same turn", func() bool { return len(turn.steered) > 0 })
	b.tell(id, "try again")
	if next := b.turn(); next.text != "try again" || b.opened.Load() != 2 {
		t.Errorf("program %d got %q", b.opened.Load(), next.text)
	}
}

func TestAStopEndsTheTurnAndStartsNoOther(t *testing.T) {
	b := newStage(t)
	b.forgetful.Store(true)
	id, _ := b.start("fix it", Setup{})
	b.turn().say("looking")
	b.tell(id, "and the docs")
	b.order(wire.Order{Kind: wire.OrderStop, SessionID: id})
	b.awaitState(id, wire.SessionWaiting)
	if b.pass(time.Hour); len(b.turns) > 0 {
		t.Fatal("it went on")
	}
	if unread := b.fact(b.report(1), "fact.maybe_unread"); unread != "and the docs" {
		t.Errorf("the person is told of %q", unread)
	}
	b.tell(id, "go on")
	next := b.turn()
	next.finish("done")
	if report := b.report(2); strings.Contains(next.text, "and the docs") || report.Content != "done" {
		t.Errorf("the agent got %q, and reported %q", next.text, report.Content)
	}
}

func TestAnOrderThatFailsHoldsUpNoStop(t *testing.T) {
	b := newStage(t)
	id, _ := b.start("fix it", Setup{})
	turn := b.turn()
	b.order(wire.Order{Kind: wire.OrderPatch, SessionID: id}) // for which this daemon has no route
	b.order(wire.Order{Kind: wire.OrderStop, SessionID: id})
	b.await("the agent to end", func() bool { return turn.Life.Err() != nil })
}

func TestADaemonThatTakesNoRunnerStartsNothing(t *testing.T) {
	b := newStage(t)
	b.old.Store(true)
	if _, _, err := b.r.start(task{Text: "fix it", Account: account(b.options.Daemon)}); err == nil || len(b.r.snapshot()) > 0 {
		t.Errorf("there are %d sessions, and the error is %v", len(b.r.snapshot()), err)
	}
}

func TestMessagesWaitOutALimit(t *testing.T) {
	b := newStage(t)
	b.forgetful.Store(true)
	id, _ := b.start("fix it", Setup{})
	turn := b.turn()
	b.tell(id, "and the docs")
	turn.end <- &driver.LimitError{Message: "out of credit", Until: b.options.Now().Add(time.Hour)}
	b.awaitState(id, wire.SessionPaused)
	if b.pass(61 * time.Minute); !strings.Contains(b.turn().text, "and the docs") {
		t.Error("the message was not passed on")
	}
}

func TestAnAgentThatCannotResumeIsKeptAliveAndElseBeginsAnew(t *testing.T) {
	b := newStage(t)
	b.forgetful.Store(true)
	id, _ := b.start("fix it", Setup{})
	turn := b.turn()
	b.tell(id, "and the docs")
	turn.finish("fixed")
	b.turn().finish("documented")
	report := b.report(1)
	if b.fact(report, "fact.kept_alive"); report.Content != "fixed\n\n---\n\ndocumented" || b.opened.Load() != 1 {
		t.Errorf("%d programs reported %q", b.opened.Load(), report.Content)
	}
	b.stop()
	b.up()
	b.wantRecap(id, "documented", 2)
}

func TestALostConversationBeginsAnew(t *testing.T) {
	b := newStage(t)
	id, _ := b.start("fix it", Setup{})
	b.turn().finish("fixed")
	b.report(1)
	b.forgotten.Store(true)
	b.wantRecap(id, "fixed", 2)
}

func (b *stage) wantRecap(id, lastReport string, report int) {
	b.t.Helper()
	b.tell(id, "now test it")
	turn := b.turn()
	for _, want := range []string{"fix it", lastReport, "now test it"} {
		if !strings.Contains(turn.text, want) {
			b.t.Errorf("the agent got %q, without %q", turn.text, want)
		}
	}
	turn.finish("tested")
	b.fact(b.report(report), "fact.began_anew")
}

func TestAFailureNamesItsCauseAndTheUnreadTask(t *testing.T) {
	b := newStage(t)
	b.start("fix it", Setup{})
	b.turn().end <- errors.New("not signed in")
	if report := b.report(1); b.fact(report, "fact.maybe_unread") != "fix it" || report.Phrase.Text != "not signed in" || report.NoReply {
		t.Errorf("the report is %+v", report)
	}
}

func TestAttachmentsGetSafeNamesOutsideTheProject(t *testing.T) {
	b := newStage(t)
	id, _ := b.start("fix it", Setup{})
	b.turn().finish("fixed")
	b.report(1)
	names := []string{"../../.bashrc", `..\\..\\CON`, "a\nb $(id).png", "", "截图.png", "截图.png", strings.Repeat("𠮷", 300) + ".txt"}
	order := wire.Order{Kind: wire.OrderMessage, SessionID: id, Text: "see these"}
	for _, name := range names {
		order.Attachments = append(order.Attachments, wire.Attachment{Name: name, Data: []byte(name)})
	}
	b.order(order)
	paths := strings.Split(b.turn().text, "\n")[3:]
	if len(paths) != len(names) {
		t.Fatalf("the agent was told of %q", paths)
	}
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil || string(data) != names[i] || filepath.Dir(path) != b.options.Home.workFile(id, "attachments/order-1") || strings.ContainsAny(filepath.Base(path), ` $()\\`) {
			t.Errorf("%q is at %s: %v", names[i], path, err)
		}
	}
}

func TestAWorktreeGoesWithItsSessionUnlessItHoldsWork(t *testing.T) {
	for name, c := range map[string]struct {
		work             func(t *testing.T, dir string)
		tree, branchKept bool
	}{
		"untouched": {work: func(*testing.T, string) {}},
		"committed": {work: func(t *testing.T, dir string) { inGit(t, dir, "commit", "--allow-empty", "-m", "work") }, branchKept: true},
		"untracked and hidden": {work: func(t *testing.T, dir string) {
			inGit(t, dir, "config", "status.showUntrackedFiles", "no")
			must(t, os.WriteFile(filepath.Join(dir, "new"), nil, 0o600))
		}, tree: true, branchKept: true},
		"on no branch": {work: func(t *testing.T, dir string) {
			inGit(t, dir, "checkout", "--detach")
			inGit(t, dir, "commit", "--allow-empty", "-m", "work")
		}, tree: true, branchKept: true},
	} {
		t.Run(name, func(t *testing.T) {
			b, shop := newStage(t), repository(t)
			id, _ := b.start("fix it", Setup{Dir: shop, Worktree: true})
			turn := b.turn()
			if branch := inGit(t, turn.Dir, "branch", "--show-current"); branch != "mayi/"+id {
				t.Fatalf("it works on %s, in %s", branch, turn.Dir)
			}
			c.work(t, turn.Dir)
			turn.finish("done")
			b.report(1)
			b.pass(wire.ResumeFor)
			b.await("the session to stay", func() bool { return len(b.ended) == 0 })
			b.pass(2 * time.Hour)
			b.await("the session to end", func() bool { return slices.Equal(b.ended, []string{id}) && len(b.sync.Runs) == 0 })
			_, err := os.Stat(turn.Dir)
			_, _, faults := b.options.Home.Check(t.Context())
			if branch := inGit(t, shop, "branch", "--list", "mayi/*"); (err == nil) != c.tree || (branch != "") != c.branchKept || (len(faults) > 0) != c.tree {
				t.Errorf("the worktree: %v; the branch: %q; doctor: %v", err, branch, faults)
			}
		})
	}
}

func TestATaskByMailKeepsToItsProject(t *testing.T) {
	b, shop := newStage(t), repository(t)
	_, err := b.options.Home.AddProject(t.Context(), Project{Setup: Setup{Dir: shop, Agent: "played", Tier: "workspace", Worktree: true}})
	must(t, err)
	must(t, b.r.awaitSync())
	b.order(wire.Order{Kind: wire.OrderTask, SessionID: "../first", Project: "Shop", Tier: "full", Text: "--help"})
	turn := b.turn()
	turn.finish("done")
	if report := b.report(1); turn.text != "--help" || report.Tier != "workspace" || !strings.Contains(turn.Dir, filepath.Join("mayi-work", "_first")) {
		t.Errorf("it got %q in %s, at the tier %s", turn.text, turn.Dir, report.Tier)
	}

	must(t, os.RemoveAll(shop))
	for i, c := range []struct {
		order wire.Order
		want  string
	}{
		{wire.Order{Kind: wire.OrderTask, SessionID: "gone", Project: "shop", Text: "x"}, "does not exist"},
		{wire.Order{Kind: wire.OrderTask, SessionID: "unlisted", Project: "bank", Text: "x"}, "no longer lists the project bank"},
		{wire.Order{Kind: wire.OrderMessage, SessionID: "unknown", Text: "x"}, "no longer has this session"},
	} {
		b.order(c.order)
		if report := b.report(2 + i); !strings.Contains(report.Phrase.Text, c.want) || report.SessionID != c.order.SessionID || len(b.turns) > 0 {
			t.Errorf("the report is %+v", report.Phrase)
		}
	}
}
