package engine

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// The functions here take a request that is still open, and save it.

func voterAt(r *store.Request, address string) *store.Voter {
	if i := slices.IndexFunc(r.Voters, func(v store.Voter) bool { return v.Address == address }); i >= 0 {
		return &r.Voters[i]
	}
	return nil
}

// allowing returns the approvers who have said yes.
func allowing(r *store.Request) (addresses []string) {
	for _, voter := range r.Voters {
		if voter.Vote != nil && voter.Vote.Allow {
			addresses = append(addresses, voter.Address)
		}
	}
	return addresses
}

// recordVote keeps one vote for each approver: a later one replaces the earlier.
func (c *change) recordVote(r *store.Request, voter *store.Voter, vote store.Vote, receipt store.Receipt) {
	vote.At = c.Now()
	voter.Vote = &vote
	status := store.Denied
	if vote.Allow {
		status = store.Approved
	}
	c.audit(slog.LevelInfo, store.Entry{
		Event: store.EventVote, RequestID: r.ID, Actor: voter.Address, Status: status, Detail: shorten(vote.Note, 500), Receipt: receipt,
	})
}

// tally approves a request that has its quorum, and denies one that cannot get it.
// lastVoter and receipt belong to the vote that has just come, if one has.
func (c *change) tally(r *store.Request, lastVoter string, receipt store.Receipt) {
	if yes := allowing(r); lastVoter != "" && len(yes) >= r.Quorum {
		always, notes := true, make([]string, len(yes))
		for i, address := range yes {
			vote := voterAt(r, address).Vote
			always = always && vote.Always // a grant outlasts this request, so everyone must have meant it
			if notes[i] = vote.Note; len(yes) > 1 {
				notes[i] = address + ": " + vote.Note
			}
		}
		c.approve(r, lastVoter, strings.Join(notes, "\n\n"), always, receipt)
		return
	}
	able, unreachableForNow, causes := 0, 0, []string{}
	for _, voter := range r.Voters {
		if voter.Lost == "" || voter.Vote != nil {
			able++
			continue
		}
		if causes = append(causes, voter.Address+": "+voter.Lost); !voter.LostForGood {
			unreachableForNow++
		}
	}
	reserves := 0
	if able == 0 || !r.EscalateAt.IsZero() { // else escalation would come after the deadline
		reserves = len(c.reserves(r))
	}
	switch {
	case able+reserves+unreachableForNow < r.Quorum:
		c.settle(r, bySystemVia(store.Denied, wire.ViaPermanentFailure, c.say.unreachableForGood(causes)), receipt)
	case able+reserves < r.Quorum:
		c.settle(r, bySystemVia(store.Denied, wire.ViaTransport, c.say.unreachableForNow(causes)), receipt)
	case able == 0:
		c.escalate(r) // there is nobody to wait for
	default:
		c.save(r)
	}
}

// approve is how a person's yes settles a request, whether it came by mail or from an admin.
func (c *change) approve(r *store.Request, by, note string, always bool, receipt store.Receipt) {
	always = always && !r.OnceOnly && (r.Offer != nil || r.Gateway)
	who := by
	if r.Quorum > 1 {
		who = strings.Join(allowing(r), ", ")
	}
	c.settle(r, store.Outcome{
		Status: store.Approved, Via: string(wire.ViaHuman), DecidedBy: by, Note: note, Always: always, Reason: c.say.approved(who),
	}, receipt)
	if always && r.Offer != nil {
		c.grant(r)
	}
}

// lose records that an approver cannot answer.
func (c *change) lose(r *store.Request, voter *store.Voter, cause string, forGood bool, receipt store.Receipt) {
	voter.Lost, voter.LostForGood = excerpt(cause, 400), forGood
	c.tally(r, "", receipt)
}

// reserves returns the people whom escalation has yet to add.
func (c *change) reserves(r *store.Request) (addresses []string) {
	for _, address := range r.EscalateTo {
		if voterAt(r, address) == nil && c.settings.IsApprover(address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (c *change) escalate(r *store.Request) {
	for _, address := range c.reserves(r) {
		r.Voters = append(r.Voters, store.Voter{Address: address, Token: token.New(), Escalated: true})
		c.queue(r, store.Mail{Kind: store.MailRequest, To: address})
		c.audit(slog.LevelInfo, store.Entry{Event: store.EventEscalated, RequestID: r.ID, Actor: address})
	}
	r.EscalateAt, r.EscalateTo = time.Time{}, nil
	c.tally(r, "", store.Receipt{})
}

func (c *change) remind(r *store.Request) {
	for _, voter := range r.Voters {
		if !voter.MailedAt.IsZero() && voter.Vote == nil && voter.Lost == "" {
			c.queue(r, store.Mail{Kind: store.MailReminder, To: voter.Address})
			c.audit(slog.LevelInfo, store.Entry{Event: store.EventReminded, RequestID: r.ID, Actor: voter.Address})
		}
	}
	r.RemindAt = time.Time{}
	c.save(r)
}
