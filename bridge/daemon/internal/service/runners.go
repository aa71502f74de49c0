package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

const (
	// awayAfter is how long a runner may be silent.
	awayAfter = 3 * wire.LongestSync
	// maxRunners is how many one key may have. A new one takes the place of one that is away.
	maxRunners = 100
	// ordersBytes ends a runner's batch of orders early.
	ordersBytes = 1 << 20
)

// Sync notes what a runner says of itself, and returns its orders. If there are none, it waits for one until hold ends.
func (s *Service) Sync(ctx, hold context.Context, caller auth.Caller, id string, sync wire.Sync) (orders []wire.Order, err error) {
	if err := caller.RequireAgent(); err != nil {
		return nil, err
	}
	if faults := faultsOfSync(id, sync); len(faults) > 0 {
		return nil, Invalid(strings.Join(faults, "; "))
	}
	changed, stop := s.store.Watch(store.RunnerTopic(caller.Name(), id))
	defer stop()
	err = s.updateAs(ctx, caller, func(tx *transaction) error { return tx.sync(caller.Name(), id, sync) })
	for err == nil {
		err = s.view(ctx, func(tx *transaction) error {
			orders = tx.ordersFor(caller.Name(), id)
			return tx.settings.keys.Admit(caller)
		})
		if err != nil || len(orders) > 0 || hold.Err() != nil {
			break
		}
		err = s.awaitChange(hold, caller, changed)
	}
	return orders, err
}

func faultsOfSync(id string, sync wire.Sync) []string {
	faults := append(tooLong("the runner's id", len(id), wire.MaxLabel), excesses("", reflect.ValueOf(sync), "", 0)...)
	states := []wire.SessionState{wire.SessionQueued, wire.SessionActive, wire.SessionWaiting, wire.SessionPaused, wire.SessionFailed}
	if slices.ContainsFunc(sync.Runs, func(run wire.Run) bool { return run.SessionID == "" || !slices.Contains(states, run.State) }) {
		faults = append(faults, fmt.Sprintf("each run needs a session_id, and one of the states %s", states))
	}
	if strings.ToValidUTF8(id, "") != id {
		faults = append(faults, "the runner's id is not UTF-8")
	}
	return faults
}

func (tx *transaction) sync(key, id string, sync wire.Sync) error {
	old, known := tx.Runner(key, id)
	if !known && !tx.roomForRunner(key) {
		return Invalid(fmt.Sprintf("this key already has %d runners", maxRunners))
	}
	runs, _ := json.Marshal(sync.Runs) // strings always encode
	digest := sha256.Sum256(runs)
	runner := store.Runner{Key: key, ID: id, Machine: sync.Machine, Projects: sync.Projects, Runs: hex.EncodeToString(digest[:]), SeenAt: tx.Now()}
	for _, run := range sync.Runs {
		if slices.Contains([]wire.SessionState{wire.SessionQueued, wire.SessionActive, wire.SessionPaused}, run.State) {
			runner.Working = append(runner.Working, run.SessionID)
		} else if run.State == wire.SessionFailed {
			runner.Failed = append(runner.Failed, run.SessionID)
		}
		if runner.Runs != old.Runs || old.Away {
			tx.holdRun(runner, run, old.Away)
		}
	}
	tx.SaveRunner(old, runner)
	for _, order := range tx.OrdersFor(key, id) {
		if slices.Contains(sync.Taken, order.ID) {
			tx.closeOrder(order, false)
		}
	}
	return nil
}

func (tx *transaction) roomForRunner(key string) bool {
	runners := tx.Runners(key)
	if len(runners) < maxRunners {
		return true
	}
	oldest := slices.MinFunc(runners, func(a, b store.Runner) int { return a.SeenAt.Compare(b.SeenAt) })
	if oldest.Away {
		tx.DeleteRunner(oldest)
	}
	return oldest.Away
}

