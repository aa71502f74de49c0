package service

import (
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Approval is a request as the API shows it, with its reason in the language now in force.
func (s *Service) Approval(r lifecycle.Snapshot) wire.Approval {
	a := wire.Approval{
		ID: r.ID, Request: r.Asked(),
		RequestedBy: r.Key, Status: wire.Status(r.Status), Allowed: r.Status == store.Approved,
		Always: r.Always && r.Offer != nil, Stop: r.Stop, Inside: lifecycle.RunsInside(&r.Request),
		Effects: append([]string{}, r.Effects...), Approvers: []string{}, Quorum: r.Quorum, Votes: []wire.Vote{},
		Via: r.Via, Reason: s.Words().Cause(r.Cause), Note: r.Note, DecidedBy: r.DecidedBy,
		CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, ExpiresAt: r.ExpiresAt,
	}
	a.Facts = s.Words().Facts(r.Action)
	a.Messages, a.Parked, a.PatchWanted = r.Messages, r.Parked, !r.PatchWantedAt.IsZero()
	if r.Parked && r.Pending() {
		a.Reason = s.Words().Say("reason.parked")
	}
	if a.Allowed && !r.Plain {
		a.Remark = r.Note
	}
	if !r.Pending() {
		a.DecidedAt = new(r.DecidedAt)
	}
	if !r.Pending() && r.Status != store.Answered && r.Status != store.Sent {
		a.Decision = new(decision(a.Allowed))
	}
	for _, approver := range r.Voters {
		if !approver.Removed {
			a.Approvers = append(a.Approvers, approver.Address)
		}
		if vote := approver.Vote; vote != nil {
			a.Votes = append(a.Votes, wire.Vote{Approver: approver.Address, Decision: decision(vote.Allow), Note: vote.Note, At: vote.At})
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

// Grant is a grant as the API shows it.
func Grant(g store.Grant) wire.Grant {
	return wire.Grant{
		ID: g.ID, Key: g.Key, SessionID: g.SessionID, ProjectID: g.ProjectID, Tool: g.Tool, Commands: g.Commands(), Reach: reachOf(g.Scope),
		RequestID: g.RequestID, GrantedBy: g.GrantedBy, Grantors: g.GrantedByAll(), CreatedAt: g.CreatedAt, ExpiresAt: g.ExpiresAt,
	}
}

func reachOf(scope store.Scope) (list []wire.Reach) {
	for _, reach := range scope.Reach {
		list = append(list, wire.Reach{Kind: string(reach.Kind), Command: reach.Shown(), Folder: reach.Folder, Effects: append([]string{}, reach.Effects...)})
	}
	return list
}
