package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// This file gives the words of a reply their effect on an open request. Each step returns the acknowledgement that fits.

// takeAnswer settles a question or a report with the reply's free text, unless that is in doubt.
func (t *Transition) takeAnswer(address string, m Incoming) store.MailKind {
	doubt, reason := CauseOf(m.Doubts.OfText), "reason.answer_in_doubt"
	if doubt == nil && (m.note() != "" || len(m.Files) > 0) {
		text, chose := grants.ReadChoice(m.Reply(), t.Request.Options, t.Request.Multiple)
		if chose {
			m.Files = m.attachments()
		}
		if !t.Request.TakesOnlyAChoice() || chose && len(m.Files) == 0 {
			t.Settle(byPerson(store.Answered, "reason.answered", address, t.passOn(text, m.Files), m.Receipt))
			return store.AckCounted
		}
		doubt, reason = &store.Cause{Code: "answer.not_a_choice"}, "reason.not_a_choice"
	}
	outcome := byPerson(store.Denied, reason, address, "", m.Receipt)
	outcome.Cause.Because = listOf(cmp.Or(doubt, &store.Cause{Code: "answer.empty"}))
	t.recordVote(t.voter(address), store.Vote{}, m.Receipt)
	t.Settle(outcome)
	return store.AckUnclear
}

// takeVote turns a reply into a vote, or holds it.
func (t *Transition) takeVote(voter *store.Voter, m Incoming) store.MailKind {
	var confirms *store.HeldYes
	if m.carries(voter.ConfirmToken) {
		confirms = voter.Held
	}
	reading := m.Vote(t.world.Config().Replies, confirms)
	switch {
	case reading.Held != nil && t.Request.Confirm && (voter.Held == nil || voter.Held.Times < maxHolds):
		t.hold(voter, reading.Held, m)
		return ""
	case !reading.Allows():
		return t.refuse(voter, reading, m)
	}
	yes := store.Vote{Allow: true, Always: reading.Answer == grants.Always, Note: m.note(), Plain: true}
	if voter.Held != nil {
		t.FooterOf, t.NewFooters = voter.Address, reading.Footers
		first := m.Reply()
		first.Text, first.Footers = voter.Held.Text, slices.Concat(m.Footers, reading.Footers)
		yes.Note = first.FreeText()
		first.Typed, first.Signature, first.Aside = yes.Note, "", ""
		yes.Plain = grants.ReadReply(first, t.world.Config().Replies).Allows()
	}
	if files := m.attachments(); len(files) > 0 {
		yes.Note, yes.Plain = t.passOn(yes.Note, files), false
	}
	t.recordVote(voter, yes, m.Receipt)
	t.countYeses(voter.Address, m.Receipt)
	switch r := t.Request; {
	case len(t.Grantors) > 0:
		return store.AckGranted
	case yes.Always && r.Status == store.Approved && !r.Always:
		return store.AckOnce
	}
	return store.AckCounted
}

func (t *Transition) refuse(voter *store.Voter, reading grants.Reading, m Incoming) store.MailKind {
	note := m.note()
	if reading.Held != nil {
		note = reading.Held.Text // with what it said in a signature
	}
	outcome, ack := byPerson(store.Denied, "reason.refused", voter.Address, afterHeld(voter, t.passOn(note, m.Files)), m.Receipt), store.AckCounted
	switch {
	case reading.AsksBack():
		outcome.Cause.Code, ack = "reason.asked_back", store.AckQuestion
	case reading.Unclear:
		outcome.Cause.Code, outcome.Cause.Because, ack = "reason.unclear", []store.Cause{reading.Cause}, store.AckUnclear
	}
	t.recordVote(voter, store.Vote{Note: outcome.Note}, m.Receipt)
	t.Settle(outcome)
	return ack
}

// afterHeld puts the words of a voter's held yes, if there is one, before their next.
func afterHeld(voter *store.Voter, words string) string {
	if voter.Held == nil || strings.HasPrefix(words, voter.Held.Text) {
		return words
	}
	return strings.TrimSpace(voter.Held.Text + "\n\n" + words)
}

// maxHolds ends an exchange with a program that answers every mail with "yes" and more.
const maxHolds = 3

// hold keeps a yes that says more from counting, and asks its writer for the word alone.
// Like any later reply it takes the place of their earlier vote.
func (t *Transition) hold(voter *store.Voter, held *store.HeldYes, m Incoming) {
	t.audit(store.Entry{Event: store.EventHeld, Actor: voter.Address, Detail: display.Shorten(held.Text, 500), Receipt: m.Receipt})
	held.Text, held.Times = afterHeld(voter, t.passOn(held.Text, m.attachments())), 1
	if voter.Held != nil {
		held.Times, held.Quoted = voter.Held.Times+1, slices.Concat(voter.Held.Quoted, held.Quoted)
	}
	if voter.ConfirmToken == "" {
		voter.ConfirmToken = t.world.NewToken()
	}
	voter.Held, voter.Vote, t.Changed = held, nil, true
	t.Mail = append(t.Mail, store.Mail{Kind: store.MailConfirm, To: voter.Address, InReplyTo: Shorten(m.MessageID, 900), Cause: t.lost})
}
