package survival

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// load is agents and people who carry on while the daemon dies, and their record of what it told them.
type load struct {
	*site
	// answers counts all that the daemon tells, and verdicts those that came by mail.
	answers, verdicts atomic.Int64

	record sync.Mutex
	// told is the last word on each request, and revoked holds those whose grant was revoked.
	told    map[string]wire.Approval
	revoked map[string]bool
	// replies are the Message-IDs that reached the inbox.
	replies []string
}

func newLoad(s *site) *load {
	return &load{site: s, told: map[string]wire.Approval{}, revoked: map[string]bool{}}
}

// outcome is the part of an approval that must never change once it is settled.
type outcome struct {
	Status   wire.Status
	Via      wire.Via
	By, Note string
	Always   bool
	At       int64
}

func outcomeOf(a wire.Approval) outcome {
	o := outcome{Status: a.Status, Via: a.Via, By: a.DecidedBy, Note: a.Note, Always: a.Always}
	if a.DecidedAt != nil {
		o.At = a.DecidedAt.UnixNano()
	}
	return o
}

// work plays stories until ctx ends, and finishes the one it is in.
func (l *load) work(ctx context.Context, worker int) {
	// Workers keep to one kind, or all would soon be waiting for mail.
	stories := []func(label string) error{
		l.replied("yes", wire.StatusApproved), l.replied("no", wire.StatusDenied), l.grantedByReply, l.replyRacesAdmin, l.askedByClient, l.leftPending,
	}
	if worker%3 == 0 {
		stories = []func(label string) error{l.settledByTier, l.cancelled, l.refusedByAdmin, l.grantedAndRevoked}
	}
	random := rand.New(rand.NewPCG(*seed, uint64(worker)+1))
	for n := 0; ctx.Err() == nil && n < 100_000; n++ {
		label := fmt.Sprintf("job-%d-%d", worker, n)
		if err := stories[random.IntN(len(stories))](label); err != nil {
			l.t.Errorf("%s: %v", label, err)
			return
		}
		time.Sleep(time.Duration(random.Int64N(int64(10 * time.Millisecond))))
	}
}

// insist repeats a call until a daemon answers it.
func insist[T any](ctx context.Context, call func() (T, error)) (result T, err error) {
	poll(ctx, func() bool {
		result, err = call()
		_, refused := errors.AsType[*wire.Error](err)
		return err == nil || refused
	})
	return result, err
}

// hear makes a call and records its answer, which must agree with any outcome told before.
func (l *load) hear(call func(context.Context) (wire.Approval, error)) (wire.Approval, error) {
	approval, err := insist(l.t.Context(), func() (wire.Approval, error) { return call(l.t.Context()) })
	if stands, lost := standing(err); lost {
		approval = stands // perhaps to this very call, whose first answer died with the daemon
	} else if err != nil {
		return approval, err
	}
	l.answers.Add(1)
	l.verdicts.Add(int64(count(approval.DecidedBy == rig.Alice)))
	l.record.Lock()
	defer l.record.Unlock()
	if before, known := l.told[approval.ID]; known && before.Status != wire.StatusPending && outcomeOf(before) != outcomeOf(approval) {
		return approval, fmt.Errorf("it was decided twice: %+v, then %+v", outcomeOf(before), outcomeOf(approval))
	}
	l.told[approval.ID] = approval
	return approval, nil
}

// expect is hear for a call whose result is known.
func (l *load) expect(status wire.Status, via wire.Via, call func(context.Context) (wire.Approval, error)) (wire.Approval, error) {
	approval, err := l.hear(call)
	if err == nil && (approval.Status != status || approval.Via != via) {
		err = fmt.Errorf("it is %s via %q (%s); want %s via %q", approval.Status, approval.Via, approval.Reason, status, via)
	}
	return approval, err
}

func (l *load) ask(label, session string, status wire.Status, via wire.Via) (wire.Approval, error) {
	asked := request(label, 12*time.Hour)
	asked.SessionID, asked.RelayKey = session, label
	if via == wire.ViaTier {
		asked.Tier = "plan"
	}
	return l.expect(status, via, func(ctx context.Context) (wire.Approval, error) { return l.agent.Create(ctx, asked) })
}

func (l *load) open(label string) (wire.Approval, error) {
	return l.ask(label, label, wire.StatusPending, "")
}

func (l *load) deciding(id string, ruling wire.Ruling) func(context.Context) (wire.Approval, error) {
	return func(ctx context.Context) (wire.Approval, error) { return l.admin.Decide(ctx, id, ruling) }
}

func (l *load) awaiting(id string) func(context.Context) (wire.Approval, error) {
	return func(ctx context.Context) (wire.Approval, error) { return l.agent.Get(ctx, id, rig.Patience) }
}

