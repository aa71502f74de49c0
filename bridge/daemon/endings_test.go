package daemon

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// faultyServer accepts connections, and hangs up at once or says nothing at all.
func faultyServer(t *testing.T, silent bool) config.Endpoint {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				if silent {
					_, _ = io.Copy(io.Discard, conn)
				}
			}()
		}
	}()
	return config.Endpoint{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Security: config.Plaintext}
}

func TestWhenNobodyCanEverBeAskedItDeniesAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		adjust func(*config.Config)
		reason string
	}{
		"no approver":    {func(cfg *config.Config) { cfg.Approvers = nil }, "no approver"},
		"550":            {func(cfg *config.Config) { cfg.Approvers = []string{"nobody@lab.test"} }, "550"},
		"wrong password": {func(cfg *config.Config) { cfg.Mail.Password = "not-the-password" }, "will not help"},
	} {
		t.Run(name, func(t *testing.T) {
			l := prepareLab(t, c.adjust)
			l.up()
			if got := l.want(l.ask(wire.Request{Summary: name}), wire.StatusDenied, wire.ViaPermanentFailure, c.reason); got.DecidedBy != "system" {
				t.Errorf("decided by %q", got.DecidedBy)
			}
		})
	}
}

func TestARefusedLoginSparesOldRequestsAndEndsWithItsRepair(t *testing.T) {
	l := newLab(t)
	old := l.ask(wire.Request{Summary: "old"})
	l.awaitQuiet()
	password := l.cfg.Mail.Password
	l.cfg.Mail.Password = "not-the-password"
	l.jump(time.Second)
	l.restart()
	l.until("the refusal", func() bool { return l.health().LoginRefused })
	l.want(l.ask(wire.Request{Summary: "new"}), wire.StatusDenied, wire.ViaPermanentFailure, "inbox login")
	if status := l.call("", "GET", "/readyz", "", nil); status != http.StatusServiceUnavailable {
		t.Errorf("readyz is %d", status)
	}
	if log := l.log.String(); !strings.Contains(log, "inbox cannot be read") || strings.Contains(log, "not-the-password") {
		t.Error("the log should have the refusal, and not the password")
	}
	l.wantPending(old)
	l.cfg.Mail.Password = password
	l.restart()
	l.wantPending(l.ask(wire.Request{Summary: "after the repair"}))
	l.reply(alice, old, "allow")
	l.want(old, wire.StatusApproved, wire.ViaHuman)
}

func TestSMTPThatKeepsFailingDeniesAllThatWaits(t *testing.T) {
	for name, silent := range map[string]bool{"down": false, "silent": true} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, func(cfg *config.Config) { cfg.Mail.SMTP = faultyServer(t, silent) })
			started := l.now()
			first, second := l.ask(wire.Request{Summary: "first"}), l.askAs("other", wire.Request{Summary: "second"})
			l.runClock("both denials", func() bool { return l.isSettled(first)() && l.isSettled(second)() })
			for _, a := range []wire.Approval{first, second} {
				if got := l.want(a, wire.StatusDenied, wire.ViaTransport, "could not be sent"); got.DecidedAt.Sub(started) < l.cfg.Mail.RetryFor {
					t.Errorf("given up after %s", got.DecidedAt.Sub(started))
				}
			}
			if unsent := l.health().Unsent; unsent != 0 {
				t.Errorf("%d mails are still queued", unsent)
			}
		})
	}
}

func TestSleepAndDowntimeDoNotUseUpTheRetries(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Mail.SMTP = faultyServer(t, false) })
	a := l.ask(wire.Request{Summary: "patient"})
	l.until("a failed try", func() bool { return l.health().SendCause != nil })
	l.jump(10 * time.Minute)
	woke := l.now()
	l.runClock("a few waking seconds", func() bool { return l.now().Sub(woke) > 5*time.Second })
	l.down()
	l.jump(10 * time.Minute)
	l.cfg.Mail.SMTP = l.mail.Account(mailbox).SMTP
	l.up()
	l.reply(alice, a, "allow")
	l.want(a, wire.StatusApproved, wire.ViaHuman)
}

