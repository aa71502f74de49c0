package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// call is one tool call. A client that repeats it while a person is asked joins it: one yes runs it once, and all get the result.
type call struct {
	// what is the tool and its arguments.
	what   string
	askers []asker
	// waiting is set if a person was asked.
	waiting *waiting
	// sentAs is the id under which the server has it, once it does.
	sentAs json.RawMessage
	// beats counts the notices of progress that were sent while it waited.
	beats float64
}

// waiting is the request that a person was asked about.
type waiting struct {
	requestID string
	withdraw  context.CancelFunc
	// over is closed once the call is concluded or withdrawn.
	over <-chan struct{}
}

// asker is one of the client's requests for a call.
type asker struct {
	id, progressToken json.RawMessage
	message           adapt.Fields
	wantsTask         bool
}

// continuation lets a call be repeated once, with the input that the server has asked for.
type continuation struct{ what, state string }

// maxUnfinished bounds the continuations that no client has taken up.
const maxUnfinished = 100

func (p *proxy) begin(ctx context.Context, m adapt.Fields) {
	params, unambiguous := object(m["params"])
	var arguments, meta adapt.Fields
	_ = json.Unmarshal(params["_meta"], &meta) // it may be absent
	tool := params.Text("name")
	if !m.Has("id") || !unambiguous || tool == "" || params.Has("arguments") && json.Unmarshal(params["arguments"], &arguments) != nil {
		p.fail(m["id"], invalidParams, "a tool call needs an id, one name, and at most one object of arguments")
		return
	}
	if params.Has("arguments") { // the server gets what was judged, even if a name came twice
		params["arguments"] = arguments.JSON()
		m["params"] = params.JSON()
	}
	c := &call{what: tool + "\n" + string(arguments.JSON()), askers: []asker{{m["id"], meta["progressToken"], m, params.Has("task")}}}
	if ctx.Err() != nil || p.join(c) {
		return
	}
	request, refusal := adapt.Prepare(p.Base, p.request(tool, arguments))
	switch {
	case refusal != nil:
		p.conclude(c, *refusal)
	case p.continues(c, params) && p.objection(ctx, request) == "":
		p.conclude(c, wire.Approval{Allowed: true})
	default:
		p.judge(ctx, c, request)
	}
}

// join reports whether c repeats a call about which a person is being asked, and so becomes part of it. Otherwise it is listed by itself.
func (p *proxy) join(c *call) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.calls, func(other *call) bool { return other.what == c.what && other.sentAs == nil })
	if i < 0 {
		p.calls = append(p.calls, c)
		return false
	}
	p.calls[i].askers = append(p.calls[i].askers, c.askers...)
	return true
}

func (p *proxy) request(tool string, arguments adapt.Fields) wire.Request {
	request := adapt.ForeignCall("mcp__"+p.Name+"__"+tool, arguments, p.cwd)
	request.DropsNote = true // the result is the server's, and is not touched
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.readOnly[tool] {
		return adapt.Note(request, "fact.read_only_hint", "")
	}
	return request
}

// continues reports whether c brings the input for which the server has asked in an approved call. That holds once.
func (p *proxy) continues(c *call, params adapt.Fields) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.unfinished, continuation{c.what, params.Text("requestState")})
	if i < 0 || !params.Has("inputResponses") && !params.Has("requestState") {
		return false
	}
	p.unfinished = slices.Delete(p.unfinished, i, i+1)
	return true
}

// objection says why what was approved may not go on: the session is stopped, a rule now refuses it, or the daemon cannot say.
func (p *proxy) objection(ctx context.Context, request wire.Request) string {
	switch now, err := p.Daemon.Explain(ctx, request); {
	case err != nil:
		return "The mayi daemon gave no answer: " + err.Error()
	case now.Status != wire.StatusApproved && now.Status != wire.StatusPending:
		return adapt.Refusal(wire.Approval{Reason: now.Reason})
	}
	return ""
}

// mayUpdateTask refuses input for a task of a stopped session. It is put as a question, to which no rule applies.
func (p *proxy) mayUpdateTask(ctx context.Context, m adapt.Fields) bool {
	objection := p.objection(ctx, wire.Request{Summary: "tasks/update", Kind: wire.KindUserInput, SessionID: p.Base.SessionID})
	if objection != "" {
		p.fail(m["id"], denied, objection)
	}
	return objection == ""
}

// judge returns once the call is concluded or a person is asked, so that calls which need nobody keep their order.
func (p *proxy) judge(ctx context.Context, c *call, request wire.Request) {
	approval, _ := p.Daemon.Submit(ctx, request) // the approval's reason tells of any error
	if approval.Status != wire.StatusPending {
		p.conclude(c, approval)
		return
	}
	ctx, withdraw := context.WithCancel(ctx)
	p.mu.Lock()
	c.waiting = &waiting{approval.ID, withdraw, ctx.Done()}
	p.mu.Unlock()
	p.judging.Go(func() {
		defer withdraw()
		outcome := p.await(ctx, c, approval)
		if outcome.Allowed {
			p.letEarlierGo(ctx, c)
		}
		p.conclude(c, outcome)
	})
}

