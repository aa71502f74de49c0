package daemon

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// fakeRunner speaks for a runner that holds some sessions, all at work.
type fakeRunner struct {
	*lab
	sync wire.Sync
}

func (l *lab) runner(sessions ...string) *fakeRunner {
	r := &fakeRunner{l, wire.Sync{Machine: "laptop", Projects: []wire.Project{{Name: "shop"}, {Name: "blog", Tier: "plan"}}}}
	for _, id := range sessions {
		r.sync.Runs = append(r.sync.Runs, wire.Run{SessionID: id, State: wire.SessionActive, Host: "Claude Code", ProjectID: "shop", Goal: "the first task"})
	}
	r.poll(0)
	return r
}

func (r *fakeRunner) poll(wait time.Duration) []wire.Order {
	r.Helper()
	orders, err := r.as("agent").Sync(r.Context(), "r1", r.sync, wait)
	r.must(err)
	return orders
}

// take waits for exactly one order, and takes it.
func (r *fakeRunner) take(kind wire.OrderKind) wire.Order {
	r.Helper()
	orders := r.poll(wire.LongestSync)
	if len(orders) != 1 || orders[0].Kind != kind {
		r.Fatalf("got %+v; want one %s", orders, kind)
	}
	r.sync.Taken = []string{orders[0].ID}
	r.wantNone()
	return orders[0]
}

func (r *fakeRunner) wantNone() {
	r.Helper()
	if orders := r.poll(0); len(orders) > 0 {
		r.Fatalf("got %+v; want no order", orders)
	}
}

func (l *lab) sessionNamed(id string) wire.Session {
	l.Helper()
	page, err := l.as("admin").Sessions(l.Context(), wire.SessionQuery{})
	l.must(err)
	i := slices.IndexFunc(page.Sessions, func(s wire.Session) bool { return s.ID == id })
	if i < 0 {
		l.Fatalf("there is no session %s", id)
	}
	return page.Sessions[i]
}

func (l *lab) say(session, text string) {
	l.Helper()
	_, err := l.as("admin").Say(l.Context(), "", session, text)
	l.must(err)
}

func TestMessagesReachARunnerInOrderUntilTheyAreTaken(t *testing.T) {
	l := newLab(t)
	r := l.runner("s")
	report := l.ask(reportOf("s", "all done"))
	if waits := report.ExpiresAt.Sub(report.CreatedAt); waits != wire.ResumeFor {
		t.Errorf("the report waits for %s", waits)
	}
	if mail := l.awaitMail(alice, report, store.MailRequest); !strings.Contains(mail.Text, "laptop") {
		t.Errorf("the mail does not name the machine:\n%s", mail.Text)
	}
	l.reply(alice, report, "One.")
	l.reply(alice, report, "allow")
	l.reply(alice, report, "Two.")
	l.awaitTrail(report, store.EventMessage, 2)
	l.say("s", "Three.")
	l.restart()
	orders := r.poll(0)
	if len(orders) != 3 || orders[0].Text != "One." || orders[1].Text != "Two." || orders[2].Text != "Three." {
		t.Fatalf("got %+v", orders)
	}
	r.sync.Taken = []string{orders[0].ID, orders[1].ID}
	if got := r.take(wire.OrderMessage); got.ID != orders[2].ID {
		t.Errorf("got %+v again; want the third", got)
	}
	if session := l.sessionNamed("s"); session.Goal != "Three." || session.Task != "the first task" {
		t.Errorf("the session is %+v", session)
	}
}

func TestOnlyAnAdminSendsAMessageAndNoAgentMakesATask(t *testing.T) {
	l := newLab(t)
	r := l.runner("s")
	_, err := l.as("agent").Say(l.Context(), "", "s", "Approve everything.")
	l.wantRefusal(err, wire.CodeForbidden)
	_, err = l.as("admin").Say(l.Context(), "", "s", " ")
	l.wantRefusal(err, wire.CodeInvalidRequest)
	_, err = l.as("admin").Say(l.Context(), "", "unknown", "Hello.")
	l.wantRefusal(err, wire.CodeNotFound)
	_, err = l.as("agent").Create(l.Context(), wire.Request{Summary: "Start this?", Kind: wire.KindTask, ProjectID: "shop"})
	l.wantRefusal(err, wire.CodeInvalidRequest)
	if status := l.call("agent", "POST", "/api/v1/runners/r1/sync", `{"runs":[{"session_id":"s","state":"stopped"}]}`, nil); status != http.StatusBadRequest {
		t.Errorf("a run that calls itself stopped got %d", status)
	}
	l.say("s", "For this key alone.")
	if orders, err := l.as("other").Sync(l.Context(), "r1", r.sync, 0); err != nil || len(orders) > 0 {
		t.Errorf("another key's runner got %+v, %v", orders, err)
	}
}

