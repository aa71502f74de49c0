package daemon

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

func reportOf(session, summary string) wire.Request {
	return wire.Request{Summary: summary, Kind: wire.KindReport, SessionID: session, Content: summary, Goal: "the first task"}
}

// pass lets so much waking time go by, and the mail that it brings go out.
func (l *lab) pass(span time.Duration) {
	l.Helper()
	end := l.now().Add(span)
	l.runClock("the time to pass", func() bool { return l.now().After(end) })
	l.awaitQuiet()
}

func TestAPersonIsToldWithinAMinuteThatNobodyWasWaiting(t *testing.T) {
	l := newLab(t)
	killed, report, reconnects := l.ask(bash("s", "git push")), l.ask(reportOf("s", "all done")), l.ask(bash("s", "npm publish"))
	l.reply(alice, killed, "allow")
	l.reply(alice, report, "Now write the changelog.")
	l.reply(alice, reconnects, "allow")
	l.want(reconnects, wire.StatusApproved, wire.ViaHuman) // an admin who looks is not the agent
	l.pass(10 * time.Second)
	if got, err := l.as("agent").Get(l.Context(), reconnects.ID, 0); err != nil || !got.Allowed {
		t.Fatalf("the caller that came back got %+v, %v", got, err)
	}
	l.pass(45 * time.Second)
	for approval, want := range map[*wire.Approval]int{&killed: 1, &report: 1, &reconnects: 0} {
		if got := len(l.mails(alice, *approval, store.AckUnheard)); got != want {
			t.Errorf("%q brought %d mails that nobody was waiting; want %d", approval.Summary, got, want)
		}
	}
}

func TestACallerHasTimeToReconnectAfterTheDaemonWasDown(t *testing.T) {
	l := newLab(t)
	a := l.ask(bash("s", "git push"))
	l.reply(alice, a, "allow")
	l.want(a, wire.StatusApproved, wire.ViaHuman)
	l.down()
	l.jump(time.Hour)
	l.up()
	l.pass(5 * time.Second)
	_, err := l.as("agent").Get(l.Context(), a.ID, 0)
	l.must(err)
	l.pass(40 * time.Second)
	if mails := l.mails(alice, a, store.AckUnheard); len(mails) > 0 {
		t.Errorf("alice was told %q", mails[0].Text)
	}
}

func TestEveryLateReplyIsAnsweredUpToALimit(t *testing.T) {
	l := newLab(t)
	a := l.ask(bash("s", "git push"))
	l.reply(alice, a, "deny")
	l.want(a, wire.StatusDenied, wire.ViaHuman)
	for range 12 {
		l.reply(alice, a, "allow")
	}
	l.awaitTrail(a, store.EventIgnored, 12)
	l.awaitQuiet()
	answers := l.mails(alice, a, store.AckAlreadyDecided)
	if len(answers) != 10 || strings.Contains(answers[8].Text, "last answer") || !strings.Contains(answers[9].Text, "last answer") {
		t.Fatalf("12 late replies brought %d answers; want 10, of which the last says so", len(answers))
	}
	l.jump(time.Hour)
	l.reply(alice, a, "allow")
	l.until("an answer after an hour", func() bool { return len(l.mails(alice, a, store.AckAlreadyDecided)) == 11 })
}

func TestAReplyToAnOlderReportAnswersTheOneThatWaits(t *testing.T) {
	l := newLab(t)
	older := l.ask(reportOf("s", "first report"))
	l.reply(alice, older, "Add tests.")
	l.want(older, wire.StatusAnswered, wire.ViaHuman)
	newer := l.ask(reportOf("s", "second report"))
	if mail := l.awaitMail(alice, newer, store.MailRequest); !strings.Contains(mail.Text, "Add tests.") || strings.Contains(mail.Text, "the first task") {
		t.Errorf("the report does not show the latest instruction:\n%s", mail.Text)
	}
	l.reply(alice, older, "yes")
	l.awaitMail(alice, older, store.AckAlreadyDecided)
	l.wantPending(newer)
	l.reply(alice, older, "No, use the other branch.")
	if got := l.want(newer, wire.StatusAnswered, wire.ViaHuman); got.Note != "No, use the other branch." {
		t.Errorf("the agent got %q", got.Note)
	}
	l.awaitMail(alice, older, store.AckMessage)
}

func TestReportsAndRequestsDoNotUseUpEachOthersLimit(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Limits.PendingPerKey = 2 })
	for i := range 3 {
		l.wantPending(l.ask(reportOf(fmt.Sprint("early", i), fmt.Sprint("report ", i))))
	}
	l.wantPending(l.ask(bash("s", "git push a")))
	l.wantPending(l.ask(bash("s", "git push b")))
	_, err := l.as("agent").Create(l.Context(), bash("s", "git push c"))
	l.wantRefusal(err, wire.CodeTooManyPending)
	l.awaitMail(alice, l.ask(reportOf("s", "the last report")), store.MailRequest)
}
