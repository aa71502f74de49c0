package codex

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// granted is the answer to a request for permissions. An empty profile refuses.
type granted struct {
	Permissions json.RawMessage `json:"permissions"`
	Scope       string          `json:"scope"`
}

// profile is read only for a summary and for rules. The person is shown the whole of its JSON.
type profile struct {
	Network    struct{ Enabled bool }
	FileSystem struct {
		Read, Write []string
		Entries     []struct {
			Path   struct{ Type, Path string }
			Access string
		}
	}
}

func (g *gate) permissions(ctx context.Context, about scope, params adapt.Fields) any {
	answer := granted{Permissions: json.RawMessage("{}"), Scope: "turn"}
	var asked profile
	if json.Unmarshal(params["permissions"], &asked) != nil {
		g.decline(ctx, about, "Widen the sandbox", "The request did not say how, so nobody was asked.")
		return answer
	}
	request := asked.request()
	request.Cwd = g.folder(about, params)
	if g.ask(ctx, about, adapt.WithArguments(request, params)).Allowed {
		answer.Permissions = params["permissions"]
	}
	return answer
}

// request has paths for deny and ask rules. No rule allows a request of this kind by its paths.
func (p profile) request() wire.Request {
	request := wire.Request{Phrase: adapt.Say("summary.widen_sandbox", ""), Kind: wire.KindPermissions, Tool: permissionsTool}
	const maxListed = 20
	want := func(code, path string) {
		listed := slices.ContainsFunc(request.Phrase.Items, func(item wire.Phrase) bool { return item.Code == code && item.Text == path })
		if !listed && len(request.Phrase.Items) < maxListed {
			request.Phrase.Items = append(request.Phrase.Items, wire.Phrase{Code: code, Text: path})
		}
		if path != "" && len(request.Paths) <= wire.MaxPaths && !slices.Contains(request.Paths, path) {
			request.Paths = append(request.Paths, path)
		}
	}
	if p.Network.Enabled {
		want("summary.item_network", "")
	}
	for _, path := range p.FileSystem.Write {
		want("summary.item_write", path)
	}
	for _, path := range p.FileSystem.Read {
		want("summary.item_read", path)
	}
	for _, entry := range p.FileSystem.Entries {
		if entry.Path.Type != "path" {
			entry.Path.Path = ""
		}
		if entry.Access == "read" {
			want("summary.item_read", entry.Path.Path)
		} else {
			want("summary.item_write", entry.Path.Path) // an access that is not known is taken at its worst
		}
	}
	return request
}