func TestAnUnreadableInbox(t *testing.T) {
	for name, silent := range map[string]bool{"down": false, "silent": true} {
		t.Run(name, func(t *testing.T) {
			l := prepareLab(t, func(cfg *config.Config) { cfg.Mail.IMAP = faultyServer(t, silent) })
			l.up()
			early := l.ask(wire.Request{Summary: "early"})
			l.awaitTrail(early, store.EventMailed, 1)
			l.runClock("the inbox to count as down", func() bool { return l.health().InboxDown })
			l.want(l.ask(wire.Request{Summary: "late"}), wire.StatusDenied, wire.ViaTransport, "inbox cannot be read")
			l.wantPending(early)
			l.jump(early.ExpiresAt.Sub(l.now()))
			l.want(early, wire.StatusExpired, wire.ViaTransport, "inbox could not be read")
			if live, ready := l.call("", "GET", "/healthz", "", nil), l.call("", "GET", "/readyz", "", nil); live != 200 || ready != 503 {
				t.Errorf("healthz %d, readyz %d", live, ready)
			}
		})
	}
}

func TestSilenceIsATimeoutAndALateYesChangesNothing(t *testing.T) {
	l := newLab(t)
	a := l.ask(bash("s", "make"))
	forged := l.replyOf(alice, a, "allow")
	forged.From = "mallory@lab.test"
	l.deliver(forged)
	l.awaitTrail(a, store.EventIgnored, 1)
	l.awaitTrail(a, store.EventMailed, 1)
	l.jump(time.Hour)
	if got := l.want(a, wire.StatusExpired, wire.ViaTimeout, "Nobody answered", "did not count"); got.DecidedBy != "system-timeout" || *got.Decision != wire.Denied {
		t.Errorf("got %+v", got)
	}
	l.reply(alice, a, "always")
	l.awaitMail(alice, a, store.AckTooLate)
	_, err := l.as("admin").Decide(t.Context(), a.ID, wire.Ruling{Decision: wire.Approved})
	l.wantRefusal(err, wire.CodeAlreadyDecided)
	if l.want(a, wire.StatusExpired, wire.ViaTimeout); len(l.grants()) > 0 {
		t.Error("the late always made a grant")
	}
}

func TestADeadlineThatPassesUnwatchedIsNotBlamedOnThePerson(t *testing.T) {
	for name, away := range map[string]func(*lab, wire.Approval){
		"asleep": func(l *lab, _ wire.Approval) { l.jump(2 * time.Hour) },
		"down, with a yes waiting": func(l *lab, a wire.Approval) {
			l.down()
			l.reply(alice, a, "allow")
			l.jump(time.Hour + time.Second)
			l.up()
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			a := l.ask(wire.Request{Summary: "unwatched"})
			l.awaitTrail(a, store.EventMailed, 1)
			away(l, a)
			l.want(a, wire.StatusExpired, wire.ViaTransport)
			if name != "asleep" {
				l.awaitMail(alice, a, store.AckReadLate)
			}
		})
	}
}

func TestAClockSetBackDoesNotLengthenADeadline(t *testing.T) {
	for name, step := range map[string]func(*lab){
		"while up":   func(l *lab) { l.jump(-24 * time.Hour) },
		"while down": func(l *lab) { l.down(); l.jump(-24 * time.Hour); l.up() },
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			a := l.ask(wire.Request{Summary: "stepped"})
			l.awaitTrail(a, store.EventMailed, 1)
			step(l)
			l.until("the deadline to move", func() bool { return l.get(a).ExpiresAt.Equal(l.now().Add(time.Hour)) })
			l.awaitReady()
			l.jump(time.Hour)
			_, err := l.as("admin").Decide(t.Context(), a.ID, wire.Ruling{Decision: wire.Approved})
			if standing := l.wantRefusal(err, wire.CodeAlreadyDecided); standing.Status != wire.StatusExpired {
				t.Errorf("it is %s", standing.Status)
			}
		})
	}
}

