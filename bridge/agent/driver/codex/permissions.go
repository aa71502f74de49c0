package codex

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/mayi/mayi/bridge/internal/adapt"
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
	if g.ask(ctx, about, adapt.Explain(request, params.String())).Allowed {
		answer.Permissions = params["permissions"]
	}
	return answer
}

// request has paths for deny and ask rules. No rule allows a request of this kind by its paths.
func (p profile) request() wire.Request {
	var wants, paths []string
	if p.Network.Enabled {
		wants = append(wants, adapt.Say(adapt.CodeItemNetwork, ""))
	}
	wanted, named := map[string]bool{}, map[string]bool{}
	want := func(access, path string) {
		if !wanted[access+" "+path] {
			wants = append(wants, access+" "+path)
		}
		if !named[path] {
			paths = append(paths, path)
		}
		wanted[access+" "+path], named[path] = true, true
	}
	for _, path := range p.FileSystem.Write {
		want("write", path)
	}
	for _, path := range p.FileSystem.Read {
		want("read", path)
	}
	for _, entry := range p.FileSystem.Entries {
		if entry.Path.Type == "path" {
			want(entry.Access, entry.Path.Path)
		} else {
			wants = append(wants, entry.Access+" other places")
		}
	}
	request := wire.Request{Summary: adapt.Say(adapt.CodeWidenSandbox, ""), Kind: wire.KindPermissions, Tool: adapt.PermissionsTool, Paths: paths}
	if len(wants) > 0 {
		list := adapt.Phrase{Text: adapt.Headline(strings.Join(wants, ", "))}
		request.Summary = adapt.Phrase{Code: adapt.CodeWidenSandboxTo, Items: []adapt.Phrase{list}}.String()
	}
	return request
}
