package daemon

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

func push(session, folder, description string) wire.Request {
	request := bash(session, "git push")
	request.Cwd, request.Why = folder, description
	request.Arguments = json.RawMessage(fmt.Sprintf(`{"command":"git push","description":%q}`, description))
	return request
}

// park asks as a runner's agent does.
func (l *lab) park(request wire.Request) wire.Approval {
	l.Helper()
	c, err := client.New(client.Config{URL: l.daemon.URL(), Key: "agent", ParkAfter: time.Nanosecond})
	l.must(err)
	defer c.Close()
	approval, err := c.Ask(l.Context(), request)
	l.must(err)
	if !approval.Parked || approval.Allowed || !strings.Contains(approval.Reason, "do not work round it") {
		l.Fatalf("got %+v; want it parked", approval)
	}
	return approval
}

func TestTheYesToAParkedCallLetsExactlyThatCallPassOnce(t *testing.T) {
	l := newLab(t)
	r := l.runner("s", "other")
	parked := l.park(push("s", "/shop", "Push it"))
	if again := l.park(push("s", "/shop", "Try the push again")); again.ID != parked.ID {
		t.Errorf("the repeated call is the new request %s", again.ID)
	}
	report := l.ask(reportOf("s", "all else is done"))
	if mail := l.awaitMail(alice, report, store.MailRequest); !strings.Contains(mail.Text, "run git push") {
		t.Errorf("the report does not list what is parked:\n%s", mail.Text)
	}
	l.reply(alice, parked, "allow")
	if order := r.take(wire.OrderMessage); !order.Outcome || !strings.Contains(order.Text, "approved: git push") {
		t.Errorf("the agent is told %+v", order)
	}
	l.want(report, wire.StatusSent, "")
	var retried wire.Approval
	if l.call("agent", "POST", "/api/v1/approvals/"+parked.ID+"/park", "", &retried); retried.Allowed || !retried.Parked {
		t.Errorf("a caller that missed the parking is told %+v, and would run the call a second time", retried)
	}

	forced := push("s", "/shop", "Push it")
	forced.Command += " --force"
	for _, different := range []wire.Request{forced, push("s", "/blog", "Push it"), push("other", "/shop", "Push it")} {
		l.wantPending(l.ask(different))
	}
	repeated := push("s", "/shop", "As approved")
	repeated.Worktrees = []string{"/shop", "/work/another-task"}
	if passed := l.want(l.ask(repeated), wire.StatusApproved, wire.ViaHuman, parked.ID); passed.DecidedBy != alice {
		t.Errorf("it was decided by %s", passed.DecidedBy)
	}
	l.wantPending(l.ask(push("s", "/shop", "As approved")))
}

func TestTheYesToAParkedCallDoesNotOutlastItsGrounds(t *testing.T) {
	for name, lapse := range map[string]func(*lab, wire.Approval){
		"an hour": func(l *lab, _ wire.Approval) { l.jump(time.Hour) },
		"a stop": func(l *lab, a wire.Approval) {
			_, err := l.as("admin").StopSession(l.Context(), "", "s")
			l.must(err)
			l.resume(a)
		},
		"its approver": func(l *lab, _ wire.Approval) { l.cfg.Approvers = []string{bob}; l.reload() },
		"its quorum":   func(l *lab, _ wire.Approval) { l.cfg.Approvers, l.cfg.Quorum = []string{alice, bob}, 2; l.reload() },
		"a restore": func(l *lab, _ wire.Approval) {
			_, _, err := l.daemon.service.Disarm(l.Context())
			l.must(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			r := l.runner("s")
			parked := l.park(push("s", "/shop", ""))
			l.reply(alice, parked, "allow")
			r.take(wire.OrderMessage)
			lapse(l, parked)
			l.wantPending(l.ask(push("s", "/shop", "")))
		})
	}
}

func TestARefusalOfAParkedCallIsToldAndASixthCallWaits(t *testing.T) {
	l := newLab(t)
	r := l.runner("s")
	var first wire.Approval
	for i := range wire.MaxParked {
		first = l.park(bash("s", fmt.Sprint("git push origin b", i)))
	}
	parks := func(a wire.Approval) bool {
		l.call("agent", "POST", "/api/v1/approvals/"+a.ID+"/park", "", &a)
		return a.Parked
	}
	sixth := l.ask(bash("s", "npm publish"))
	if parks(sixth) || parks(l.ask(bash("held by no runner", "npm publish"))) {
		t.Error("it was parked")
	}
	l.reply(alice, first, "No, rebase it first.")
	if order := r.take(wire.OrderMessage); !strings.Contains(order.Text, "Refused by") || !strings.Contains(order.Text, "rebase it first") {
		t.Errorf("the agent is told %q", order.Text)
	}
	if !parks(sixth) {
		t.Error("the sixth call still cannot be parked")
	}
}
