package mcp

import (
	"encoding/json"
	"slices"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// beat keeps a host from taking a long wait for a dead server.
func (p *proxy) beat(c *call) {
	p.mu.Lock()
	c.beats++
	askers, beats := c.askers, c.beats
	p.mu.Unlock()
	for _, each := range askers {
		if each.progressToken != nil {
			params := adapt.Fields{"progressToken": each.progressToken, "progress": adapt.JSON(beats), "message": wire.Text("Waiting for approval")}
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
			params[name] = adapt.JSON(value + p.calls[i].beats + 1)
		}
	}
	notice["params"] = params.JSON()
	return append(notice.JSON(), '\n')
}
