//go:build unix

package survival

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

var (
	smtpSteps = []step{atGreeting, "EHLO", "AUTH", "MAIL", "RCPT", "DATA", midMessage, atFinalDot}
	// No reply gets past a fault at one of readingSteps. One at restingSteps only delays it.
	readingSteps = []step{atGreeting, "LOGIN", "CAPABILITY", "EXAMINE", "SEARCH", "FETCH", midLiteral}
	restingSteps = []step{"IDLE", "DONE", "LIST"}
)

const hastyMail = "retry_for = \"1s\""

func atEachStep(t *testing.T, steps []step, harms []harm, test func(*testing.T, step, harm)) {
	t.Parallel()
	for _, step := range steps {
		for _, harm := range harms {
			t.Run(string(harm)+"/"+string(step), func(t *testing.T) {
				t.Parallel()
				test(t, step, harm)
			})
		}
	}
}

// reload changes the [mail] table, so that retry_for is short only while a test waits for it to run out.
func (s *site) reload(inMail string) {
	s.t.Helper()
	before := strings.Count(s.Stderr(), "msg=reloaded")
	s.InMail = inMail
	s.WriteConfig()
	s.Signal(syscall.SIGHUP)
	rig.Eventually(s.t, "the reload", func() bool { return strings.Count(s.Stderr(), "msg=reloaded") > before })
}

func TestSMTPFails(t *testing.T) {
	atEachStep(t, smtpSteps, []harm{cut, stalled}, func(t *testing.T, step step, harm harm) {
		s, proxies := startBehindProxies(t, patientMail)
		passingSMTPFault(s, proxies.smtp, step, harm)

		s.reload(hastyMail)
		proxies.smtp.begin(step, harm)
		givenUp := s.create("given-up", time.Hour)
		s.wantOutcome(givenUp, wire.StatusDenied, wire.ViaTransport)
		s.reload(patientMail)
		proxies.smtp.end()

		if len(s.copiesOf("given-up")) > 0 { // the server took it, and could not say so
			s.answer("given-up", "yes")
		}
		s.wantRoundTrip("afterwards")
		s.wantOutcome(givenUp, wire.StatusDenied, wire.ViaTransport)
	})
}

func passingSMTPFault(s *site, smtp *proxy, step step, harm harm) {
	f := smtp.begin(step, harm)
	delayed := s.create("delayed", time.Hour)
	smtp.awaitHits(f, 1)
	smtp.end()
	s.awaitEvent(delayed, store.EventMailed)
	if n := len(s.copiesOf("delayed")); n != 1 && step != atFinalDot {
		s.t.Errorf("the mail went out %d times", n)
	}
	s.answer("delayed", "yes")
	s.wantOutcome(delayed, wire.StatusApproved, wire.ViaHuman)
}

// Pauses between tries must not outgrow retry_for, or mail would be given up untried after the server is back.
func TestMailIsTriedBeforeItIsGivenUp(t *testing.T) {
	t.Parallel()
	s, proxies := startBehindProxies(t, hastyMail)
	f, untried := proxies.smtp.begin(atGreeting, cut), 0
	for range 7 {
		before := f.hits.Load()
		s.wantOutcome(s.create("doomed", time.Hour), wire.StatusDenied, wire.ViaTransport)
		untried += count(f.hits.Load() == before)
	}
	if untried > 1 { // a busy machine may hold one up for the whole second
		t.Errorf("%d requests were denied without a try", untried)
	}
}

func TestIMAPFailsWhileReading(t *testing.T) {
	atEachStep(t, readingSteps, []harm{cut, stalled}, func(t *testing.T, step step, harm harm) {
		s, proxies := startBehindProxies(t, patientMail)
		kept := s.create("kept", time.Hour)
		mail := s.awaitMail("kept")
		f := proxies.imap.begin(step, harm)
		rig.Must(t, s.deliver(mail.Reply("yes")))
		proxies.imap.awaitHits(f, 1)

		missed := s.createAnswered("missed", "yes")
		s.wantOutcome(missed, wire.StatusExpired, wire.ViaTransport)
		if got := s.get(kept.ID); got.Status != wire.StatusPending {
			t.Fatalf("with its reply unread, the request is %s: %s", got.Status, got.Reason)
		}
		if harm == cut { // silence takes the watchdog longer to notice
			wantInboxDown(s)
		}

		proxies.imap.end()
		s.wantOutcome(kept, wire.StatusApproved, wire.ViaHuman)
		s.AwaitReady()
		s.wantRoundTrip("afterwards")
		s.wantOutcome(missed, wire.StatusExpired, wire.ViaTransport)
	})
}

// createAnswered makes a request with a near deadline, and replies unless a busy machine lets it expire unmailed.
func (s *site) createAnswered(label, typed string) wire.Approval {
	s.t.Helper()
	asked := s.create(label, 4*time.Second)
	if s.mailedInTime(asked) {
		s.answer(label, typed)
	}
	return asked
}

func (s *site) mailedInTime(asked wire.Approval) bool {
	s.t.Helper()
	rig.Eventually(s.t, "the mail or the deadline", func() bool { return len(s.copiesOf(asked.Summary)) > 0 || time.Now().After(asked.ExpiresAt) })
	return len(s.copiesOf(asked.Summary)) > 0
}

func wantInboxDown(s *site) {
	s.t.Helper()
	rig.Eventually(s.t, "/readyz to fail", func() bool { return s.Probe("/readyz") == http.StatusServiceUnavailable })
	s.reload(hastyMail)
	rig.Eventually(s.t, "new requests to be denied at once", func() bool {
		approval, err := s.agent.Create(s.t.Context(), request("unheard", time.Hour))
		rig.Must(s.t, err)
		if approval.Status == wire.StatusPending {
			_, _ = s.agent.Cancel(s.t.Context(), approval.ID) // its mail may have been given up already
		}
		return approval.Status == wire.StatusDenied && approval.Via == wire.ViaTransport
	})
	s.reload(patientMail)
}

func TestIMAPFailsWhileResting(t *testing.T) {
	atEachStep(t, restingSteps, []harm{cut, stalled}, func(t *testing.T, step step, harm harm) {
		s, proxies := startBehindProxies(t, patientMail+"\npoll = \"1s\"")
		f := proxies.imap.begin(step, harm)
		asked := s.create("heard", time.Hour)
		if step == "LIST" { // the list of folders is kept for a while, so only a new daemon asks
			s.Stop()
			s.Up()
		}
		proxies.imap.awaitHits(f, 1)
		s.answer("heard", "yes")
		s.wantOutcome(asked, wire.StatusApproved, wire.ViaHuman)
	})
}