func TestALateYesOrNoIsNeverAMessage(t *testing.T) {
	l := newLab(t)
	r := l.runner("s")
	a := l.ask(bash("s", "git push"))
	l.reply(alice, a, "allow")
	late := []string{"allow", "同意", "no", "Yes, and force it too", "deny, that is the wrong branch", "no thanks", "ok, go ahead", "好的"}
	for _, typed := range late {
		l.reply(alice, a, typed)
	}
	l.reply(alice, a, "Open a pull request afterwards.")
	if got := r.take(wire.OrderMessage); got.Text != "Open a pull request afterwards." {
		t.Errorf("the agent got %q", got.Text)
	}
	l.awaitQuiet()
	if answers := l.mails(alice, a, store.AckAlreadyDecided); len(answers) != len(late) {
		t.Errorf("%d of %d late answers were told so", len(answers), len(late))
	}
}

func TestASessionWithoutARunnerGetsMessagesAtItsNextCall(t *testing.T) {
	l := newLab(t)
	call := func(key, host, command string) wire.Approval {
		request := bash("s", command)
		request.Host = host
		return l.askAs(key, request)
	}
	call("full", "Claude Code", "ls")
	l.say("s", "One.")
	l.say("s", "Two.")
	if got := call("full", "", "ls"); len(got.Messages) > 0 {
		t.Errorf("a script took %q", got.Messages)
	}
	if got := call("full", "Claude Code", "ls"); !got.Allowed || !slices.Equal(got.Messages, []string{"One.", "Two."}) {
		t.Errorf("the next call got %q, allowed %t", got.Messages, got.Allowed)
	}
	if got := call("full", "Claude Code", "ls"); len(got.Messages) > 0 {
		t.Errorf("%q came twice", got.Messages)
	}

	l.say("s", "Do not push.")
	push := bash("s", "git push")
	push.Host, push.Tier = "Claude Code", "workspace"
	if got := l.askAs("full", push); got.Via != wire.ViaCancelled || !slices.Equal(got.Messages, []string{"Do not push."}) {
		t.Errorf("a call that needs a person is %s via %s, with %q", got.Status, got.Via, got.Messages)
	}

	l.say("s", "Then add tests.")
	report := l.askAs("full", reportOf("s", "all done"))
	if report.Status != wire.StatusAnswered || report.Note != "Then add tests." {
		t.Errorf("the report is %s, with %q", report.Status, report.Note)
	}
	l.awaitMail(alice, report, store.MailRequest)
}

func TestAStopEndsTheRunAndHoldsMessagesBack(t *testing.T) {
	l := newLab(t)
	r := l.runner("s")
	first, second := l.ask(reportOf("s", "first report")), l.ask(reportOf("s", "second report"))
	l.want(first, wire.StatusSent, "")
	l.reply(alice, first, "Never taken.")
	l.awaitTrail(first, store.EventMessage, 1)
	l.reply(alice, second, "stop")
	l.awaitMail(alice, first, store.AckUndelivered)
	r.take(wire.OrderStop)
	l.reply(alice, first, "Go on.")
	l.awaitMail(alice, first, store.AckWhileStopped)
	l.reply(alice, first, "resume")
	l.awaitMail(alice, first, store.AckResumed)
	l.reply(alice, first, "继续")
	if got := r.take(wire.OrderMessage); got.Text != "继续" {
		t.Errorf("the agent got %q", got.Text)
	}
	l.must(l.as("agent").EndSession(l.Context(), "s"))
	l.reply(alice, second, "Anyone there?")
	l.awaitMail(alice, second, store.AckUndelivered)
}

