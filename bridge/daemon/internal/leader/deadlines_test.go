package leader

import (
	"context"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/config"
)

// stage is a schedule and an inbox that count what is done to them.
type stage struct {
	outlook         service.Outlook
	expecting, down bool
	reads, rounds   int
}

func (s *stage) Config() *config.Config { return config.Default() }
func (s *stage) ReadNow()               { s.reads++ }
func (s *stage) Down() bool             { return s.down }

func (s *stage) Outlook(context.Context, time.Duration) (service.Outlook, error) {
	return s.outlook, nil
}

func (s *stage) DoWhatIsDue(context.Context, service.Chores) (bool, bool, error) {
	s.rounds++
	return false, false, nil
}

func (s *stage) Expect(now bool) (before bool) {
	before, s.expecting = s.expecting, now
	return before
}

func TestATickWritesAndReadsOnlyWhenItMust(t *testing.T) {
	s, now := new(stage), time.Now()
	deadlines := &Deadlines{Schedule: s, Inbox: s, ReadNow: s.ReadNow}
	for _, c := range []struct {
		name          string
		after         time.Duration
		outlook       service.Outlook
		down          bool
		reads, rounds int
	}{
		{"the first prunes", 0, service.Outlook{}, false, 0, 1},
		{"idle", time.Second, service.Outlook{}, false, 0, 0},
		{"a first request", time.Second, service.Outlook{Pending: true}, false, 1, 0},
		{"still waiting", time.Second, service.Outlook{Pending: true}, false, 0, 0},
		{"near a deadline", time.Second, service.Outlook{Pending: true, Soon: true}, false, 1, 0},
		{"a moment later", time.Millisecond, service.Outlook{Pending: true, Soon: true}, false, 0, 0},
		{"due", time.Millisecond, service.Outlook{Pending: true, Due: true}, false, 0, 1},
		{"the inbox fails", time.Second, service.Outlook{}, true, 0, 1},
		{"which is known", time.Second, service.Outlook{InboxDown: true}, true, 0, 0},
		{"the clock steps back", -time.Hour, service.Outlook{}, false, 0, 1},
		{"it leaps a year, which may be wrong", 365 * 24 * time.Hour, service.Outlook{}, false, 0, 0},
		{"still in doubt", 23 * time.Hour, service.Outlook{}, false, 0, 0},
		{"it has held for a day", time.Hour, service.Outlook{}, false, 0, 1},
	} {
		now = now.Add(c.after)
		s.outlook, s.down, s.reads, s.rounds = c.outlook, c.down, 0, 0
		s.outlook.Now = now
		if _, err := deadlines.Tick(t.Context()); err != nil || s.reads != c.reads || s.rounds != c.rounds {
			t.Errorf("%s: %d reads, %d rounds, %v", c.name, s.reads, s.rounds, err)
		}
	}
}

func TestADaemonThatStartsFarInTheFuturePrunesNothing(t *testing.T) {
	s := &stage{outlook: service.Outlook{Now: time.Now().AddDate(1, 0, 0), LastEntryAt: time.Now()}}
	if _, err := (&Deadlines{Schedule: s, Inbox: s, ReadNow: s.ReadNow}).Tick(t.Context()); err != nil || s.rounds != 0 {
		t.Errorf("%d rounds, %v", s.rounds, err)
	}
}
