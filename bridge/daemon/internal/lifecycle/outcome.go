package lifecycle

import (
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Who decided, when no person did.
const (
	System        = "system"
	systemTimeout = "system-timeout"
)

// Outcome is how a request ends. The zero value allows nothing.
type Outcome struct {
	Status    store.Status
	Via       wire.Via
	Cause     store.Cause
	DecidedBy string
	// Note is what the person typed.
	Note string
	// Always says that a grant was made or, for a gateway request, that the client is to remember.
	Always, Stop bool
	// Plain says that the note of a yes adds nothing to it.
	Plain bool
	// Receipt identifies the mail behind it, for the audit log.
	Receipt store.Receipt
}

// BySystem is an outcome that no person chose.
func BySystem(status store.Status, via wire.Via, cause store.Cause) Outcome {
	return Outcome{Status: status, Via: via, Cause: cause, DecidedBy: System}
}

// Cancelled is the outcome of a request that nobody waits for any more.
func Cancelled(cause store.Cause) Outcome { return BySystem(store.Denied, wire.ViaCancelled, cause) }

func byPerson(status store.Status, code, who, note string, receipt store.Receipt) Outcome {
	return Outcome{Status: status, Via: wire.ViaHuman, Cause: store.Cause{Code: code, Who: who}, DecidedBy: who, Note: note, Receipt: receipt}
}

// Force settles a pending request whatever the settings and its deadline say, and mails nobody.
func Force(r *store.Request, now time.Time, outcome Outcome) *Transition {
	t := &Transition{Request: r, now: now}
	t.Settle(outcome)
	t.Mail = nil
	return t
}

// Settle gives a new or open request its one outcome.
func (t *Transition) Settle(outcome Outcome) {
	r, cause := t.Request, outcome.Cause
	if r.Ignored > 0 && outcome.Status != store.Approved && outcome.Via != wire.ViaHuman {
		cause = followedBy(cause, store.Cause{Code: "reason.replies_ignored", Count: r.Ignored, Because: listOf(r.IgnoredCause)})
	}
	r.Outcome = store.Outcome{
		Status: outcome.Status, Via: outcome.Via, Cause: &cause, Note: outcome.Note,
		DecidedBy: outcome.DecidedBy, DecidedAt: t.now, Always: outcome.Always, Stop: outcome.Stop, Plain: outcome.Plain,
	}
	t.Changed, t.Settled, t.Mail = true, true, nil // nobody need be asked any more
	t.awaitCollection()
	t.audit(store.Entry{Event: store.EventOutcome, Actor: r.DecidedBy, Status: r.Status, Via: string(r.Via), Cause: r.Cause, Receipt: outcome.Receipt})
	for _, voter := range r.Voters {
		t.sendNotice(voter)
	}
}

// sendNotice tells one of several approvers that the request is settled, unless they know or were never asked.
func (t *Transition) sendNotice(voter store.Voter) {
	if !t.kind().Report && len(t.Request.Voters) > 1 && !voter.MailedAt.IsZero() && reachable(voter) && voter.Address != t.Request.DecidedBy {
		t.send(store.MailNotice, voter.Address)
	}
}

// Asks reports whether a mail asks for an answer, and so is not worth sending once its request is settled.
func Asks(kind store.MailKind) bool {
	return kind == store.MailRequest || kind == store.MailReminder || kind == store.MailConfirm
}

// StillTells reports whether a settled request is a report whose session went on. Its mail must still go.
func StillTells(r *store.Request) bool {
	return TraitsOf(r.Kind).Report && (r.Status == store.Answered || r.Status == store.Sent)
}
