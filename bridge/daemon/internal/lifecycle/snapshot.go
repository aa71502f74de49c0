package lifecycle

import (
	"cmp"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// Snapshot is a request as it stood at one moment, fit to show. It holds no reply token, and its Cause is never nil.
type Snapshot struct {
	store.Request
	Kind Traits
}

// SnapshotOf leaves the tokens of a stored request behind: it keeps of each voter only what is shown.
func SnapshotOf(r store.Request) Snapshot {
	s := Snapshot{Request: r, Kind: TraitsOf(r.Kind)}
	s.Cause, s.Voters = cmp.Or(r.Cause, new(store.Cause)), nil
	for _, v := range r.Voters {
		s.Voters = append(s.Voters, store.Voter{Address: v.Address, Escalated: v.Escalated, MailedAt: v.MailedAt, Removed: v.Removed, Vote: v.Vote, Held: v.Held})
	}
	return s
}

// Pending reports whether the request still waits.
func (s Snapshot) Pending() bool { return s.Status == store.Pending }

// MayRemember reports whether "always" would count for more than once.
func (s Snapshot) MayRemember() bool { return mayRemember(s.Voting, s.Gateway) }

// Agreed returns the approvers who have said yes.
func (s Snapshot) Agreed() (addresses []string) {
	for _, voter := range yesVoters(s.Voting) {
		addresses = append(addresses, voter.Address)
	}
	return addresses
}

// RunsInside reports whether the request was approved for the host's sandbox alone. What a person approves runs outside.
func RunsInside(r *store.Request) bool {
	return r.Status == store.Approved && r.Via != wire.ViaHuman && grants.RunsInside(r.Action, r.Effects)
}
