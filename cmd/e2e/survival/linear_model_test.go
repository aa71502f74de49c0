package survival

import (
	"fmt"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// verdict is a request's state in the model. Its zero value is a request not yet made.
type verdict struct {
	id     string
	status wire.Status
	by     string
}

func verdictOf(a wire.Approval) verdict { return verdict{a.ID, a.Status, a.DecidedBy} }

type verb string

const (
	verbCreate verb = "create"
	verbGet    verb = "get"
	verbDecide verb = "decide"
	verbCancel verb = "cancel"
	verbReply  verb = "reply"
	// verbExpire is the daemon's own doing, at some moment from the deadline on.
	verbExpire verb = "expire"
)

type attempt struct {
	verb verb
	// status and by are what it leaves, if it wins.
	status wire.Status
	by     string
	// late is set if it began after the deadline, and so may not win.
	late bool
}

// result is what an attempt was told: the request over HTTP, and an acknowledgement by mail.
type result struct {
	won bool
	saw verdict
	ack store.MailKind
}

// oneRequest is the promise: it is made once, the first attempt in time settles it, and all others learn of that.
var oneRequest = porcupine.Model{
	Init: func() any { return verdict{} },
	Step: func(state, input, output any) (bool, any) {
		return advance(state.(verdict), input.(attempt), output.(result))
	},
}

func advance(state verdict, in attempt, out result) (legal bool, next verdict) {
	if in.verb == verbCreate && state.id == "" {
		return out.saw.id != "" && out.saw.status == wire.StatusPending, out.saw
	}
	if in.verb == verbCreate || in.verb == verbGet {
		return out.saw == state, state
	}
	open := state.status == wire.StatusPending
	if next = state; open {
		next.status, next.by = in.status, in.by
	}
	switch {
	case state.id == "" || (open && in.late):
		return false, state
	case in.verb == verbExpire:
		return true, next
	case in.verb != verbReply:
		return out.won == open && out.saw == next, next
	case open:
		return out.ack == store.AckCounted, next
	case state.status == wire.StatusExpired:
		return out.ack == store.AckTooLate, next
	}
	return out.ack == store.AckAlreadyDecided, next
}

func describe(history []porcupine.Operation) (text string) {
	for _, op := range history {
		text += fmt.Sprintf("\n%10d to %10d ns: %+v was told %+v", op.Call-history[0].Call, op.Return-history[0].Call, op.Input, op.Output)
	}
	return text
}

func TestTheModelRefusesBrokenHistories(t *testing.T) {
	pending, approved := verdict{"a", wire.StatusPending, ""}, verdict{"a", wire.StatusApproved, "admin"}
	cancelled := verdict{"a", wire.StatusDenied, "system"}
	create, get := attempt{verb: verbCreate}, attempt{verb: verbGet}
	approve, cancel := attempt{verbDecide, wire.StatusApproved, "admin", false}, attempt{verbCancel, wire.StatusDenied, "system", false}
	yes := attempt{verbReply, wire.StatusApproved, "alice", false}
	op := func(from, to int64, in attempt, out result) porcupine.Operation {
		return porcupine.Operation{Call: from, Return: to, Input: in, Output: out}
	}
	made, won := op(0, 1, create, result{saw: pending}), op(2, 5, approve, result{won: true, saw: approved})
	for name, c := range map[string]struct {
		history []porcupine.Operation
		legal   bool
	}{
		"a winner and a loser":        {[]porcupine.Operation{made, won, op(3, 4, cancel, result{saw: approved})}, true},
		"a read during the decision":  {[]porcupine.Operation{made, won, op(3, 4, get, result{saw: pending})}, true},
		"a stale read":                {[]porcupine.Operation{made, won, op(6, 7, get, result{saw: pending})}, false},
		"two winners":                 {[]porcupine.Operation{made, won, op(3, 4, cancel, result{won: true, saw: cancelled})}, false},
		"a reply that also counted":   {[]porcupine.Operation{made, won, op(3, 4, yes, result{ack: store.AckCounted})}, false},
		"a lost reply":                {[]porcupine.Operation{made, op(2, 3, yes, result{ack: store.AckCounted}), op(4, 5, get, result{saw: pending})}, false},
		"an approval from nobody":     {[]porcupine.Operation{made, op(2, 3, get, result{saw: approved})}, false},
		"a retry that made a second":  {[]porcupine.Operation{made, op(0, 1, create, result{saw: verdict{"b", wire.StatusPending, ""}})}, false},
		"a win after the deadline":    {[]porcupine.Operation{made, op(2, 3, attempt{verbDecide, wire.StatusApproved, "admin", true}, won.Output.(result))}, false},
		"an expiry before its moment": {[]porcupine.Operation{made, op(2, 3, yes, result{ack: store.AckTooLate}), op(4, 5, attempt{verb: verbExpire, status: wire.StatusExpired}, result{})}, false},
	} {
		if legal := porcupine.CheckOperations(oneRequest, c.history); legal != c.legal {
			t.Errorf("%s: linearizable is %t", name, legal)
		}
	}
}
