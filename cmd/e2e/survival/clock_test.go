package survival

import (
	"slices"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

// stepClock restarts the daemon on its data as a clock that was off would have
// written it. To the daemon, the clock has then moved by step.
func (s *site) stepClock(step time.Duration) {
	s.t.Helper()
	s.Kill()
	data, err := store.OpenFile(s.DataDir(), func() time.Time { return time.Now().Add(-step) })
	rig.Must(s.t, err)
	rig.Must(s.t, data.Update(s.t.Context(), func(tx *store.Tx) error {
		for _, r := range slices.Collect(tx.Requests(store.Filter{Status: store.Pending})) {
			r.CreatedAt, r.ExpiresAt = r.CreatedAt.Add(-step), r.ExpiresAt.Add(-step)
			tx.SaveRequest(&r)
		}
		for _, grant := range tx.Grants("") {
			grant.CreatedAt, grant.ExpiresAt = grant.CreatedAt.Add(-step), grant.ExpiresAt.Add(-step)
			tx.SaveGrant(&grant)
		}
		health := tx.MailHealth()
		health.InboxReadAt, health.InboxReadableSince = tx.Now(), tx.Now()
		tx.SaveMailHealth(health)
		tx.Audit(store.Entry{Event: store.EventIgnored, Detail: "the last entry under the old clock"})
		return nil
	}))
	rig.Must(s.t, data.Close())
	s.Up()
	s.AwaitReady()
}

// startWithAGrant returns a daemon that has a grant for a day, and a mailed request with an hour left.
func startWithAGrant(t *testing.T) (*site, wire.Approval) {
	s := start(t, rig.Setup{})
	_, err := s.admin.Decide(t.Context(), s.create("granted", time.Hour).ID, wire.Ruling{Decision: wire.Approved, Always: true})
	rig.Must(t, err)
	waiting := s.create("waiting", time.Hour)
	s.awaitEvent(waiting, store.EventMailed)
	return s, waiting
}

func TestTheClockStepsBack(t *testing.T) {
	t.Parallel()
	s, waiting := startWithAGrant(t)
	s.stepClock(-48 * time.Hour)

	if left := time.Until(s.get(waiting.ID).ExpiresAt); left > time.Hour || left < 50*time.Minute {
		t.Errorf("the request had an hour left, and now has %s", left)
	}
	grants, err := s.admin.Grants(t.Context())
	rig.Must(t, err)
	if len(grants) != 1 || time.Until(grants[0].ExpiresAt) > 24*time.Hour {
		t.Errorf("the grant had a day left, and is now %+v", grants)
	}
	s.answer("waiting", "yes")
	s.wantOutcome(waiting, wire.StatusApproved, wire.ViaHuman)
	if !slices.ContainsFunc(s.audit(), func(e store.Entry) bool { return e.Event == store.EventClock }) {
		t.Error("the step is not in the audit log")
	}
}

func TestTheClockStepsForward(t *testing.T) {
	t.Parallel()
	s, waiting := startWithAGrant(t)
	s.stepClock(48 * time.Hour)

	s.answer("waiting", "yes")
	s.wantRoundTrip("afterwards")
	s.wantOutcome(waiting, wire.StatusExpired, wire.ViaTransport)
	s.create("granted", time.Hour) // pending: the grant has ended
	s.audit()
}
