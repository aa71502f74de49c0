package lifecycle

import (
	"slices"

	"github.com/mayi/mayi/bridge/wire"
)

// Traits is all that sets one kind of request apart from the others.
type Traits struct {
	Name wire.Kind
	// Permission is set if the request asks for leave to act. It may then carry content; rules and
	// tiers judge it; and it needs the quorum. Any other is always asked, and needs one answer.
	Permission bool
	// FreeText is set if whatever the person types is the answer. Otherwise a reply is read as a vote.
	FreeText bool
	// Choices is set if it may have options, and Markdown if its content is that. Any kind with Markdown may have content.
	Choices, Markdown bool
	// Report is set if it ends an agent's turn. It tells what the session did, is not itself counted, and may want no reply.
	Report bool
	// Own is set if only the daemon makes one.
	Own  bool
	Mail Layout
}

// Layout names the messages of the catalogue that make up a request's mail.
type Layout struct {
	Heading, Deadline string
	// Prompt says how to answer. A mail without one offers the buttons.
	Prompt string
}

var (
	approvalMail = Layout{Heading: "letter.asks_approval", Deadline: "letter.silence_denies"}
	questionMail = Layout{Heading: "letter.has_question", Deadline: "letter.waits_until", Prompt: "letter.type_answer"}
	planMail     = Layout{Heading: "letter.has_plan", Deadline: "letter.silence_denies"}
	taskMail     = Layout{Heading: "letter.has_task", Deadline: "letter.silence_denies"}
	reportMail   = Layout{Heading: "letter.reports", Deadline: "letter.silence_ends", Prompt: "letter.type_instruction"}
)

// kinds has a row for each kind. The first is that of a request that names none.
var kinds = []Traits{
	{Name: wire.KindElicitation, Permission: true, Mail: approvalMail},
	{Name: wire.KindCommand, Permission: true, Mail: approvalMail},
	{Name: wire.KindFileChange, Permission: true, Mail: approvalMail},
	{Name: wire.KindPermissions, Permission: true, Mail: approvalMail},
	{Name: wire.KindPlan, Permission: true, Markdown: true, Mail: planMail},
	{Name: wire.KindUserInput, FreeText: true, Choices: true, Mail: questionMail},
	{Name: wire.KindReport, FreeText: true, Markdown: true, Report: true, Mail: reportMail},
	{Name: wire.KindTask, Own: true, Mail: taskMail},
}

// KindNames lists every kind.
func KindNames() (names []wire.Kind) {
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return names
}

// TraitsOf returns the traits of a kind. Those of an unknown one are the first row's.
func TraitsOf(name wire.Kind) Traits {
	return kinds[max(slices.IndexFunc(kinds, func(kind Traits) bool { return kind.Name == name }), 0)]
}

// Adjust returns the terms on which a request of this kind is asked.
func (k Traits) Adjust(terms Terms) Terms {
	if !k.Permission {
		terms.Quorum, terms.Confirm = 1, terms.Confirm && !k.FreeText
	}
	if k.Report {
		terms.RemindAfter, terms.EscalateAfter = 0, 0 // silence is an answer to a report
	}
	return terms
}
