package survival

import (
	"context"
	"flag"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

var kills = flag.Int("kills", 12, "how often TestKills kills the daemon")

func TestKills(t *testing.T) {
	s := start(t, rig.Setup{InMail: "per_minute = 1000000\nretry_for = \"10m\"", InLimits: "pending_per_key = 1000000"})
	l := newLoad(s)
	var workers sync.WaitGroup
	t.Cleanup(workers.Wait)
	killing, enough := context.WithCancel(t.Context())
	defer enough()
	for worker := range 12 {
		workers.Go(func() { l.work(killing, worker) })
	}

	random, duringStart := rand.New(rand.NewPCG(*seed, 0)), 0
	for kill := 1; kill <= *kills && !t.Failed(); kill++ {
		// On a busy machine a daemon might otherwise never live long enough to read the inbox.
		progress := &l.answers
		if kill%2 == 0 {
			progress = &l.verdicts
		}
		before := progress.Load()
		rig.Eventually(t, "the load to go on", func() bool { return progress.Load() > before || t.Failed() })
		time.Sleep(time.Duration(random.Int64N(int64(250 * time.Millisecond))))
		s.Kill()
		if kill%4 == 0 {
			starting := rig.Launch(t, rig.Command(t, "serve", "--config", s.ConfigPath()))
			time.Sleep(time.Duration(random.Int64N(int64(40 * time.Millisecond))))
			starting.Kill()
			duringStart++
		}
		s.Up()
	}
	enough()
	workers.Wait()
	s.Kill()
	s.Up()

	stored := l.checkRequests()
	grants := l.checkGrants(stored)
	entries := s.audit()
	l.checkAudit(entries, stored)
	mails, repeats := 0, 0
	for _, approval := range stored {
		if n := len(s.copiesOf(approval.Summary)); n > 0 {
			mails, repeats = mails+1, repeats+n-1
		}
	}
	if repeats > *kills+duringStart+1 {
		t.Errorf("%d mails went out again, which is more than one for each kill", repeats)
	}
	t.Logf("%d kills under load and %d during start-up: %d requests, %d grants (%d revoked), %d mails (%d sent again), %d replies, %d audit entries",
		*kills, duringStart, len(stored), grants, len(l.revoked), mails, repeats, len(l.replies), len(entries))
}

// checkRequests compares the store with all that the daemon ever told, and returns it by ID.
func (l *load) checkRequests() map[string]wire.Approval {
	stored, byRelayKey := map[string]wire.Approval{}, map[string]string{}
	for _, approval := range l.everything() {
		if twin, taken := byRelayKey[approval.RelayKey]; taken {
			l.t.Errorf("a retry made a second request: %s and %s", twin, approval.ID)
		}
		stored[approval.ID], byRelayKey[approval.RelayKey] = approval, approval.ID
	}
	for id, told := range l.told {
		if kept, found := stored[id]; !found || kept.Summary != told.Summary {
			l.t.Errorf("the acknowledged request %q is lost", told.Summary)
		} else if outcomeOf(kept) != outcomeOf(told) {
			l.t.Errorf("%q was told as %+v, and is now %+v", told.Summary, outcomeOf(told), outcomeOf(kept))
		}
	}
	if len(stored) != len(l.told) {
		l.t.Errorf("%d requests were made, and %d are stored", len(l.told), len(stored))
	}
	return stored
}

// checkGrants demands one grant for each "always", unless it was revoked, and returns how many were made.
func (l *load) checkGrants(stored map[string]wire.Approval) (made int) {
	grants, err := l.admin.Grants(l.t.Context())
	rig.Must(l.t, err)
	live := map[string]int{}
	for _, grant := range grants {
		live[grant.RequestID]++
	}
	for id, approval := range stored {
		made += count(approval.Always)
		if want := count(approval.Always && !l.revoked[id]); live[id] != want {
			l.t.Errorf("%q has %d grants, want %d", approval.Summary, live[id], want)
		}
	}
	return made
}

// checkAudit demands that everything happened exactly once.
func (l *load) checkAudit(entries []store.Entry, stored map[string]wire.Approval) {
	type happening struct {
		requestID string
		event     store.Event
	}
	happened, heard := map[happening]int{}, map[string]int{}
	for _, entry := range entries {
		happened[happening{entry.RequestID, entry.Event}]++
		if entry.Event == store.EventVote || entry.Event == store.EventIgnored {
			heard[entry.MessageID]++
		}
		if entry.Event == store.EventOutcome && string(entry.Status) != string(stored[entry.RequestID].Status) {
			l.t.Errorf("the audit log has %s as %s, and the store as %s", entry.RequestID, entry.Status, stored[entry.RequestID].Status)
		}
	}
	for id, approval := range stored {
		for event, want := range map[store.Event]int{
			store.EventAsked: 1, store.EventOutcome: count(approval.Status != wire.StatusPending),
			store.EventGranted: count(approval.Always), store.EventRevoked: count(l.revoked[id]),
		} {
			if got := happened[happening{id, event}]; got != want {
				l.t.Errorf("%q has %d %q entries, want %d", approval.Summary, got, event, want)
			}
		}
	}
	for _, messageID := range l.replies {
		if heard[messageID] != 1 {
			l.t.Errorf("the reply %s was acted on %d times", messageID, heard[messageID])
		}
	}
}

func count(present bool) int {
	if present {
		return 1
	}
	return 0
}