// holdRun makes a session the runner's, unless it is another's. One that goes on waits for no reply any more.
func (tx *transaction) holdRun(runner store.Runner, run wire.Run, wasAway bool) {
	old, _ := tx.Session(runner.Key, run.SessionID)
	if cmp.Or(old.Runner, runner.ID) != runner.ID {
		return
	}
	if old.RunState != run.State {
		session := old
		session.Runner, session.RunState = runner.ID, run.State
		lifecycle.Join(&session, &store.Request{Key: runner.Key, Action: store.Action{
			SessionID: run.SessionID, Host: run.Host, ProjectID: run.ProjectID, Goal: cmp.Or(old.Goal, run.Goal),
		}}, tx.Now())
		tx.SaveSession(old, session)
	}
	if run.State == wire.SessionActive && (old.RunState != run.State || wasAway) {
		tx.retireReports(runner.Key, run.SessionID)
	}
}

func (tx *transaction) ordersFor(key, id string) []wire.Order {
	orders, size := append([]wire.Order{}, tx.patchOrders(key, id)...), 0
	for _, order := range tx.OrdersFor(key, id) {
		if size > ordersBytes {
			break
		}
		order.Attachments = tx.Attachments(order.ID)
		orders, size = append(orders, order.Order), size+len(order.Text)
		for _, file := range order.Attachments {
			size += len(file.Data)
		}
	}
	return orders
}

// silentRunner returns a runner that has just gone away. Time in which the daemon could not be reached does not count.
func (tx *transaction) silentRunner() (runner store.Runner, silent, present bool) {
	runner, present = tx.QuietestRunner()
	return runner, present && tx.Now().Sub(runner.SeenAt) >= awayAfter && tx.Attended(awayAfter), present
}

// noticeAway reports, in its runner's place, the sessions that it leaves undone. Those whose messages now wait are told.
func (tx *transaction) noticeAway(old store.Runner) {
	runner := old
	runner.Away = true
	tx.SaveRunner(old, runner)
	for _, order := range tx.OrdersFor(runner.Key, runner.ID) {
		tx.tellWriter(order, store.AckKept)
	}
	for _, session := range tx.leftUndone(runner) {
		action := store.Action{
			Kind: wire.KindReport, Phrase: &wire.Phrase{Code: "summary.runner_away", Text: runner.Machine},
			Facts:     []wire.Fact{{Phrase: wire.Phrase{Code: "fact.runner_away"}}},
			SessionID: session.ID, ProjectID: session.ProjectID, Branch: session.Branch, Host: session.Host,
		}
		terms := lifecycle.Terms{Panel: tx.settings.PanelForKey(runner.Key, nil)}
		if err := tx.openOwn(&store.Request{Key: runner.Key, Action: action}, tx.settings.keys.Key(runner.Key).Tier, terms); err != nil {
			tx.service.log.Warn("cannot report that a runner has gone away", "key", runner.Key, "error", err)
		}
	}
}

// leftUndone returns a runner's sessions that were at work or, if none was, the first of its queue.
// The queue goes on by itself when the runner is back, so one mail is enough for it.
func (tx *transaction) leftUndone(runner store.Runner) []store.Session {
	var begun, queued []store.Session
	for _, id := range runner.Working {
		switch session, _ := tx.Session(runner.Key, id); {
		case session.Runner != runner.ID || session.Stopped() || session.Ended:
		case session.RunState == wire.SessionQueued:
			queued = append(queued, session)
		default:
			begun = append(begun, session)
		}
	}
	if len(begun) == 0 && len(queued) > 0 {
		return queued[:1]
	}
	return begun
}

// openOwn opens a request that the daemon makes in the name of a runner's key.
func (tx *transaction) openOwn(r *store.Request, tier config.Tier, terms lifecycle.Terms) error {
	if err := text.WordPhrases(&r.Action); err != nil {
		return Invalid(err.Error())
	}
	r.RelayKey, terms.JudgedUnder = newRelayKey(), tx.settings.digest
	session, _ := tx.Session(r.Key, r.SessionID)
	return tx.open(r, session, lifecycle.Judgement{Outcome: lifecycle.Outcome{Status: store.Pending}, Tier: tier, Terms: terms}, 0)
}
