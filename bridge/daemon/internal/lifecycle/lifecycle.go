// Package lifecycle says what may happen to a request: who is asked, how replies
// become votes, and how votes, failures and deadlines become one outcome.
//
// It does no I/O and holds no wording. A [Transition] changes a request in memory
// and lists what must be stored with it. Causes are codes, which package text words.
package lifecycle

import (
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// World is what a transition may know besides its request.
type World interface {
	Now() time.Time
	// Config is the settings in force.
	Config() *config.Config
	// HasAgent and HasApprover report whether that agent key and that approver of its requests are still in force.
	HasAgent(name string) bool
	HasApprover(address, key string) bool
	// Rejudge judges a pending request again. It reports false if the rules and tiers are those that it was last judged under.
	Rejudge(*store.Request) (Judgement, bool)
	MailHealth() store.MailHealth
	// InterruptedSince reports whether sleep or a failing store has kept the daemon from its work since then.
	InterruptedSince(time.Time) bool
	// HasPatch reports whether the agent's machine has sent that of a request.
	HasPatch(requestID string) bool
	// Attended reports whether the daemon has been at work for all of that span, up to now.
	Attended(time.Duration) bool
	// RestoredAt is when the store last came from a backup, or zero.
	RestoredAt() time.Time
	Session(key, id string) (store.Session, bool)
	// LastAnswered returns the latest answered requests of a request's session.
	LastAnswered(r *store.Request, limit int) []store.Request
	// Word puts a cause into the words of the daemon's language.
	Word(store.Cause) string
	// NewToken returns a reply token that nobody can guess.
	NewToken() string
	// Footers returns the hashes of the paragraphs that an approver's mail program adds.
	Footers(approver string) []string
}

// Transition is one step in the life of a request. Its methods change Request,
// and fill the other fields. The caller stores all of that in one transaction.
type Transition struct {
	Request *store.Request
	// Changed says that Request must be saved, and Settled that it got its outcome in this step.
	Changed, Settled bool
	// Audit and Mail do not yet name the request, which may have no ID.
	Audit []store.Entry
	Mail  []store.Mail
	// Grantors, unless empty, have said "always": the request's Offer becomes their grant.
	Grantors []store.Grantor
	// StopSession, unless nil, is the outcome for all else that the session has pending. Its grants end too.
	StopSession *Outcome
	// BouncedFrom, unless empty, is the approver whose mail came back.
	BouncedFrom string
	// ResumedBy, unless empty, lifts the stop of the request's session.
	ResumedBy string
	// Answer, unless nil, acknowledges an approver's reply. It is to be sent if WantsAnswer says so.
	Answer *store.Mail
	// Message, unless empty, is the text of that reply, which settled nothing and is for the session.
	Message string
	// Attachments are the reply's files, if a runner can give them to the agent.
	Attachments []wire.Attachment
	// NewFooters are to be remembered for the approver at FooterOf.
	NewFooters []string
	FooterOf   string

	// lost is what of a reply that took effect does not reach the agent.
	lost  *store.Cause
	now   time.Time
	world World
}

// Begin starts a step for a request, new or stored.
func Begin(r *store.Request, world World) *Transition {
	return &Transition{Request: r, now: world.Now(), world: world}
}

func (t *Transition) audit(entry store.Entry) { t.Audit = append(t.Audit, entry) }

func (t *Transition) send(kind store.MailKind, to string) {
	t.Mail = append(t.Mail, store.Mail{Kind: kind, To: to})
}

// StillOpen reports whether the request is pending. It must be true, in the same
// transaction, before anything else changes a stored request. It first ends one
// whose deadline has passed, or that the settings in force no longer support.
func (t *Transition) StillOpen() bool {
	r := t.Request
	switch {
	case r.Status != store.Pending:
	case !t.now.Before(r.ExpiresAt):
		t.expire()
	case !t.world.HasAgent(r.Key):
		t.Settle(Cancelled(store.Cause{Code: "reason.key_removed"}))
	default:
		t.applyChangedRules()
		if r.Status == store.Pending && t.voidRemovedApprovers() {
			t.checkQuorumPossible(store.Receipt{})
		}
	}
	return r.Status == store.Pending
}

// applyChangedRules lets new settings make a pending request stricter, and never laxer.
func (t *Transition) applyChangedRules() {
	r := t.Request
	judgement, changed := t.world.Rejudge(r)
	if !changed {
		return
	}
	r.JudgedUnder, t.Changed = judgement.Terms.JudgedUnder, true
	switch judgement.Outcome.Status {
	case store.Denied:
		outcome := judgement.Outcome
		outcome.Cause.Then = &store.Cause{Code: "reason.settings_changed"}
		r.Rule = judgement.Rule
		t.Settle(outcome)
	case store.Pending:
		r.Confirm = r.Confirm && judgement.Terms.Confirm
		if judgement.Terms.OnceOnly {
			r.OnceOnly, r.Offer = true, nil
		}
	}
}

// voidRemovedApprovers takes away the votes and tokens of those whom the settings no longer name, and reports whether there were any.
func (t *Transition) voidRemovedApprovers() (voided bool) {
	for i := range t.Request.Voters {
		voter := &t.Request.Voters[i]
		if voter.Removed || t.world.HasApprover(voter.Address, t.Request.Key) {
			continue
		}
		voter.Removed, voter.Vote, voter.Held, voided = true, nil, nil, true
		voter.LostCause, voter.LostForGood = NotAnApprover(), true
		t.audit(store.Entry{Event: store.EventVoided, Actor: voter.Address, Cause: voter.LostCause})
	}
	return voided
}

// NotAnApprover is why someone whom the settings no longer name is not written to, and has no vote.
func NotAnApprover() *store.Cause { return &store.Cause{Code: "cause.not_an_approver"} }
