package lifecycle

import (
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Outgoing is a queued mail with all that it takes to write it.
type Outgoing struct {
	store.Mail
	Request Snapshot
	// Token is the recipient's own, and ThreadToken that of the first mail to them. Only a confirmation has two.
	Token, ThreadToken string
	// Unwanted is set if the recipient is no longer an approver, and must not be written to.
	Unwanted bool
	// OthersWaiting counts the other requests that wait for the recipient. MoreWaiting says that the count was cut short.
	OthersWaiting int
	MoreWaiting   bool
	// Denied is the requests that a report's Activity names. A large one comes without its command and content.
	Denied []Snapshot
	// Parked is the parked requests of a report's session, and Machine that of the request's runner.
	Parked  []Snapshot
	Machine string
	// Status and Patch are for the mails of those kinds. A patch that could not be had is nil.
	Status *Status
	Patch  *wire.Patch
	// Stopped is set while the request's session is stopped.
	Stopped bool
}

// OutgoingOf is the one way in which a reply token leaves a stored request.
func OutgoingOf(mail store.Mail, r store.Request) Outgoing {
	outgoing := Outgoing{Mail: mail, Request: SnapshotOf(r)}
	for _, voter := range r.Voters {
		if voter.Address != mail.To {
			continue
		}
		outgoing.Token, outgoing.ThreadToken = voter.Token, voter.Token
		if mail.Kind == store.MailConfirm {
			outgoing.Token = voter.ConfirmToken
		}
	}
	return outgoing
}

// Remedy is what would get a failed mail through.
type Remedy int

// NeedsRepair means that an operator must change something.
const (
	NeedsRetry Remedy = iota
	NeedsQuota
	NeedsSmallerMail
	NeedsRepair
)

// Failure is why a mail was given up.
type Failure struct {
	Cause  store.Cause
	Remedy Remedy
}

// The codes that wrap an approver's LostCause, where the remedy has a reason of its own.
const (
	overQuota = "cause.over_quota"
	tooLarge  = "cause.too_large"
)

func reachable(voter store.Voter) bool { return voter.LostCause == nil }

// Sent notes that the server took a mail. The request may be settled by now: a reply can beat this step.
func (t *Transition) Sent(mail store.Mail) {
	t.audit(store.Entry{Event: store.EventMailed, Actor: mail.To, Detail: string(mail.Kind)})
	voter := t.voter(mail.To)
	switch {
	case mail.Kind == store.MailPatch:
		t.Request.PatchWantedAt, t.Changed = time.Time{}, true
	case voter == nil:
	case mail.Kind == store.MailConfirm && voter.Held != nil:
		voter.Held.MailedAt, t.Changed = t.now, true
	case mail.Kind == store.MailRequest && voter.MailedAt.IsZero():
		voter.MailedAt, t.Changed = t.now, true
		if t.Request.Status != store.Pending {
			t.sendNotice(*voter)
		}
		t.finishIfAllSent()
	}
}

// finishIfAllSent ends a report that waits for no reply, once it has gone to everyone who can be reached.
func (t *Transition) finishIfAllSent() {
	r := t.Request
	unsent := func(v store.Voter) bool { return v.MailedAt.IsZero() && reachable(v) }
	if r.NoReply && r.Status == store.Pending && !slices.ContainsFunc(r.Voters, unsent) {
		t.Settle(onlySent())
	}
}

func onlySent() Outcome { return BySystem(store.Sent, "", store.Cause{Code: "reason.sent"}) }

// Unsent gives a mail up. Only the first mail to an approver bears on the outcome.
func (t *Transition) Unsent(mail store.Mail, failure Failure) {
	cause := store.Cause{Code: "cause.labelled", Text: string(mail.Kind), Because: []store.Cause{failure.Cause}}
	t.audit(store.Entry{Event: store.EventUnsent, Actor: mail.To, Cause: &cause})
	switch {
	case mail.Kind != store.MailRequest || !t.StillOpen():
	case t.outlastsOutages() && failure.Remedy != NeedsSmallerMail:
		t.Request.RemindAt, t.Changed = t.beforeDeadline(resendAfter), true
	default:
		t.markUnreachable(t.voter(mail.To), failure, store.Receipt{})
	}
}

// resendAfter is long enough not to get an account locked.
const resendAfter = 15 * time.Minute

// outlastsOutages is true of a runner's report. Nobody waits to hear that it failed, and it may be its session's only thread.
func (t *Transition) outlastsOutages() bool { return t.Request.Runner != "" && t.kind().Report }

func (t *Transition) markUnreachable(voter *store.Voter, failure Failure, receipt store.Receipt) {
	cause := failure.Cause
	switch failure.Remedy {
	case NeedsQuota:
		cause = store.Cause{Code: overQuota, Because: []store.Cause{cause}}
	case NeedsSmallerMail:
		cause = store.Cause{Code: tooLarge, Because: []store.Cause{cause}}
	}
	voter.LostCause, voter.LostForGood = &cause, failure.Remedy == NeedsSmallerMail || failure.Remedy == NeedsRepair
	t.checkQuorumPossible(receipt)
	t.finishIfAllSent()
}

// checkQuorumPossible denies an open request that can no longer get its quorum, and escalates one that has nobody to wait for.
func (t *Transition) checkQuorumPossible(receipt store.Receipt) {
	r := t.Request
	t.Changed = true
	able, awayForNow := 0, 0
	var causes []store.Cause
	for _, voter := range r.Voters {
		if reachable(voter) || voter.Vote != nil {
			able++
			continue
		}
		causes = append(causes, store.Cause{Code: "cause.labelled", Text: voter.Address, Because: listOf(voter.LostCause)})
		if !voter.LostForGood {
			awayForNow++
		}
	}
	reserves := 0
	if able == 0 || !r.EscalateAt.IsZero() { // else escalation would come after the deadline
		reserves = len(t.reserves())
	}
	deny := func(via wire.Via, code, special, codeIfSpecial string) {
		if slices.ContainsFunc(causes, func(c store.Cause) bool { return c.Because[0].Code == special }) {
			code = codeIfSpecial
		}
		outcome := BySystem(store.Denied, via, store.Cause{Code: code, Because: causes})
		outcome.Receipt = receipt
		t.Settle(outcome)
	}
	switch {
	case able+reserves < r.Quorum && slices.ContainsFunc(r.Voters, func(v store.Voter) bool { return v.Removed }):
		// A new request goes to those whom the settings name now, so it may well fare better.
		outcome := Cancelled(store.Cause{Code: "reason.approvers_changed", Because: causes})
		outcome.Receipt = receipt
		t.Settle(outcome)
	case able+reserves+awayForNow < r.Quorum:
		deny(wire.ViaPermanentFailure, "reason.unreachable", tooLarge, "reason.mail_too_large")
	case able+reserves < r.Quorum:
		deny(wire.ViaTransport, "reason.not_sent", overQuota, "reason.over_quota")
	case able == 0:
		t.escalate()
	}
}

// reserves returns the people whom escalation has yet to add.
func (t *Transition) reserves() (addresses []string) {
	for _, address := range t.Request.EscalateTo {
		if t.voter(address) == nil && t.world.HasApprover(address, t.Request.Key) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (t *Transition) escalate() {
	r := t.Request
	for _, address := range t.reserves() {
		r.Voters = append(r.Voters, store.Voter{Address: address, Token: t.world.NewToken(), Escalated: true})
		t.send(store.MailRequest, address)
		t.audit(store.Entry{Event: store.EventEscalated, Actor: address})
	}
	r.EscalateAt, r.EscalateTo = time.Time{}, nil
	t.checkQuorumPossible(store.Receipt{})
}
