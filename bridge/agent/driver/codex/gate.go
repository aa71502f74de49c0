package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

// owner is what differs between the proxy and the driver.
type owner interface {
	ask(context.Context, scope, wire.Request) wire.Approval
	// report tells of a request that was declined without asking.
	report(line string)
	// passOn gives the model the reason for a refusal, or the note of a yes.
	passOn(context.Context, scope, wire.Approval)
	// answerLate gives the model an answer that came after its turn had ended.
	answerLate(ctx context.Context, about scope, text string)
}

// gate follows what the server says, and answers its approval requests.
type gate struct {
	owner  owner
	server *rpc.Peer

	ctx         context.Context
	withdrawAll context.CancelFunc
	answering   sync.WaitGroup
	// calmer is signalled when busy may have become false.
	calmer chan struct{}
	// pending goes by JSON-RPC id, since one item may ask several times.
	pending rpc.Pending

	mu sync.Mutex
	// started holds the open items. A request names no file, and need not name its command.
	started map[item]action
	// passed holds the open items that the driver's hook has let through.
	passed map[item]wire.Request
	// These are keyed by thread: its cwd, the turn that runs, and the failures in a row.
	folders, turns map[string]string
	retries        map[string]int
	// asides counts the mails for which the server does not wait.
	asides int
}

type item struct{ thread, id string }

// action is what an item would do.
type action struct {
	Command, Cwd string
	Changes      []fileChange
	Server, Tool string
	Query        string
}

func (a action) mcpTool() string {
	if a.Server == "" {
		return ""
	}
	return "mcp__" + a.Server + "__" + a.Tool
}

// describe is a line for the log. It is empty for an item that is no tool call.
func (a action) describe() string {
	var files []string
	for _, change := range a.Changes {
		files = append(files, change.Kind.Type+" "+change.Path)
	}
	return cmp.Or(display.WithoutShell(a.Command), strings.Join(files, ", "), a.mcpTool(), a.Tool, a.Query)
}

// scope is what a message is about.
type scope struct {
	Thread string `json:"threadId"`
	Turn   string `json:"turnId"`
	Item   string `json:"itemId"`
	// Approval is set when a request is about one step of its item, and not the item itself.
	Approval string `json:"approvalId"`
}

// news has the fields of every notification and result that the gate follows.
type news struct {
	scope
	RequestID json.RawMessage `json:"requestId"`
	Changes   []fileChange    `json:"changes"`
	Started   struct {
		ID, Type string
		action
		aside
	} `json:"item"`
	OfThread  struct{ ID, Cwd string } `json:"thread"`
	OfTurn    struct{ ID string }      `json:"turn"`
	Error     turnError
	WillRetry bool
}

func newGate(ctx context.Context, server *rpc.Peer, owner owner) *gate {
	g := &gate{
		owner: owner, server: server, calmer: make(chan struct{}, 1),
		started: map[item]action{}, passed: map[item]wire.Request{},
		folders: map[string]string{}, turns: map[string]string{}, retries: map[string]int{},
	}
	g.ctx, g.withdrawAll = context.WithCancel(ctx)
	return g
}

// take reports whether the gate will answer m. It must see every message of the server, in order.
func (g *gate) take(m rpc.Message) bool {
	answer := answerers[m.Method]
	if answer == nil || m.ID == nil {
		g.follow(m)
		return false
	}
	var about scope
	var params adapt.Fields
	if json.Unmarshal(m.Params, &about) != nil || json.Unmarshal(m.Params, &params) != nil {
		params = nil // which every answerer declines
	}
	params.WithoutNulls().Drop("threadId", "turnId", "itemId", "approvalId", "startedAtMs")
	if string(params["environmentId"]) == `"local"` {
		params.Drop("environmentId")
	}
	ctx, settle := g.pending.Begin(g.ctx, string(m.ID))
	g.answering.Go(func() {
		if result := answer(g, ctx, about, params); settle() {
			g.server.Respond(m.ID, result)
		}
	})
	return true
}

func (g *gate) follow(m rpc.Message) {
	var n news
	switch m.Method {
	case "":
		_ = json.Unmarshal(m.Result, &n) // only a thread's result matters
	case "thread/started", "item/started", "item/fileChange/patchUpdated", "item/completed", "turn/started", "turn/completed", "serverRequest/resolved", "error":
		if json.Unmarshal(m.Params, &n) != nil {
			n.Changes, n.Started.action = nil, action{} // half a patch must not be shown as the whole
		}
	default:
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if n.OfThread.Cwd != "" {
		g.folders[n.OfThread.ID] = n.OfThread.Cwd
	}
	switch m.Method {
	case "item/started":
		g.started[item{n.Thread, n.Started.ID}] = n.Started.action
		delete(g.retries, n.Thread)
	case "item/fileChange/patchUpdated":
		g.started[item{n.Thread, n.Item}] = action{Changes: n.Changes}
	case "item/completed":
		delete(g.started, item{n.Thread, n.Started.ID})
		delete(g.passed, item{n.Thread, n.Started.ID})
		if n.Started.Delivery == "async" {
			g.mailAside(n.Thread, n.Started.aside)
		}
	case "error":
		if n.WillRetry {
			g.mailRetries(n.Thread, n.Error)
		}
	case "turn/started":
		g.turns[n.Thread] = n.OfTurn.ID
	case "turn/completed": // a cancelled item never completes
		maps.DeleteFunc(g.started, func(key item, _ action) bool { return key.thread == n.Thread })
		maps.DeleteFunc(g.passed, func(key item, _ wire.Request) bool { return key.thread == n.Thread })
		delete(g.turns, n.Thread)
		child.Offer(g.calmer, struct{}{})
	case "serverRequest/resolved":
		g.pending.Withdraw(string(n.RequestID))
	}
}

func (g *gate) action(about scope) action {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.started[item{about.Thread, about.Item}]
}

// folder takes the request's own cwd from params, or else gives its thread's.
func (g *gate) folder(about scope, params adapt.Fields) string {
	if cwd, ok := params.Take("cwd"); ok {
		return cwd
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.folders[about.Thread]
}

func (g *gate) ask(ctx context.Context, about scope, request wire.Request) wire.Approval {
	approval := g.owner.ask(ctx, about, request)
	approval.Summary = cmp.Or(approval.Summary, adapt.Name(request))
	refused := !approval.Allowed && approval.Status != wire.StatusAnswered
	if (refused || adapt.Remark(approval) != "") && !approval.Stop && ctx.Err() == nil {
		g.owner.passOn(ctx, about, approval)
	}
	return approval
}

// decline stands for a request that cannot be put to a person.
func (g *gate) decline(ctx context.Context, about scope, what, why string) wire.Approval {
	g.owner.report(fmt.Sprintf("%s: declined. %s", what, why))
	approval := adapt.Refuse(why)
	approval.Summary = what
	g.owner.passOn(ctx, about, approval)
	return approval
}
