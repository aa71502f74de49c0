package lifecycle

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// ActionOf is what an agent sent, as it is stored.
func ActionOf(asked wire.Request) store.Action {
	action := store.Action{
		Kind: string(cmp.Or(asked.Kind, kinds[0].Name)), Summary: strings.TrimSpace(asked.Summary), Detail: unlessNull(asked.Detail),
		Tool: asked.Tool, Command: asked.Command, Paths: asked.Paths, Cwd: asked.Cwd, Content: asked.Content,
		SessionID: asked.SessionID, TaskID: asked.TaskID, ProjectID: asked.ProjectID, Root: asked.Root, Home: asked.Home,
		ReadOnly: asked.ReadOnly, Arguments: unlessNull(asked.Arguments), Opaque: asked.Opaque,
		Context: store.Context{Goal: asked.Goal, Why: asked.Why, Branch: asked.Branch, Link: asked.Link, Actor: asked.Actor, Commit: asked.Commit},
		Options: asked.Options, Multiple: asked.Multiple, DropsNote: asked.DropsNote, DropsReason: asked.DropsReason, NoReply: asked.NoReply,
	}
	for _, link := range asked.Links {
		action.Links = append(action.Links, store.Link(link))
	}
	return action
}

func unlessNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}

// Request undoes ActionOf, and fills in the defaults that applied.
func (s Snapshot) Request() wire.Request {
	asked := wire.Request{
		Kind: wire.Kind(s.Action.Kind), Summary: s.Summary, Detail: s.Detail,
		Tool: s.Tool, Command: s.Command, Paths: append([]string{}, s.Paths...), Cwd: s.Cwd, Content: s.Content,
		SessionID: s.SessionID, TaskID: s.TaskID, ProjectID: s.ProjectID, Root: s.Root, Home: s.Home,
		ReadOnly: s.ReadOnly, Arguments: s.Arguments, Opaque: s.Opaque,
		Goal: s.Goal, Why: s.Why, Branch: s.Branch, Link: s.Link, Actor: s.Actor, Commit: s.Commit,
		Options: s.Options, Multiple: s.Multiple, DropsNote: s.DropsNote, DropsReason: s.DropsReason, NoReply: s.NoReply,
		Tier: string(s.Tier), RelayKey: s.RelayKey, TimeoutSeconds: int(s.ExpiresAt.Sub(s.CreatedAt).Seconds()),
	}
	for _, link := range s.Links {
		asked.Links = append(asked.Links, wire.Link(link))
	}
	return asked
}
