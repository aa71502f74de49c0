package typed

import (
	"cmp"
	"slices"
	"strings"
)

// Doubt is a reason why the typed text may not be all, or only, what the person meant. The zero value is no doubt.
type Doubt struct {
	Code string
	// Text is the code's argument, if it has one.
	Text string
	// Phrase says the same in English.
	Phrase string
}

// The codes of doubts.
const (
	BetweenQuotes  = "doubt.between_quotes"
	MayBeQuote     = "doubt.may_be_quote"
	MayBeSignature = "doubt.may_be_signature"
	Afterthought   = "doubt.afterthought"
	Hidden         = "doubt.hidden"
	VersionsDiffer = "doubt.versions_differ"
	Damaged        = "doubt.damaged"
	TooLarge       = "doubt.too_large"
	Forwarded      = "doubt.forwarded"
	MayBeAutomatic = "doubt.may_be_automatic"
	NoText         = "doubt.no_text"
	Format         = "doubt.format"
)

// Doubts holds the first doubt of each of two sorts. Most doubts are of both.
type Doubts struct {
	// OfYes says why the text must not be taken as consent.
	OfYes Doubt
	// OfText says why it must not be passed on as the person's words: some may be missing, or not theirs.
	OfText Doubt
}

// DoubtOfYes returns a doubt that bears only on consent.
func DoubtOfYes(code, phrase string) Doubts { return Doubts{OfYes: Doubt{Code: code, Phrase: phrase}} }

// DoubtOfAll returns a doubt that bears on any answer.
func DoubtOfAll(code, phrase string) Doubts { return DoubtOfYes(code, phrase).ofTextIf(true) }

func (d Doubts) ofTextIf(bears bool) Doubts {
	if bears {
		d.OfText = d.OfYes
	}
	return d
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
	var found []Doubts
	if betweenQuotes(lines) {
		// Answering point by point is ordinary. But prose between our own bars is our letter, quoted without marks.
		found = append(found, DoubtOfYes(BetweenQuotes, "there is text between quoted passages").ofTextIf(slices.ContainsFunc(lines, isBareBar)))
	}
	if above, doubtful := quoteAbove(lines[:first], lines[first].words()); doubtful {
		found = append(found, DoubtOfYes(MayBeQuote, "the text may belong to the quote").ofTextIf(!above.endsLetter))
	}
	if inSignaturePlace(lines, first) {
		found = append(found, DoubtOfYes(MayBeSignature, "the text stands where a signature does").ofTextIf(readsAsFooter(lines, first)))
	}
	if hasHedgedIndent(lines) {
		found = append(found, DoubtOfAll(Afterthought, "indented words seem to change the answer"))
	}
	if hidesAttribution(lines) {
		found = append(found, DoubtOfAll(MayBeQuote, "typed lines may have been taken for a quoted header"))
	}
	for _, l := range afterthoughtsBelow(lines[first+1:]) {
		found = append(found, DoubtOfYes(Afterthought, "words under the quote seem to change the answer").ofTextIf(l.role != written))
	}
	return FirstOf(found...)
}

func isBareBar(l line) bool { return l.role == quoted && l.by == barPrefix }

// quoteAbove returns the last quoted line above text, and whether text could be the rest of that quote:
// because it has no marks, or because its last line was wrapped and the remainder lost its ">".
func quoteAbove(above []line, text string) (last line, continues bool) {
	for i, l := range slices.Backward(above) {
		if isQuote(l) {
			word, _, _ := strings.Cut(text, " ")
			wrapped := i == len(above)-1 && l.by == anglePrefix && !l.endsLetter && len(l.text)+len(word) >= 60
			return l, wrapped || l.role == original || l.by == barPrefix
		}
	}
	return line{}, false
}

func betweenQuotes(lines []line) bool {
	quoteAbove, typedSince := false, false
	for _, l := range lines {
		if isQuote(l) && typedSince {
			return true
		}
		quoteAbove = quoteAbove || isQuote(l)
		typedSince = typedSince || quoteAbove && isTyped(l)
	}
	return false
}

// indented returns the lines of a blockquote above the original's introduction: some clients make one for the indent button.
func indented(lines []line) []line {
	return slices.DeleteFunc(slices.Clone(aboveOriginal(lines)), func(l line) bool { return l.by != blockquote })
}

func hasHedgedIndent(lines []line) bool {
	return slices.ContainsFunc(indented(lines), func(l line) bool { return hedged(l.words()) })
}

// hidesAttribution reports that our letter stands, marked and introduced, inside what was taken for an unmarked quote.
// That quote then began too early, at something that the person typed.
func hidesAttribution(lines []line) bool {
	if !slices.ContainsFunc(lines, func(l line) bool { return l.role == original && l.endsLetter && l.by != "" }) {
		return false
	}
	start := slices.IndexFunc(lines, func(l line) bool { return l.role == original && !l.blank() })
	marked := slices.IndexFunc(lines[start:], func(l line) bool { return l.by == anglePrefix || l.by == blockquote })
	if marked < 0 || headerLength(lines[start:]) == 0 {
		return false
	}
	return slices.ContainsFunc(lines[start:start+marked], func(l line) bool { return matches(wrote, l.text) && isAttribution(l.words(), true) })
}

// afterthoughtsBelow looks for them at the start of a paragraph under a quote or inside an
// unmarked one, and on the last line unless that is the tail of a wrapped footer.
func afterthoughtsBelow(lines []line) []line {
	var found []line
	below := false
	for i, l := range lines {
		if below && !l.blank() && (l.role == written || l.role == original) {
			opens := lines[i-1].blank() || lines[i-1].role != l.role
			tail := matches(lowerCase, l.words()) && finishes(lines[i-1].text, l.words())
			ends := !l.endsLetter && !tail && nextFilled(lines, i+1) == len(lines)
			if (opens || ends) && isAfterthought(l.words()) && !matches(legal, l.words()) {
				found = append(found, l)
			}
		}
		below = below || isQuote(l)
	}
	return found
}

// styleDoubts says why what the markup holds may not be what the person saw. For a yes only its own paragraph
// counts, since unmarked signatures further down hide all sorts of things. In free text every typed line does.
func styleDoubts(lines []line) (doubts Doubts) {
	omitted := Doubt{Code: Hidden, Phrase: "some of the text is hidden or struck through"}
	faint := Doubt{Code: Hidden, Phrase: "the text may be invisible"}
	omits := func(l line) bool { return l.omits && l.role == written }
	answer, first := lines, slices.IndexFunc(lines, isTyped)
	if first >= 0 {
		answer = lines[:min(len(lines), runEnd(lines, first, true)+1)]
	}
	switch {
	case slices.ContainsFunc(answer, omits):
		doubts.OfYes = omitted
	case first >= 0 && lines[first].faint:
		doubts.OfYes = faint
	}
	switch {
	case slices.ContainsFunc(lines, omits):
		doubts.OfText = omitted
	case slices.ContainsFunc(lines, func(l line) bool { return isTyped(l) && l.faint }):
		doubts.OfText = faint
	}
	return doubts
}