func TestPacingIsFairAndNoFailure(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Mail.PerMinute = 1 })
	var flood []wire.Approval
	for i := range 4 {
		flood = append(flood, l.ask(wire.Request{Summary: fmt.Sprint("flood ", i)}))
	}
	l.reply(alice, flood[0], "hm")
	l.want(flood[0], wire.StatusDenied, wire.ViaHuman)
	single := l.askAs("other", wire.Request{Summary: "single"})
	_, err := l.as("agent").Cancel(t.Context(), flood[1].ID)
	l.must(err)
	l.want(flood[1], wire.StatusDenied, wire.ViaCancelled)

	l.runClock("the second mail", func() bool { return l.mail.Count(alice) > 1 })
	if len(l.mails(alice, single, store.MailRequest)) != 1 {
		t.Fatal("the other key did not get the next turn")
	}
	l.awaitTrail(single, store.EventMailed, 1) // the sender's minute begins only now
	for _, a := range flood[2:] {
		l.jump(time.Minute + time.Second)
		l.awaitMail(alice, a, store.MailRequest)
		l.awaitTrail(a, store.EventMailed, 1)
		if len(l.mails(alice, flood[0], store.AckUnclear)) > 0 {
			t.Fatal("the acknowledgement went before a request")
		}
	}
	unsent := l.ask(wire.Request{Summary: "never out", TimeoutSeconds: 60})
	l.jump(time.Minute)
	l.want(unsent, wire.StatusExpired, wire.ViaTransport, "before the mail went out")
	if len(l.mails(alice, flood[1], store.MailRequest)) > 0 {
		t.Error("a cancelled request was mailed")
	}
}

func TestOfRacingDecisionsExactlyOneWins(t *testing.T) {
	l := newLab(t)
	admin, agent := l.as("admin"), l.as("agent")
	for round := range 10 {
		a := l.ask(bash(fmt.Sprint(round), fmt.Sprint("make ", round)))
		reply := l.replyOf(alice, a, "deny")
		results, errs := make([]wire.Approval, 9), make([]error, 9)
		var racers sync.WaitGroup
		l.deliver(reply)
		for i := range results {
			racers.Go(func() {
				if i%3 == 0 {
					results[i], errs[i] = agent.Cancel(t.Context(), a.ID)
				} else {
					results[i], errs[i] = admin.Decide(t.Context(), a.ID, wire.Ruling{Decision: []wire.Decision{wire.Approved, wire.Denied}[i%2], Always: true, Note: fmt.Sprint(i)})
				}
			})
		}
		racers.Wait()
		final, winners := l.get(a), 0
		if final.DecidedBy == alice {
			winners++
		}
		for i, told := range results {
			if errs[i] == nil {
				winners++
			} else {
				told = *l.wantRefusal(errs[i], wire.CodeAlreadyDecided)
			}
			if told.Status != final.Status || told.Note != final.Note {
				t.Errorf("racer %d was told %s %q, but %s %q stands", i, told.Status, told.Note, final.Status, final.Note)
			}
		}
		if outcomes, granted := l.trail(a, store.EventOutcome), l.trail(a, store.EventGranted); winners != 1 || len(outcomes) != 1 || (len(granted) == 1) != final.Allowed {
			t.Errorf("%d winners, %d outcomes, %d grants for %s", winners, len(outcomes), len(granted), final.Status)
		}
	}
}

func TestRetentionKeepsPendingRequestsAndTheChain(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Store.Retention = 10 * time.Minute })
	old := l.askAs("full", bash("s", "make"))
	l.jump(time.Second)
	pending := l.ask(bash("s", "make"))
	l.jump(30 * time.Minute)
	l.until("the pruning", func() bool { return len(l.trail(old, store.EventAsked)) == 0 })
	_, err := l.as("admin").Get(t.Context(), old.ID, 0)
	l.wantRefusal(err, wire.CodeNotFound)
	if l.wantPending(pending); len(l.trail(pending, store.EventAsked)) != 1 {
		t.Error("a kept request lost its trail")
	}
}
