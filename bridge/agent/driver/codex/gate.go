package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/wire"
)

// gate follows what the server says, and answers its approval requests.
type gate struct {
	Options
	server *appServer
	// tell, if set, gives the model the reason for a refusal, or the note of a yes.
	tell func(context.Context, scope, wire.Approval)

	ctx         context.Context
	withdrawAll context.CancelFunc
	answering   sync.WaitGroup

	mu sync.Mutex
	// pending is keyed by JSON-RPC id, since one item may ask several times.
	pending map[string]*pendingRequest
	// started holds open commands and file changes. A request names no file, and need not name its command.
	started map[item]action
	// folders holds each thread's cwd.
	folders map[string]string
	// goal is the prompt of the turn, where mayi gave it.
	goal string
}

type pendingRequest struct{ withdraw context.CancelFunc }

type item struct{ thread, id string }

// action is what an item would do.
type action struct {
	Command, Cwd string
	Changes      []fileChange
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
	} `json:"item"`
	OfThread struct{ ID, Cwd string } `json:"thread"`
}

func newGate(ctx context.Context, server *appServer, options Options) *gate {
	g := &gate{
		Options: options, server: server,
		pending: map[string]*pendingRequest{}, started: map[item]action{}, folders: map[string]string{},
	}
	g.ctx, g.withdrawAll = context.WithCancel(ctx)
	return g
}

// close withdraws every request, and returns once the daemon knows.
func (g *gate) close() {
	g.withdrawAll()
	g.answering.Wait()
}

// take reports whether the gate will answer m. It must see every message of the server, in order.
func (g *gate) take(m message) bool {
	answer := g.answerer(m.Method)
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
	ctx, withdraw := context.WithCancel(g.ctx)
	request := &pendingRequest{withdraw}
	g.mu.Lock()
	g.forget(m.ID)
	g.pending[string(m.ID)] = request
	g.mu.Unlock()
	g.answering.Go(func() {
		defer withdraw()
		result := answer(ctx, about, params)
		if g.settle(m.ID, request) {
			g.server.send(outgoing{ID: m.ID, Result: result})
		}
	})
	return true
}

// settle reports whether the server still wants an answer to the request.
func (g *gate) settle(id json.RawMessage, request *pendingRequest) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pending[string(id)] != request {
		return false
	}
	delete(g.pending, string(id))
	return true
}

func (g *gate) waitsFor(id json.RawMessage) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.pending[string(id)] != nil
}

func (g *gate) follow(m message) {
	var n news
	switch m.Method {
	case "":
		_ = json.Unmarshal(m.Result, &n) // only a thread's result matters
	case "thread/started", "item/started", "item/fileChange/patchUpdated", "item/completed", "turn/completed", "serverRequest/resolved":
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
		if n.Started.Type == "fileChange" || n.Started.Type == "commandExecution" {
			g.started[item{n.Thread, n.Started.ID}] = n.Started.action
		}
	case "item/fileChange/patchUpdated":
		g.started[item{n.Thread, n.Item}] = action{Changes: n.Changes}
	case "item/completed":
		delete(g.started, item{n.Thread, n.Started.ID})
	case "turn/completed": // a cancelled item never completes
		maps.DeleteFunc(g.started, func(key item, _ action) bool { return key.thread == n.Thread })
	case "serverRequest/resolved":
		g.forget(n.RequestID)
	}
}

// forget withdraws a request, if it is pending, and sends the server no answer to it. The caller holds mu.
func (g *gate) forget(id json.RawMessage) {
	if request := g.pending[string(id)]; request != nil {
		request.withdraw()
		delete(g.pending, string(id))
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
	request.SessionID, request.DropsNote, request.DropsReason = about.Thread, g.tell == nil, g.tell == nil
	g.mu.Lock()
	request.Goal, request.Root = g.goal, origin.Root(g.folders[about.Thread])
	g.mu.Unlock()
	approval := adapt.Ask(ctx, g.Daemon, g.Base, request)
	approval.Summary = cmp.Or(approval.Summary, adapt.Name(request))
	g.report(fmt.Sprintf("%s: %s (%s). %s", approval.Summary, approval.Status, approval.Via, approval.Reason))
	if !approval.Allowed && approval.Status != wire.StatusAnswered || approval.Remark != "" {
		g.passOn(ctx, about, approval)
	}
	return approval
}

// decline stands for a request that cannot be put to a person.
func (g *gate) decline(ctx context.Context, about scope, what, why string) {
	g.report(fmt.Sprintf("%s: declined. %s", what, why))
	approval := adapt.Refuse(why)
	approval.Summary = what
	g.passOn(ctx, about, approval)
}

func (g *gate) passOn(ctx context.Context, about scope, outcome wire.Approval) {
	if g.tell != nil && ctx.Err() == nil {
		g.tell(ctx, about, outcome)
	}
}

func (g *gate) report(line string) {
	if g.Report != nil {
		g.Report(line)
	}
}