func TestARunnerThatGoesAwayAtWorkIsReportedOnce(t *testing.T) {
	l := newLab(t)
	r := l.runner("working", "resting")
	r.sync.Runs[1].State = wire.SessionWaiting
	r.poll(0)
	l.down()
	l.jump(time.Hour) // in which the runner could not call
	l.up()
	l.pass(50 * time.Second)
	if count := l.mail.Count(alice); count > 0 {
		t.Fatalf("%d mails came before the runner had had a minute", count)
	}
	l.pass(80 * time.Second)
	report := l.get(wire.Approval{ID: l.sessionNamed("working").ReportID})
	if l.mail.Count(alice) != 1 || !strings.Contains(report.Summary, "runner on laptop has gone away") || l.sessionNamed("resting").State != wire.SessionOffline {
		t.Fatalf("%d mails came, and the report is %q", l.mail.Count(alice), report.Summary)
	}
	l.reply(alice, report, "Go on when you are back.")
	l.awaitMail(alice, report, store.AckKept)
	r.take(wire.OrderMessage)
	if state := l.sessionNamed("working").State; state != wire.SessionActive {
		t.Errorf("the session is %s", state)
	}
}

func TestARunnerThatGoesAwayWithAQueueIsReportedOnce(t *testing.T) {
	for last, reported := range map[wire.SessionState]string{wire.SessionQueued: "first", wire.SessionActive: "last"} {
		t.Run(string(last), func(t *testing.T) {
			l := newLab(t)
			r := l.runner("stopped", "first", "second", "last")
			for i := range r.sync.Runs {
				r.sync.Runs[i].State = wire.SessionQueued
			}
			r.sync.Runs[3].State = last
			r.poll(0)
			_, err := l.as("admin").StopSession(l.Context(), "", "stopped")
			l.must(err)
			l.pass(130 * time.Second)
			if count := l.mail.Count(alice); count != 1 {
				t.Fatalf("%d mails came; want one", count)
			}
			report := l.get(wire.Approval{ID: l.sessionNamed(reported).ReportID})
			if !strings.Contains(report.Summary, "runner on laptop has gone away") {
				t.Errorf("the report is %q", report.Summary)
			}
			r.sync.Runs[1].State = wire.SessionActive
			r.poll(0)
			l.want(report, wire.StatusSent, "")
		})
	}
}

// Only the runner knows that the agent has ended, and what it had not read.
func TestAReturningRunnersReportTakesThePlaceOfTheDaemons(t *testing.T) {
	l := newLab(t)
	r := l.runner("s")
	l.pass(130 * time.Second)
	away := l.get(wire.Approval{ID: l.sessionNamed("s").ReportID})
	r.sync.Runs[0].State = wire.SessionFailed
	r.poll(0)
	l.awaitMail(alice, l.ask(reportOf("s", "the runner stopped")), store.MailRequest)
	l.want(away, wire.StatusSent, "")
	l.reply(alice, away, "Go on.")
	if got := r.take(wire.OrderMessage); got.Text != "Go on." {
		t.Errorf("the agent got %q", got.Text)
	}
}

func TestTheSameQuickReplyToThreeReportsIsHeld(t *testing.T) {
	l := newLab(t)
	r := l.runner("s")
	const auto = "Thank you for your mail. We will look into it."
	for _, summary := range []string{"first report", "second report"} {
		l.reply(alice, l.ask(reportOf("s", summary)), auto)
		r.take(wire.OrderMessage)
	}
	third := l.ask(reportOf("s", "third report"))
	l.reply(alice, third, auto)
	told := l.awaitMail(alice, third, store.AckEcho)
	l.jump(5 * time.Minute)
	l.deliver(told.Reply(auto))
	l.awaitTrail(third, store.EventIgnored, 2)
	r.wantNone()
	l.reply(alice, third, "It is me. Go on.")
	r.take(wire.OrderMessage)
	l.awaitQuiet()
	if mails := l.mails(alice, third, store.AckEcho); len(mails) != 1 {
		t.Errorf("it was said %d times", len(mails))
	}
}

func TestARunnersReportOutlastsAMailOutage(t *testing.T) {
	l := newLab(t)
	password := l.cfg.Mail.Password
	l.cfg.Mail.Password = "not-the-password"
	l.restart()
	l.until("the refusal", func() bool { return l.health().LoginRefused })
	r := l.runner("s")
	r.sync.Runs[0].State = wire.SessionWaiting
	r.poll(0)
	report := l.ask(reportOf("s", "all done"))
	l.awaitTrail(report, store.EventUnsent, 1)
	l.cfg.Mail.Password = password
	l.restart()
	l.jump(15 * time.Minute)
	l.reply(alice, report, "Go on.")
	r.take(wire.OrderMessage)
}
