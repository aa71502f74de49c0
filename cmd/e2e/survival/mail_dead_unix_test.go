//go:build unix && integration

package survival

import (
	"net/http"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// Only the daemon's watchdogs end these, after 20 to 30 seconds.

func TestSMTPGoesDead(t *testing.T) {
	atEachStep(t, smtpSteps, []harm{dead}, func(t *testing.T, step step, harm harm) {
		s, proxies := startBehindProxies(t, patientMail)
		passingSMTPFault(s, proxies.smtp, step, harm)
	})
}

func TestIMAPGoesDead(t *testing.T) {
	atEachStep(t, readingSteps, []harm{dead}, func(t *testing.T, step step, harm harm) {
		s, proxies := startBehindProxies(t, patientMail)
		asked := s.create("kept", time.Hour)
		mail := s.awaitMail("kept")
		proxies.imap.begin(step, harm)
		rig.Must(t, s.deliver(mail.Reply("yes")))
		rig.Eventually(t, "/readyz to fail", func() bool {
			time.Sleep(100 * time.Millisecond)
			return s.Probe("/readyz") == http.StatusServiceUnavailable
		})
		proxies.imap.end()
		s.wantOutcome(asked, wire.StatusApproved, wire.ViaHuman)
		s.AwaitReady()
	})
}