func (l *load) cancel(id string) error {
	_, err := l.expect(wire.StatusDenied, wire.ViaCancelled, func(ctx context.Context) (wire.Approval, error) { return l.agent.Cancel(ctx, id) })
	return err
}

// reply answers as soon as the mail is there, whether or not the daemon is.
func (l *load) reply(label, typed string) error {
	if !poll(l.t.Context(), func() bool { return len(l.copiesOf(label)) > 0 }) {
		return errors.New("its mail never went out")
	}
	message := l.copiesOf(label)[0].Reply(typed)
	l.record.Lock()
	l.replies = append(l.replies, message.MessageID)
	l.record.Unlock()
	return l.deliver(message)
}

func (l *load) settledByTier(label string) error {
	_, err := l.ask(label, label, wire.StatusDenied, wire.ViaTier)
	return err
}

func (l *load) leftPending(label string) error {
	_, err := l.open(label)
	return err
}

func (l *load) cancelled(label string) error {
	asked, err := l.open(label)
	if err != nil {
		return err
	}
	return l.cancel(asked.ID)
}

func (l *load) refusedByAdmin(label string) error {
	asked, err := l.open(label)
	if err == nil {
		_, err = l.expect(wire.StatusDenied, wire.ViaHuman, l.deciding(asked.ID, wire.Ruling{Decision: wire.Denied, Note: label}))
	}
	return err
}

func (l *load) grantedAndRevoked(label string) error {
	asked, err := l.open(label)
	if err != nil {
		return err
	}
	if _, err := l.expect(wire.StatusApproved, wire.ViaHuman, l.deciding(asked.ID, wire.Ruling{Decision: wire.Approved, Always: true})); err != nil {
		return err
	}
	if _, err := l.ask(label+"-covered", label, wire.StatusApproved, wire.ViaGrant); err != nil {
		return err
	}
	if _, err := insist(l.t.Context(), func() (struct{}, error) { return struct{}{}, l.agent.EndSession(l.t.Context(), label) }); err != nil {
		return err
	}
	l.record.Lock()
	l.revoked[asked.ID] = true
	l.record.Unlock()
	if asked, err = l.ask(label+"-uncovered", label, wire.StatusPending, ""); err != nil {
		return err
	}
	return l.cancel(asked.ID)
}

func (l *load) replied(typed string, status wire.Status) func(label string) error {
	return func(label string) error {
		asked, err := l.open(label)
		if err == nil {
			err = l.reply(label, typed)
		}
		if err == nil {
			_, err = l.expect(status, wire.ViaHuman, l.awaiting(asked.ID))
		}
		return err
	}
}

func (l *load) grantedByReply(label string) error {
	if err := l.replied("always", wire.StatusApproved)(label); err != nil {
		return err
	}
	_, err := l.ask(label+"-covered", label, wire.StatusApproved, wire.ViaGrant)
	return err
}

func (l *load) replyRacesAdmin(label string) error {
	asked, err := l.open(label)
	if err != nil {
		return err
	}
	if err := l.reply(label, "yes"); err != nil {
		return err
	}
	winner, err := l.hear(l.deciding(asked.ID, wire.Ruling{Decision: wire.Denied}))
	if err != nil {
		return err
	}
	if winner.Allowed != (winner.DecidedBy == rig.Alice) {
		return fmt.Errorf("it is %s by %s", winner.Status, winner.DecidedBy)
	}
	// The inbox is read in order, so this reply being heard shows that the first was.
	if err := l.replied("no", wire.StatusDenied)(label + "-next"); err != nil {
		return err
	}
	_, err = l.hear(l.awaiting(asked.ID))
	return err
}

// askedByClient leaves the retrying to Client.Ask, as every adapter does.
func (l *load) askedByClient(label string) error {
	asked := request(label, 12*time.Hour)
	asked.RelayKey = label
	if _, err := l.expect(wire.StatusPending, "", func(ctx context.Context) (wire.Approval, error) { return l.agent.Create(ctx, asked) }); err != nil {
		return err
	}
	replied := make(chan error, 1)
	go func() { replied <- l.reply(label, "yes") }()
	_, err := l.expect(wire.StatusApproved, wire.ViaHuman, func(ctx context.Context) (wire.Approval, error) {
		ctx, cancel := context.WithTimeout(ctx, rig.Patience)
		defer cancel()
		approval, err := l.agent.Ask(ctx, asked)
		if err != nil && (approval.ID != "" || approval.Allowed) {
			l.t.Errorf("%s: Ask gave up in mid-wait, with allowed %t: %v", label, approval.Allowed, err)
		}
		return approval, err
	})
	return errors.Join(err, <-replied)
}
