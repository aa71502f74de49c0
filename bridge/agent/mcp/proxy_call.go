package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// call is one tool call. A client that repeats it while a person is asked joins it: one yes runs it once, and all get the result.
type call struct {
	// what is the tool and its arguments.
	what     string
	askers   []asker
	withdraw context.CancelFunc
	// sentAs is the id under which the server has it, once it does.
	sentAs json.RawMessage
	// beats counts the notices of progress that were sent while it waited.
	beats float64
}

// asker is one of the client's requests for a call.
type asker struct {
	id, progressToken json.RawMessage
	message           adapt.Fields
}

// continuation lets a call be repeated once, with the input that the server has asked for.
type continuation struct{ what, state string }

// maxUnfinished bounds the continuations that no client has taken up.
const maxUnfinished = 100

func (p *proxy) begin(ctx context.Context, m adapt.Fields) {
	params, unambiguous := object(m["params"])
	var arguments, meta adapt.Fields
	_ = json.Unmarshal(params["_meta"], &meta) // it may be absent
	tool := stringIn(params, "name")
	if !m.Has("id") || !unambiguous || tool == "" || params.Has("arguments") && json.Unmarshal(params["arguments"], &arguments) != nil {
		p.fail(m["id"], invalidParams, "a tool call needs an id, one name, and at most one object of arguments")
		return
	}
	if params.Has("arguments") { // the server gets what was judged, even if a name came twice
		params["arguments"] = arguments.JSON()
		m["params"] = params.JSON()
	}
	from := asker{m["id"], meta["progressToken"], m}
	c := &call{what: tool + "\n" + string(arguments.JSON()), askers: []asker{from}}

	p.mu.Lock()
	defer p.mu.Unlock()
	waiting := slices.IndexFunc(p.calls, func(other *call) bool { return other.what == c.what && other.sentAs == nil })
	continued := slices.Index(p.unfinished, continuation{c.what, stringIn(params, "requestState")})
	switch {
	case ctx.Err() != nil:
	case continued >= 0 && (params.Has("inputResponses") || params.Has("requestState")):
		p.unfinished = slices.Delete(p.unfinished, continued, continued+1)
		c.withdraw, p.calls = func() {}, append(p.calls, c)
		p.judging.Go(func() { p.conclude(c, wire.Approval{Allowed: true}) })
	case waiting >= 0:
		p.calls[waiting].askers = append(p.calls[waiting].askers, from)
	default:
		request := adapt.ForeignCall("mcp__"+p.Name+"__"+tool, arguments, p.cwd)
		if p.readOnly[tool] {
			request = adapt.Explain(request, adapt.Say(adapt.CodeReadOnlyHint, ""))
		}
		ctx, c.withdraw = context.WithCancel(ctx)
		p.calls = append(p.calls, c)
		p.judging.Go(func() { p.judge(ctx, c, request) })
	}
}

func (p *proxy) judge(ctx context.Context, c *call, request wire.Request) {
	defer c.withdraw()
	request.DropsNote = true // the result is the server's, and is not touched
	outcome := make(chan wire.Approval, 1)
	go func() { outcome <- adapt.Ask(ctx, p.Daemon, p.Base, request) }()
	for pause := time.Second; ; pause = progressEvery {
		select {
		case approval := <-outcome:
			p.conclude(c, approval)
			return
		case <-time.After(pause):
			p.beat(c)
		}
	}
}

// conclude hands the call to the server, or tells the client why not.
func (p *proxy) conclude(c *call, approval wire.Approval) {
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
	content := adapt.Fields{"type": wire.Text("text"), "text": wire.Text("mayi denied this call. " + adapt.Refusal(approval))}
	result := adapt.Fields{"resultType": wire.Text("complete"), "isError": json.RawMessage("true"), "content": json.RawMessage("[" + string(content.JSON()) + "]")}
	for _, each := range askers {
		p.send(adapt.Fields{"id": each.id, "result": result.JSON()})
	}
}

// forget is called with mu held.
func (p *proxy) forget(c *call) {
	p.calls = slices.DeleteFunc(p.calls, func(other *call) bool { return other == c })
}

// cancel reports whether the notice is spent, so that the server need not hear it.
func (p *proxy) cancel(notice adapt.Fields) bool {
	params, _ := object(notice["params"])
	cancelled := func(a asker) bool { return sameID(a.id, params["requestId"]) }
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.calls, func(c *call) bool { return slices.ContainsFunc(c.askers, cancelled) })
	if i < 0 {
		return false
	}
	c := p.calls[i]
	c.askers = slices.DeleteFunc(slices.Clone(c.askers), cancelled)
	if len(c.askers) > 0 {
		return true
	}
	c.withdraw()
	p.forget(c)
	return c.sentAs == nil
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
	if result, _ := object(response["result"]); stringIn(result, "resultType") == "input_required" {
		p.unfinished = append(p.unfinished[max(0, len(p.unfinished)-maxUnfinished):], continuation{c.what, stringIn(result, "requestState")})
	}
	for _, each := range c.askers {
		ids = append(ids, each.id)
	}
	return ids, len(ids) != 1 || !sameID(ids[0], c.sentAs)
}

// beat keeps a host from taking a long wait for a dead server.
func (p *proxy) beat(c *call) {
	p.mu.Lock()
	c.beats++
	askers, beats := c.askers, c.beats
	p.mu.Unlock()
	for _, each := range askers {
		if each.progressToken != nil {
			params := adapt.Fields{"progressToken": each.progressToken, "progress": number(beats), "message": wire.Text("Waiting for approval")}
			p.send(adapt.Fields{"method": wire.Text("notifications/progress"), "params": params.JSON()})
		}
	}
}

// continueProgress lifts the server's figures above ours, since progress must rise.
func (p *proxy) continueProgress(notice adapt.Fields, line []byte) []byte {
	params, _ := object(notice["params"])
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.calls, func(c *call) bool {
		return c.beats > 0 && slices.ContainsFunc(c.askers, func(a asker) bool { return sameID(a.progressToken, params["progressToken"]) })
	})
	if i < 0 {
		return line
	}
	for _, name := range []string{"progress", "total"} {
		var value float64
		if params.Has(name) && json.Unmarshal(params[name], &value) == nil {
			params[name] = number(value + p.calls[i].beats + 1)
		}
	}
	notice = maps.Clone(notice)
	notice["params"] = params.JSON()
	return append(notice.JSON(), '\n')
}
