package survival

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

var races = flag.Int("races", 50, "how many requests TestHistoriesAreLinearizable fights over")

func TestHistoriesAreLinearizable(t *testing.T) {
	s := start(t, rig.Setup{
		Top:    fmt.Sprintf("approvers = [%q, %q]", rig.Alice, rig.Bob),
		InMail: "per_minute = 1000000", InLimits: "pending_per_key = 1000000", Tables: "[replies]\nacknowledge = \"all\"",
	})
	all := make([]*race, *races)
	var running sync.WaitGroup
	for i := range all {
		all[i] = &race{site: s, label: fmt.Sprintf("race-%d", i)}
		running.Go(func() { all[i].run(rand.New(rand.NewPCG(*seed, uint64(i)))) })
		time.Sleep(40 * time.Millisecond)
	}
	running.Wait()

	winners, operations := map[string]int{}, 0
	for _, r := range all {
		if !porcupine.CheckOperations(oneRequest, r.history) {
			t.Errorf("%s is not linearizable:%s", r.label, describe(r.history))
		}
		// The same history with another ending must be refused, or the check above shows nothing.
		forged := slices.Clone(r.history)
		last := &forged[len(forged)-1]
		ending := last.Output.(result)
		winners[ending.saw.by]++
		ending.saw.status = wire.StatusPending
		if last.Output = ending; porcupine.CheckOperations(oneRequest, forged) {
			t.Errorf("%s passes with a forged ending:%s", r.label, describe(forged))
		}
		operations += len(r.history)
	}
	s.audit()
	t.Logf("%d operations on %d requests, decided by %v", operations, len(all), winners)
}

// race is the history of one request. Its times are the wall clock's, which the daemon shares.
type race struct {
	*site
	label    string
	id       string
	deadline time.Time

	recording sync.Mutex
	history   []porcupine.Operation
}

func (r *race) run(random *rand.Rand) {
	var racers sync.WaitGroup
	racers.Go(func() { r.create() })
	asked := r.create()
	racers.Wait()
	r.id, r.deadline = asked.ID, asked.ExpiresAt

	// Half of the races are run well before the deadline, and half across it.
	moment := r.deadline.Add(-time.Duration(count(random.IntN(2) == 0))*time.Second - 10*time.Millisecond)
	enter := func(lead time.Duration, racer func()) {
		if at := moment.Add(time.Duration(random.Int64N(int64(20*time.Millisecond))) - lead); random.IntN(3) > 0 {
			racers.Go(func() { time.Sleep(time.Until(at)); racer() })
		}
	}
	enter(0, func() { r.decide(wire.Approved) })
	enter(0, func() { r.decide(wire.Denied) })
	enter(0, r.cancel)
	enter(0, func() { r.create() })
	enter(0, func() { r.read(0) })
	enter(0, func() { r.read(0) })
	headStart := time.Millisecond << random.IntN(9) // mail is slower, by an amount that depends on the machine
	enter(headStart, func() { r.reply(rig.Alice, "yes", wire.StatusApproved) })
	enter(headStart, func() { r.reply(rig.Bob, "no", wire.StatusDenied) })
	r.read(rig.Patience)
	racers.Wait()
	if time.Now().After(r.deadline) {
		r.record(r.deadline, attempt{verb: verbExpire, status: wire.StatusExpired, by: "system-timeout"}, result{})
	}
	r.read(0)
}

func (r *race) record(began time.Time, in attempt, out result) {
	r.recording.Lock()
	defer r.recording.Unlock()
	r.history = append(r.history, porcupine.Operation{Call: began.UnixNano(), Return: time.Now().UnixNano(), Input: in, Output: out})
}

func (r *race) call(in attempt, do func(context.Context) (wire.Approval, error)) wire.Approval {
	began := time.Now()
	in.late = in.status != "" && began.After(r.deadline)
	approval, err := do(r.t.Context())
	if stands, lost := standing(err); lost {
		approval = stands
	} else if err != nil {
		r.t.Errorf("%s: %s: %v", r.label, in.verb, err)
	}
	r.record(began, in, result{won: err == nil, saw: verdictOf(approval)})
	return approval
}

func (r *race) create() wire.Approval {
	asked := request(r.label, 2*time.Second)
	asked.RelayKey = r.label
	return r.call(attempt{verb: verbCreate}, func(ctx context.Context) (wire.Approval, error) { return r.agent.Create(ctx, asked) })
}

func (r *race) read(wait time.Duration) {
	r.call(attempt{verb: verbGet}, func(ctx context.Context) (wire.Approval, error) { return r.agent.Get(ctx, r.id, wait) })
}

func (r *race) decide(decision wire.Decision) {
	r.call(attempt{verb: verbDecide, status: wire.Status(decision), by: "admin:" + rig.AdminKey}, func(ctx context.Context) (wire.Approval, error) {
		return r.admin.Decide(ctx, r.id, wire.Ruling{Decision: decision})
	})
}

func (r *race) cancel() {
	r.call(attempt{verb: verbCancel, status: wire.StatusDenied, by: "system"}, func(ctx context.Context) (wire.Approval, error) {
		return r.agent.Cancel(ctx, r.id)
	})
}

// reply lasts from the delivery of the mail until the daemon's acknowledgement says what became of it.
func (r *race) reply(approver, typed string, status wire.Status) {
	copies := r.mailsAbout(approver, r.label, true)
	if len(copies) == 0 {
		return // on a busy machine there may be nothing to reply to yet
	}
	began := time.Now()
	if err := r.deliver(copies[0].Reply(typed)); err != nil {
		r.t.Error(err)
	} else if !poll(r.t.Context(), func() bool { return len(r.mailsAbout(approver, r.label, false)) > 0 }) {
		r.t.Errorf("%s: the reply of %s was never acknowledged", r.label, approver)
	} else {
		ack := store.MailKind(r.mailsAbout(approver, r.label, false)[0].Mark)
		r.record(began, attempt{verbReply, status, approver, began.After(r.deadline)}, result{ack: ack})
	}
}
