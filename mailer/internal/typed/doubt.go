package typed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mayi/mayi/mailer/internal/cause"
)

// The codes of doubts.
const (
	BetweenQuotes  = "doubt.between_quotes"
	MayBeQuote     = "doubt.may_be_quote"
	MayBeSignature = "doubt.may_be_signature"
	Hidden         = "doubt.hidden"
	VersionsDiffer = "doubt.versions_differ"
	Damaged        = "doubt.damaged"
	TooLarge       = "doubt.too_large"
	Forwarded      = "doubt.forwarded"
	MayBeAutomatic = "doubt.may_be_automatic"
	NoText         = "doubt.no_text"
	Format         = "doubt.format"
)

// Doubts holds the first doubt of each of two sorts.
type Doubts struct {
	// OfYes says why the text must not be taken as consent.
	OfYes cause.Finding
	// OfText says why it must not be passed on as the person's words: some may be missing, or not theirs.
	OfText cause.Finding
}

// DoubtOfYes returns a doubt that bears only on consent.
func DoubtOfYes(code string) Doubts { return Doubts{OfYes: cause.Finding{Code: code}} }

// DoubtOfAll returns a doubt that bears on any answer. Text is the code's argument, if it has one.
func DoubtOfAll(code, text string) Doubts {
	doubt := cause.Finding{Code: code, Text: text}
	return Doubts{doubt, doubt}
}

// FirstOf returns the first doubt of each sort.
func FirstOf(all ...Doubts) (first Doubts) {
	for _, d := range all {
		first = Doubts{cmp.Or(first.OfYes, d.OfYes), cmp.Or(first.OfText, d.OfText)}
	}
	return first
}

// placeDoubts says why the typed lines, from where they stand, may not be a plain answer.
func placeDoubts(lines []line) Doubts {
	first := slices.IndexFunc(lines, isTyped)
	if first < 0 {
		return Doubts{}
	}
	switch {
	case slices.ContainsFunc(lines[:first], isQuote) && slices.ContainsFunc(lines[first:], isQuote): // it may answer only one passage
		return DoubtOfYes(BetweenQuotes)
	case continuesQuote(lines[:first], lines[first].words()):
		return DoubtOfYes(MayBeQuote)
	case inSignaturePlace(lines, first):
		return DoubtOfYes(MayBeSignature)
	}
	return Doubts{}
}

// continuesQuote reports whether text could be the rest of the last quote above it: because
// that has no marks, or because its last line was wrapped and the remainder lost its ">".
func continuesQuote(above []line, text string) bool {
	for i, l := range slices.Backward(above) {
		if isQuote(l) {
			word, _, _ := strings.Cut(text, " ")
			wrapped := i == len(above)-1 && l.by == anglePrefix && !l.endsLetter && len(l.text)+len(word) >= 60
			return wrapped || l.role == original || l.by == barPrefix
		}
	}
	return false
}

// isAfterthoughtInQuote looks for one at the start of a paragraph inside an unmarked
// quote, and on its last line unless that is the tail of a wrapped footer.
func isAfterthoughtInQuote(lines []line, i int) bool {
	l := lines[i]
	if i == 0 || l.role != original || l.blank() {
		return false
	}
	tail := matches(lowerCase, l.words()) && finishes(lines[i-1].text, l.words())
	ends := !l.endsLetter && !tail && nextFilled(lines, i+1) == len(lines)
	return (lines[i-1].blank() || ends) && isAfterthought(l.words())
}

// styleDoubts says why what the markup holds of a yes may not be what the person saw. Only
// its own paragraph counts, since unmarked signatures further down hide all sorts of things.
func styleDoubts(lines []line) Doubts {
	answer, first := lines, slices.IndexFunc(lines, isTyped)
	if first >= 0 {
		answer = lines[:min(len(lines), runEnd(lines, first, true)+1)]
	}
	if slices.ContainsFunc(answer, func(l line) bool { return l.omits && l.role == written }) || first >= 0 && lines[first].faint {
		return DoubtOfYes(Hidden)
	}
	return Doubts{}
}
