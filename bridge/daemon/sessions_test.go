package daemon

import (
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

func report(session, summary string) wire.Request {
	return wire.Request{Kind: wire.KindReport, SessionID: session, Summary: summary, Content: "All **three** tests pass."}
}

func (l *lab) session() wire.Session {
	l.Helper()
	page, err := l.as("admin").Sessions(l.Context(), wire.SessionQuery{})
	l.must(err)
	return page.Sessions[0]
}

func allowingReads(cfg *config.Config) {
	cfg.Rules = []config.Rule{{Action: config.ActionRead, Effects: []config.Effect{config.EffectRead}}}
}

func TestAReportTellsWhatTheSessionDidAndItsReplyIsFreeText(t *testing.T) {
	l := newLab(t, allowingReads)
	first := bash("s", "ls")
	first.Goal = "Fix the checkout"
	l.ask(first)
	refused := l.ask(bash("s", "git push --force"))
	l.reply(alice, refused, "no")
	l.want(refused, wire.StatusDenied, wire.ViaHuman)

	a := l.askAs("agent", report("s", "Done"))
	mail := l.awaitMail(alice, a, store.MailRequest)
	l.wantText(mail.Text, "Fix the checkout", "git push --force", "three")
	if s := l.session(); s.State != wire.SessionWaiting || s.ReportID != a.ID || s.Passed != 1 || s.Refused != 1 {
		t.Errorf("the session is %+v", s)
	}
	l.restart()
	l.deliver(mail.Reply("No, try the other branch"))
	if got := l.want(a, wire.StatusAnswered, wire.ViaHuman); got.Note != "No, try the other branch" {
		t.Errorf("the instruction is %q", got.Note)
	}
}

func TestAStopHoldsUntilAPersonResumes(t *testing.T) {
	l := newLab(t, allowingReads)
	for name, lift := range map[string]func(stopped wire.Approval){
		"command": l.resume,
		"reply":   func(stopped wire.Approval) { l.deliver(l.awaitMail(alice, stopped, store.AckStopped).Reply("继续")) },
	} {
		a := l.ask(bash(name, "make "+name))
		l.reply(alice, a, "stop")
		l.want(a, wire.StatusDenied, wire.ViaHuman)
		l.awaitQuiet()
		_, err := l.as("agent").StopSession(t.Context(), "", name)
		l.must(err)
		l.must(l.as("agent").EndSession(t.Context(), name))
		l.jump(48 * time.Hour)
		l.restart()
		if held := l.ask(bash(name, "ls")); held.Allowed || !held.Stop || held.DecidedBy != alice {
			t.Errorf("%s: a read in a stopped session is %+v", name, held)
		}
		lift(a)
		l.until("the stop to be lifted by "+name, func() bool { return l.ask(bash(name, "ls")).Allowed })
	}
}

func TestASessionKeepsItsFirstRoot(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Rules = []config.Rule{{Action: config.ActionAllow, Effects: []config.Effect{config.EffectEdit}}}
	})
	in := func(folder string) wire.Request {
		request := bash("s", "touch a")
		request.Cwd, request.Root = folder, folder
		return request
	}
	l.want(l.ask(in("/srv/shop")), wire.StatusApproved, wire.ViaRule)
	l.wantPending(l.ask(in("/srv/other")))
}

func TestAChoiceIsGivenByNumberOrLabel(t *testing.T) {
	l := newLab(t)
	for typed, want := range map[string]string{"2": "us-east-1", "EU-WEST-1": "eu-west-1", "neither, use Tokyo": "neither, use Tokyo", "3": "3"} {
		a := l.askAs("plan", wire.Request{Kind: wire.KindUserInput, Summary: "Where? " + typed, Options: []string{"eu-west-1", "us-east-1"}})
		l.reply(alice, a, typed)
		if got := l.want(a, wire.StatusAnswered, wire.ViaHuman); got.Note != want {
			t.Errorf("%q gave %q", typed, got.Note)
		}
	}
}

func TestAQuestionBackDeniesAndIsNotCalledUnclear(t *testing.T) {
	l := newLab(t)
	a := l.ask(bash("s", "make"))
	l.reply(alice, a, "why do you need this?")
	l.want(a, wire.StatusDenied, wire.ViaHuman, "ask again")
	l.awaitQuiet()
	if len(l.mails(alice, a, store.AckUnclear)) > 0 {
		t.Error("the person was told that they were unclear")
	}
}

