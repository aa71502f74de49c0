//go:build integration && linux

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

// syncs plays a runner that lists two projects, and returns its orders.
func (o operator) syncs(taken []string, runs ...wire.Run) []wire.Order {
	o.t.Helper()
	orders, err := o.Client(rig.AgentKey).Sync(o.t.Context(), "r1", wire.Sync{
		Machine: "laptop", Projects: []wire.Project{{Name: "blog"}, {Name: "shop"}}, Runs: runs, Taken: taken,
	}, 0)
	rig.Must(o.t, err)
	return orders
}

func TestATaskIsStartedAndSteeredFromTheConsole(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	o.open("/sessions")
	o.press("summary")
	o.awaitText("mayi projects add")
	o.syncs(nil)
	o.await(`!!document.getElementById("project")`)
	o.read(`project.selectedIndex = 2`)
	o.types("#note", "--fix the login bug")
	o.press("[name=tier]")
	o.read(`fetch(task.action, {method: "POST", body: new URLSearchParams(new FormData(task))}).then(() => task.requestSubmit())`) // twice
	o.await(says("Queued") + "&&" + within("h1", "--fix the login bug"))
	orders := o.syncs(nil)
	if len(orders) != 1 || orders[0].Project != "shop" || orders[0].Tier != "plan" || orders[0].Text != "--fix the login bug" {
		t.Fatalf("%+v", orders)
	}

	run := wire.Run{SessionID: orders[0].SessionID, State: wire.SessionActive, Host: "Claude Code"}
	o.types("#note", "Use the staging")
	o.syncs([]string{orders[0].ID}, run)
	o.awaitText("Claude Code")
	o.types("#note", " database")
	o.press("#message button")
	o.await(within("#story", "not yet delivered") + `&& note.value === ""`)
	if orders = o.syncs(nil, run); len(orders) != 1 || orders[0].Text != "Use the staging database" {
		t.Fatalf("%+v", orders)
	}
	o.syncs([]string{orders[0].ID}, run)
	o.await(within("#story", "· delivered"))

	o.types("#note", "stop")
	o.press("#message button")
	o.await(`!!document.querySelector(".pill.stopped")`)
	if orders = o.syncs(nil, run); len(orders) != 1 || orders[0].Kind != wire.OrderStop {
		t.Errorf("%+v", orders)
	}
	o.open("/sessions")
	o.want(`note.value === ""`)
}

func TestAMessageThatCannotBeSentIsKept(t *testing.T) {
	o := signedIn(t, lsPasses)
	o.passes("s", "Fix the cart")
	o.open("/sessions/" + store.SessionHandle(rig.AgentKey, "s"))
	o.types("#note", "half a thought")
	_, err := o.Client(rig.AdminKey).StopSession(t.Context(), "", "s")
	rig.Must(t, err)
	o.await(`!!document.querySelector(".pill.stopped")`)
	o.press("#message button")
	o.await(says("Nothing was sent") + `&& note.value === "half a thought"`)
}

func TestFailedAndParkedSessionsLookSoAndComeFirst(t *testing.T) {
	o := signedIn(t, lsPasses)
	o.syncs(nil, wire.Run{SessionID: "broken", State: wire.SessionFailed}, wire.Run{SessionID: "busy", State: wire.SessionActive})
	hasty, err := client.New(client.Config{URL: o.URL, Key: rig.AgentKey, ParkAfter: time.Millisecond})
	rig.Must(t, err)
	defer hasty.Close()
	if parked, _ := hasty.Ask(t.Context(), wire.Request{Summary: "Push", Command: "git push", SessionID: "busy"}); !parked.Parked {
		t.Fatalf("%+v", parked)
	}
	for i := range 70 {
		o.passes(fmt.Sprint("newer ", i), "")
	}
	o.open("/sessions")
	o.want(fmt.Sprintf(`sessions.children[0].matches("%s.parked") && sessions.children[1].matches("%s.failed")`, card("busy"), card("broken")))
	o.open("/")
	o.want(says("Parked"))
}
