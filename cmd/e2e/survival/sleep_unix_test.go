//go:build unix

package survival

import (
	"syscall"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestSleepAcrossADeadline(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Setup{})
	silent, answered, later := s.create("silent", 4*time.Second), s.create("answered", 4*time.Second), s.create("later", time.Hour)
	s.awaitMail("later")
	// Falling asleep this late leaves a fresh read of the inbox on record.
	time.Sleep(time.Until(silent.ExpiresAt.Add(-time.Second)))
	s.Signal(syscall.SIGSTOP)
	if time.Now().After(silent.ExpiresAt) {
		t.Skip("the machine is too busy to stop the daemon before the deadline")
	}
	time.Sleep(200 * time.Millisecond) // for the signal to take hold
	if s.mailedInTime(answered) {
		s.answer("answered", "yes")
	}
	s.answer("later", "yes")
	time.Sleep(time.Until(answered.ExpiresAt.Add(2 * time.Second)))
	s.Signal(syscall.SIGCONT)

	s.wantOutcome(silent, wire.StatusExpired, wire.ViaTransport)
	s.wantOutcome(answered, wire.StatusExpired, wire.ViaTransport)
	s.wantOutcome(later, wire.StatusApproved, wire.ViaHuman)
}

func TestSleepDoesNotUseUpRetries(t *testing.T) {
	t.Parallel()
	const retryFor = 8 * time.Second
	s, proxies := startBehindProxies(t, "retry_for = \""+retryFor.String()+"\"")
	began := time.Now()
	smtp, imap := proxies.smtp.begin(atGreeting, cut), proxies.imap.begin(atGreeting, cut)
	asked := s.create("held", time.Hour)
	proxies.smtp.awaitHits(smtp, 2)
	proxies.imap.awaitHits(imap, 2)
	s.Signal(syscall.SIGSTOP)
	stopped := time.Now()
	time.Sleep(retryFor + time.Second)
	began = began.Add(time.Since(stopped))
	s.Signal(syscall.SIGCONT)

	// Both servers are still down, and the daemon gets a few ticks in which to give up on them.
	time.Sleep(600 * time.Millisecond)
	fresh, err := s.agent.Create(t.Context(), request("fresh", time.Hour))
	rig.Must(t, err)
	held := s.get(asked.ID)
	s.reload(patientMail)
	if time.Since(began) >= retryFor {
		t.Skip("the machine is so busy that retry_for ran out while the daemon was awake")
	}
	if fresh.Status != wire.StatusPending || held.Status != wire.StatusPending {
		t.Fatalf("after the sleep, a new request is %s and the held one %s", fresh.Status, held.Status)
	}
	proxies.smtp.end()
	proxies.imap.end()
	s.answer("held", "yes")
	s.wantOutcome(asked, wire.StatusApproved, wire.ViaHuman)
}