func TestThePersonHearsOfAQuestionBackOnlyIfItIsLost(t *testing.T) {
	l := newLab(t)
	request := bash("s", "make")
	request.DropsReason = true
	passed, lost := l.ask(bash("t", "ls")), l.ask(request)
	for _, a := range []wire.Approval{passed, lost} {
		l.reply(alice, a, "why do you need this?")
		l.want(a, wire.StatusDenied, wire.ViaHuman)
	}
	l.wantText(l.awaitMail(alice, lost, store.AckQuestion).Text, "could not be passed on")
	l.awaitQuiet()
	if len(l.mails(alice, passed, store.AckQuestion)) > 0 {
		t.Error("a question that reached the agent brought a mail")
	}
}

func TestWordsThatAnAgentCannotBeGivenAreNotTakenForAChoice(t *testing.T) {
	l := newLab(t)
	ask := func(summary string) wire.Approval {
		return l.ask(wire.Request{Kind: wire.KindUserInput, Summary: summary, Options: []string{"Edit", "Replace"}, DropsReason: true})
	}
	for summary, typed := range map[string]string{"Which way?": "the first, but keep the logs", "And now?": "1\n\nKeep the logs"} {
		a := ask(summary)
		l.wantText(l.awaitMail(alice, a, store.MailRequest).Text, "Reply with just the number")
		l.reply(alice, a, typed)
		l.want(a, wire.StatusDenied, wire.ViaHuman)
		l.wantText(l.awaitMail(alice, a, store.AckUnclear).Text, "not one of the choices alone")
	}
	a := ask("One more?")
	if _, err := l.as("admin").Decide(t.Context(), a.ID, wire.Ruling{Decision: wire.Approved, Note: "Edit, and keep the logs"}); err == nil || !strings.Contains(err.Error(), "no other words") {
		t.Errorf("an admin's own words: %v", err)
	}
	l.reply(alice, a, "2")
	if got := l.want(a, wire.StatusAnswered, wire.ViaHuman); got.Note != "Replace" {
		t.Errorf("the agent got %q", got.Note)
	}
}

func TestAReportWithoutAReplyEndsWhenItIsMailed(t *testing.T) {
	l := newLab(t)
	request := report("", "The import is done")
	request.NoReply = true
	got, err := l.as("plan").Ask(t.Context(), request)
	if err != nil || got.Status != wire.StatusSent || got.Allowed {
		t.Fatalf("%+v, %v", got, err)
	}
	if text := l.awaitMail(alice, got, store.MailRequest).Text; strings.Contains(text, "next instruction") {
		t.Errorf("the mail asks for a reply:\n%s", text)
	}
}

func TestASessionsTallyHasEveryRequestOnce(t *testing.T) {
	l := newLab(t, allowingReads)
	l.ask(bash("s", "ls"))
	l.askAs("other", bash("s", "ls"))
	for command, answer := range map[string]string{"make": "yes", "make clean": "no"} {
		a := l.ask(bash("s", command))
		l.reply(alice, a, answer)
		l.until("the outcome", func() bool { return l.health().Pending == 0 })
	}
	_, err := l.as("agent").Cancel(t.Context(), l.ask(bash("s", "make docs")).ID)
	l.must(err)
	l.ask(bash("s", "make test"))

	page, err := l.as("agent").Sessions(t.Context(), wire.SessionQuery{})
	l.must(err)
	if got, want := page.Sessions[0].Tally, (wire.Tally{Total: 5, Passed: 1, Approved: 1, Refused: 1, Withdrawn: 1, Pending: 1}); got != want {
		t.Errorf("the tally is %+v, want %+v", got, want)
	}
}

func TestAStopCountsBesideAQuoteThatAGatewayChanged(t *testing.T) {
	l := newLab(t)
	request := report("s", "The build is green")
	request.Content = "See https://ci.example.com/runs/7 for the log."
	a := l.ask(request)
	reply := l.replyOf(alice, a, "stop")
	changed := strings.ReplaceAll(reply.Text, "https://ci.example.com/runs/7", "https://links.gateway.test/s/Ab3")
	if changed == reply.Text {
		t.Fatalf("the quote has no link:\n%s", reply.Text)
	}
	reply.Text = changed
	l.deliver(reply)
	if got := l.want(a, wire.StatusDenied, wire.ViaHuman); !got.Stop {
		t.Errorf("it was no stop: %+v", got)
	}
}
