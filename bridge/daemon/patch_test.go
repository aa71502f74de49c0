package daemon

import (
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

func withCommits(request wire.Request) wire.Request {
	request.Commits = []wire.CommitRange{{Dir: "/srv/shop", Tips: []string{"1111111111111111111111111111111111111111"}}}
	return request
}

func TestARunnerIsWokenForAPatchAndAskedOnce(t *testing.T) {
	l := newLab(t)
	r, agent := l.runner("s"), l.as("agent")
	report := l.ask(withCommits(reportOf("s", "all done")))
	l.must(agent.SendPatch(t.Context(), report.ID, wire.Patch{Text: "+unasked"}))
	woken, stop := l.daemon.store.Watch(store.RunnerTopic("agent", "r1"))
	defer stop()

	l.reply(alice, report, "Diff")
	l.until("the runner to be woken", func() bool { return len(woken) > 0 })
	if orders := r.poll(0); len(orders) != 1 || orders[0].Kind != wire.OrderPatch || orders[0].ID != report.ID {
		t.Fatalf("the orders are %+v", orders)
	}
	l.must(agent.SendPatch(t.Context(), report.ID, wire.Patch{Text: "+RATE = 0.02\n+password = xK9vQ2mZr7Lp4w", Stale: true}))
	l.nth(alice, 1, store.MailPatch, "+RATE = 0.02", "masked", "has changed or gone")
	l.reply(alice, report, "差异")
	l.nth(alice, 2, store.MailPatch, "+RATE = 0.02")
	r.wantNone()
	l.wantPending(report)
}

func TestAPatchThatNobodySendsIsSaidToBeGone(t *testing.T) {
	l := newLab(t)
	a := l.ask(withCommits(bash("s", "git push")))
	l.reply(alice, a, "diff")
	l.until("the patch to be wanted", func() bool { return l.get(a).PatchWanted })
	l.jump(time.Minute)
	l.nth(alice, 1, store.MailPatch, "can no longer be had", "still waits")
	l.until("the wish to end", func() bool { return !l.wantPending(a).PatchWanted })
}
