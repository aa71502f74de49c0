package lifecycle

import (
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Judgement is what tiers, rules and grants make of a request.
type Judgement struct {
	// Outcome has the status pending if people must be asked. Terms then says how.
	Outcome Outcome
	Terms   Terms
	Tier    config.Tier
	// Rule names the rule that applies, if one does.
	Rule    *store.Cause
	Effects []string
	// Marked is the parts of the command that need a person.
	Marked []store.Span
}

// Terms is how people are asked. A pending request keeps the terms that it was opened with.
type Terms struct {
	config.Panel
	OnceOnly, Confirm bool
	// AskedFor names the effects for which they are asked.
	AskedFor []string
	// Offer is the grant that "always" would make, or nil.
	Offer *store.Scope
	// JudgedUnder is the digest of the rules and tiers.
	JudgedUnder string
}

// Open begins the life of a new request: it is settled at once, or its approvers are mailed.
func (t *Transition) Open(judgement Judgement, timeout time.Duration) {
	r := t.Request
	r.Tier, r.Rule, r.Effects = string(judgement.Tier), judgement.Rule, judgement.Effects
	r.CreatedAt, r.ExpiresAt = t.now, t.now.Add(timeout)
	asked := display.Shorten(r.Summary, 200)
	if r.Command != "" && r.Command != r.Summary {
		asked += "\n$ " + display.Shorten(r.Command, 500)
	}
	t.audit(store.Entry{Event: store.EventAsked, Actor: "agent:" + r.Key, Digest: r.Digest, Detail: asked})
	if judgement.Outcome.Status != store.Pending {
		t.Settle(judgement.Outcome)
		return
	}
	health := t.world.MailHealth()
	switch {
	case len(judgement.Terms.Approvers) == 0:
		t.Settle(BySystem(store.Denied, wire.ViaPermanentFailure, NoApprover()))
	case health.LoginRefused && !t.outlastsOutages():
		t.Settle(LoginRefused(health))
	case health.InboxDown && !r.NoReply && !t.outlastsOutages():
		t.Settle(BySystem(store.Denied, wire.ViaTransport, store.Cause{Code: "reason.inbox_down", Because: listOf(health.InboxCause)}))
	default:
		r.Marked = judgement.Marked
		t.askApprovers(judgement.Terms)
	}
}

// NoApprover is the cause when the settings name nobody to ask.
func NoApprover() store.Cause { return store.Cause{Code: "reason.no_approver"} }

// LoginRefused is the outcome of a new request while the mail server refuses the inbox login.
func LoginRefused(health store.MailHealth) Outcome {
	return BySystem(store.Denied, wire.ViaPermanentFailure, store.Cause{Code: "reason.login_refused", Because: listOf(health.InboxCause)})
}

func (t *Transition) askApprovers(terms Terms) {
	r := t.Request
	r.Status, t.Changed = store.Pending, true
	terms = t.kind().Adjust(terms)
	r.Voting = store.Voting{
		Quorum: terms.Quorum, AskedFor: terms.AskedFor, OnceOnly: terms.OnceOnly, Confirm: terms.Confirm, Offer: terms.Offer, JudgedUnder: terms.JudgedUnder,
		RemindAt: t.beforeDeadline(terms.RemindAfter), EscalateAt: t.beforeDeadline(terms.EscalateAfter), EscalateTo: terms.EscalateTo,
	}
	for _, address := range terms.Approvers {
		r.Voters = append(r.Voters, store.Voter{Address: address, Token: t.world.NewToken()})
		t.send(store.MailRequest, address)
	}
	t.checkQuorumPossible(store.Receipt{}) // the escalation that the quorum needs may come too late
}

// beforeDeadline is the time after a delay, or zero if there is no delay or the request would have expired by then.
func (t *Transition) beforeDeadline(delay time.Duration) time.Time {
	if at := t.now.Add(delay); delay > 0 && at.Before(t.Request.ExpiresAt) {
		return at
	}
	return time.Time{}
}