func (p *proxy) await(ctx context.Context, c *call, pending wire.Approval) wire.Approval {
	outcome := make(chan wire.Approval, 1)
	go func() {
		approval, _ := p.Daemon.Await(ctx, pending) // the approval's reason tells of any error
		outcome <- approval
	}()
	for pause := time.Second; ; pause = progressEvery {
		select {
		case approval := <-outcome:
			return approval
		case <-time.After(pause):
			p.beat(c)
		}
	}
}

// letEarlierGo waits for the calls before c that are approved too: one "always" may release several at once.
func (p *proxy) letEarlierGo(ctx context.Context, c *call) {
	p.mu.Lock()
	var earlier []*waiting
	for _, other := range p.calls[:max(0, slices.Index(p.calls, c))] {
		if other.sentAs == nil && other.waiting != nil {
			earlier = append(earlier, other.waiting)
		}
	}
	p.mu.Unlock()
	for _, other := range slices.Backward(earlier) {
		if now, _ := p.Daemon.Get(ctx, other.requestID, 0); now.Allowed {
			<-other.over // and that one has waited for those before it
			return
		}
	}
}

// conclude hands the call to the server, or tells the client why not.
func (p *proxy) conclude(c *call, approval wire.Approval) {
	p.forwarding.Lock()
	defer p.forwarding.Unlock()
	p.mu.Lock()
	askers := c.askers
	if approval.Allowed && len(askers) > 0 {
		latest := askers[len(askers)-1]
		c.sentAs = latest.id
		p.mu.Unlock()
		_, _ = p.server.Write(append(latest.message.JSON(), '\n')) // Read reports a server that has gone
		return
	}
	p.forget(c)
	p.mu.Unlock()
	for _, each := range askers {
		p.refuse(each, adapt.Refusal(approval))
	}
}

// refuse answers with a tool's failure, which the model reads. A client that expects a task
// would take that for a malformed answer and lose the reason, so it gets an error.
func (p *proxy) refuse(to asker, reason string) {
	if to.wantsTask {
		p.fail(to.id, denied, "this call was denied. "+reason)
		return
	}
	content := adapt.Fields{"type": wire.Text("text"), "text": wire.Text("mayi denied this call. " + reason)}
	result := adapt.Fields{"resultType": wire.Text("complete"), "isError": json.RawMessage("true"), "content": json.RawMessage("[" + string(content.JSON()) + "]")}
	p.send(adapt.Fields{"id": to.id, "result": result.JSON()})
}

// forget is called with mu held.
func (p *proxy) forget(c *call) {
	p.calls = slices.DeleteFunc(p.calls, func(other *call) bool { return other == c })
}

// cancel reports whether the notice is about a tool call, and so is dealt with.
// The server hears of it once nobody wants the call, under the id by which it knows it.
func (p *proxy) cancel(notice adapt.Fields) bool {
	params, _ := object(notice["params"])
	p.forwarding.Lock()
	defer p.forwarding.Unlock()
	sentAs, found := p.leave(params["requestId"])
	if sentAs != nil {
		params["requestId"] = sentAs
		notice["params"] = params.JSON()
		_, _ = p.server.Write(append(notice.JSON(), '\n')) // Read reports a server that has gone
	}
	return found
}

// leave takes an asker from its call. If it was the last, and the server has the call, sentAs is its id there.
func (p *proxy) leave(id json.RawMessage) (sentAs json.RawMessage, found bool) {
	leaves := func(a asker) bool { return sameID(a.id, id) }
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.calls, func(c *call) bool { return slices.ContainsFunc(c.askers, leaves) })
	if i < 0 {
		return nil, false
	}
	c := p.calls[i]
	c.askers = slices.DeleteFunc(slices.Clone(c.askers), leaves)
	if len(c.askers) > 0 {
		return nil, true
	}
	if c.waiting != nil {
		c.waiting.withdraw()
	}
	p.forget(c)
	return c.sentAs, true
}

// sameID allows for a peer that spells a string with other escapes.
func sameID(a, b json.RawMessage) bool {
	var left, right string
	return len(a) > 0 && bytes.Equal(a, b) || json.Unmarshal(a, &left) == nil && json.Unmarshal(b, &right) == nil && left == right && left != ""
}

// finish notes the server's response to a call. If the call was repeated, it returns the ids that are to get it.
func (p *proxy) finish(response adapt.Fields) (ids []json.RawMessage, repeated bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.calls, func(c *call) bool { return sameID(c.sentAs, response["id"]) })
	if i < 0 {
		return nil, false
	}
	c := p.calls[i]
	p.forget(c)
	if result, _ := object(response["result"]); result.Text("resultType") == "input_required" {
		p.unfinished = append(p.unfinished[max(0, len(p.unfinished)-maxUnfinished):], continuation{c.what, result.Text("requestState")})
	}
	for _, each := range c.askers {
		ids = append(ids, each.id)
	}
	return ids, len(ids) != 1 || !sameID(ids[0], c.sentAs)
}
