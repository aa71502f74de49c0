package engine

import (
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Approval is a request as callers see it: without tokens.
func Approval(r store.Request) wire.Approval {
	a := wire.Approval{
		ID: r.ID,
		Request: wire.Request{
			Summary: r.Summary, Detail: r.Detail, Kind: wire.Kind(r.Kind), Tool: r.Tool, SessionID: r.SessionID,
			Command: r.Command, Paths: append([]string{}, r.Paths...), Cwd: r.Cwd, Content: r.Content,
			TaskID: r.TaskID, ProjectID: r.ProjectID, Tier: r.Tier, RelayKey: r.RelayKey,
			TimeoutSeconds: int(r.ExpiresAt.Sub(r.CreatedAt).Seconds()),
		},
		RequestedBy: r.Key, Status: wire.Status(r.Status), Allowed: r.Status == store.Approved,
		Always: r.Always && r.Offer != nil, Stop: r.Stop,
		Effects: []string{}, Approvers: []string{}, Quorum: r.Quorum, Votes: []wire.Vote{},
		Via: wire.Via(r.Via), Reason: r.Reason, Note: r.Note, DecidedBy: r.DecidedBy,
		CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, ExpiresAt: r.ExpiresAt,
	}
	if r.Status != store.Pending {
		a.DecidedAt = &r.DecidedAt
		if r.Status != store.Answered {
			a.Decision = new(decision(a.Allowed))
		}
	}
	for _, voter := range r.Voters {
		if !voter.Removed {
			a.Approvers = append(a.Approvers, voter.Address)
		}
		if vote := voter.Vote; vote != nil {
			a.Votes = append(a.Votes, wire.Vote{Approver: voter.Address, Decision: decision(vote.Allow), Note: vote.Note, At: vote.At})
		}
	}
	return a
}

func decision(allowed bool) wire.Decision {
	if allowed {
		return wire.Approved
	}
	return wire.Denied
}

// Grant is a grant as callers see it.
func Grant(g store.Grant) wire.Grant {
	return wire.Grant{
		ID: g.ID, Key: g.Key, SessionID: g.SessionID, Tool: g.Tool, Commands: append([]string{}, g.Commands...),
		RequestID: g.RequestID, GrantedBy: g.GrantedBy, CreatedAt: g.CreatedAt, ExpiresAt: g.ExpiresAt,
	}
}
