package lifecycle

import (
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// Snapshot is a request as it stood at one moment, fit to show. It has no field that could hold a reply token.
type Snapshot struct {
	ID, Key, RelayKey string
	Gateway           bool
	Kind              Traits
	store.Action
	Tier config.Tier
	// Rule names the rule that settled or routed it, or is nil.
	Rule *store.Cause
	// Effects names what the call would do, the gravest first, and Marked is the parts of Command that need a person.
	Effects []string
	Marked  []store.Span
	// Inside is RunsInside.
	Inside bool
	// Activity is set on a report that names a session.
	Activity *store.Activity
	// Runner holds its session, or would start its task. Uncollected says that the agent has yet to fetch what a person decided.
	Runner              string
	Parked, Uncollected bool
	Messages            []string

	Quorum    int
	Approvers []Approver
	// AskedFor names the effects for which people are asked.
	AskedFor []string
	OnceOnly bool
	Confirm  bool
	Offer    *store.Scope
	// MayRemember says that "always" would count for more than once.
	MayRemember bool
	// Ignored counts the replies that came but did not count.
	Ignored int
	// PatchWanted is set while the agent's machine is asked for the patch.
	PatchWanted bool

	Outcome
	// EventID is the place of the outcome among all outcomes.
	EventID                                    uint64
	CreatedAt, UpdatedAt, ExpiresAt, DecidedAt time.Time
}

// Approver is one of those who were asked.
type Approver struct {
	Address                    string
	Escalated, Mailed, Removed bool
	Vote                       *store.Vote
	Held                       *store.HeldYes
}

// RunsInside reports whether the request was approved for the host's sandbox alone. What a person approves runs outside.
func RunsInside(r *store.Request) bool {
	return r.Status == store.Approved && wire.Via(r.Via) != wire.ViaHuman && grants.RunsInside(r.Action, r.Effects)
}

// SnapshotOf leaves the tokens of a stored request behind.
func SnapshotOf(r store.Request) Snapshot {
	s := Snapshot{
		ID: r.ID, Key: r.Key, RelayKey: r.RelayKey, Gateway: r.Gateway, Action: r.Action,
		Tier: config.Tier(r.Tier), Rule: r.Rule, Effects: r.Effects, Marked: r.Marked, Inside: RunsInside(&r), Activity: r.Activity,
		Quorum: r.Quorum, AskedFor: r.AskedFor, OnceOnly: r.OnceOnly, Confirm: r.Confirm, Offer: r.Offer, MayRemember: mayRemember(r.Voting, r.Gateway), Ignored: r.Ignored,
		Outcome: Outcome{Status: r.Status, Via: wire.Via(r.Via), DecidedBy: r.DecidedBy, Note: r.Note, Always: r.Always, Stop: r.Stop, Plain: r.Plain},
		Runner:  r.Runner, Parked: r.Parked, Uncollected: !r.CollectBy.IsZero(), Messages: r.Messages, PatchWanted: !r.PatchWantedAt.IsZero(),
		EventID: r.EventID, CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, ExpiresAt: r.ExpiresAt, DecidedAt: r.DecidedAt,
	}
	s.Kind = TraitsOf(r.Kind)
	if r.Cause != nil {
		s.Cause = *r.Cause
	}
	for _, v := range r.Voters {
		s.Approvers = append(s.Approvers, Approver{
			Address: v.Address, Escalated: v.Escalated, Mailed: !v.MailedAt.IsZero(), Removed: v.Removed, Vote: v.Vote, Held: v.Held,
		})
	}
	return s
}

// Pending reports whether the request still waits.
func (s Snapshot) Pending() bool { return s.Status == store.Pending }

// Agreed returns the approvers who have said yes.
func (s Snapshot) Agreed() (addresses []string) {
	for _, approver := range s.Approvers {
		if approver.Vote != nil && approver.Vote.Allow {
			addresses = append(addresses, approver.Address)
		}
	}
	return addresses
}
