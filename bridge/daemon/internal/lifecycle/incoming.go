package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Incoming is a mail from the inbox, once it has been read and its sender checked.
type Incoming struct {
	mailer.Received
	// Tokens are all that it carries.
	Tokens []string
	// Receipt is what the audit log keeps.
	Receipt store.Receipt
	// Arrived is when the mail server received it, or zero.
	Arrived time.Time
	// Bounce is set for a bounce.
	Bounce *Failure
	// Distrust is why the sender is not believed. Unchecked means that DNS kept the check from being made.
	Distrust  *store.Cause
	Unchecked bool
	// Partial means that only the start of the mail was read. Unsigned means that the settings
	// demand a signature, which then could not be checked: it may refuse, but its words go nowhere.
	Partial, Unsigned bool
	// Ambiguous means that it has tokens of other requests too.
	Ambiguous bool
	// Footers are those of its sender, once [Transition.Receive] knows who that is.
	Footers []string
}

// Sender is the From header, for the audit log.
func (m Incoming) Sender() string { return Shorten(strings.Join(m.From, ", "), 200) }

// Fingerprints are what a second delivery of the mail shares with the first, one at least. Servers add headers and footers,
// and encode anew. A copy that is not believed has only its bytes, so that it cannot keep a sound one from counting.
func (m Incoming) Fingerprints() []string {
	prints := []string{m.Receipt.MessageSHA256}
	if m.Class != mailer.ClassReply || m.Distrust != nil {
		return prints
	}
	opening, _, _ := strings.Cut(cmp.Or(m.Typed, m.Text), "\n")
	of := func(parts ...string) string {
		return strings.Join(slices.Concat(m.From, []string{m.MessageID}, parts), "\n")
	}
	switch {
	case m.MessageID == "":
		return append(prints, of(m.Date, m.Subject, opening))
	case m.Date != "":
		prints = append(prints, of("date", m.Date))
	}
	// Some clients use an id again for a mail that was edited and sent anew.
	return append(prints, of("opening", opening))
}

func (m Incoming) carries(secret string) bool {
	return secret != "" && slices.Contains(m.Tokens, secret)
}

// carriedFirst reports whether the mail's first token, which is that of its thread, belongs to one of the voters.
func (m Incoming) carriedFirst(voters []store.Voter) bool {
	return slices.ContainsFunc(voters, func(v store.Voter) bool { return m.Tokens[0] == v.Token || m.Tokens[0] == v.ConfirmToken })
}

// Receive gives a mail that carries a token of the request its effect.
func (t *Transition) Receive(m Incoming) {
	copies := slices.DeleteFunc(slices.Clone(t.Request.Voters), func(v store.Voter) bool { return !m.carries(v.Token) && !m.carries(v.ConfirmToken) })
	sender := slices.IndexFunc(copies, func(v store.Voter) bool { return len(m.From) == 1 && t.world.Config().Speaks(m.From[0], v.Address) })
	// A mail with an approver's token and address may be theirs, so they are told, and only they.
	reject := func(cause store.Cause, tell bool) {
		t.Ignore(m, cause)
		if tell && sender >= 0 {
			t.Answer = &store.Mail{Kind: store.AckNotCounted, To: copies[sender].Address, InReplyTo: Shorten(m.MessageID, 900), Cause: &cause}
		}
	}
	switch {
	case m.Ambiguous:
		reject(store.Cause{Code: "ignored.several_requests"}, m.Class == mailer.ClassReply && m.carriedFirst(copies))
	case len(copies) == 0:
		t.Ignore(m, store.Cause{Code: "ignored.unknown_token"})
	case m.Bounce != nil:
		t.receiveBounce(copies[0], m)
	case m.Class != mailer.ClassReply:
		// A person may have written it after all. If not, its program answers again, so this is said once.
		tell := sender >= 0 && !copies[sender].Echoed && m.Text != "" && (m.Doubtful || m.IsForward())
		if tell {
			t.voter(copies[sender].Address).Echoed, t.Changed = true, true
		}
		reject(store.Cause{Code: "ignored.not_a_reply", Because: []store.Cause{{Code: m.Code, Text: m.Argument}}}, tell)
	case len(m.From) != 1:
		t.Ignore(m, store.Cause{Code: "ignored.not_one_sender"})
	case sender < 0:
		t.Ignore(m, store.Cause{Code: "ignored.wrong_sender"})
	case copies[sender].Removed || !t.world.HasApprover(copies[sender].Address, t.Request.Key):
		t.Ignore(m, store.Cause{Code: "ignored.sender_removed"})
	case m.Unchecked && t.StillOpen():
		// It may be a refusal, which no later yes may overtake.
		outcome := BySystem(store.Denied, wire.ViaTransport, store.Cause{Code: "reason.unchecked_reply", Who: copies[sender].Address})
		outcome.Receipt = m.Receipt
		t.Settle(outcome)
	case m.Distrust != nil:
		reject(*m.Distrust, true)
	default:
		m.Footers = t.world.Footers(copies[sender].Address)
		t.receiveReply(copies[sender].Address, m)
	}
}

// receiveBounce needs no sender, since a bounce can only deny. That of a later mail
// means nothing: the request itself arrived.
func (t *Transition) receiveBounce(to store.Voter, m Incoming) {
	t.audit(store.Entry{Event: store.EventBounced, Actor: to.Address, Cause: &m.Bounce.Cause, Receipt: m.Receipt})
	t.BouncedFrom = to.Address
	followUp := slices.ContainsFunc(m.Refers, func(id string) bool { return token.IsFollowUp(id, to.Token) || token.IsFollowUp(id, to.ConfirmToken) })
	if !followUp && t.StillOpen() {
		t.markUnreachable(t.voter(to.Address), *m.Bounce, m.Receipt)
	}
}

// Ignore records a mail that does not count. A stranger's is never answered, so there is no backscatter and no loop.
func (t *Transition) Ignore(m Incoming, cause store.Cause) {
	t.audit(Ignored(m, cause))
	if t.Request.Status == store.Pending {
		t.Request.Ignored++
		t.Request.IgnoredCause, t.Changed = &cause, true
	}
}

// Ignored is the audit entry for a mail that does not count.
func Ignored(m Incoming, cause store.Cause) store.Entry {
	return store.Entry{Event: store.EventIgnored, Actor: m.Sender(), Cause: &cause, Receipt: m.Receipt}
}
