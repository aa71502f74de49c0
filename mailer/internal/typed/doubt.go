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
	OfYes cause.Finding
	// OfText says why it must not be passed on as the person's words: some may be missing, or not theirs.
	OfText cause.Finding
}

// DoubtOfYes returns a doubt that bears only on consent.
func DoubtOfYes(code string) Doubts { return Doubts{OfYes: cause.Finding{Code: code}} }

// DoubtOfAll returns a doubt that bears on any answer.
func DoubtOfAll(code string) Doubts { return flawed(code, "") }

// flawed is [DoubtOfAll] for a code with an argument.
func flawed(code, text string) Doubts {
	doubt := cause.Finding{Code: code, Text: text}
	return Doubts{doubt, doubt}
}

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
		found = append(found, DoubtOfYes(BetweenQuotes).ofTextIf(slices.ContainsFunc(lines, isBareBar)))
	}
	if above, doubtful := quoteAbove(lines[:first], lines[first].words()); doubtful {
		found = append(found, DoubtOfYes(MayBeQuote).ofTextIf(!above.endsLetter))
	}
	if inSignaturePlace(lines, first) {
		found = append(found, DoubtOfYes(MayBeSignature).ofTextIf(readsAsFooter(lines, first)))
	}
	if hasHedgedIndent(lines) {
		found = append(found, DoubtOfAll(Afterthought))
	}
	if hidesAttribution(lines) {
		found = append(found, DoubtOfAll(MayBeQuote))
	}
	if hasAfterthoughtInQuote(lines[first+1:]) {
		found = append(found, DoubtOfAll(Afterthought))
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

// hasAfterthoughtInQuote looks for one at the start of a paragraph inside an unmarked
// quote, and on its last line unless that is the tail of a wrapped footer.
func hasAfterthoughtInQuote(lines []line) bool {
	for i := 1; i < len(lines); i++ {
		l := lines[i]
		if l.role != original || l.blank() {
			continue
		}
		tail := matches(lowerCase, l.words()) && finishes(lines[i-1].text, l.words())
		ends := !l.endsLetter && !tail && nextFilled(lines, i+1) == len(lines)
		if (lines[i-1].blank() || ends) && isAfterthought(l.words()) {
			return true
		}
	}
	return false
}

// styleDoubts says why what the markup holds may not be what the person saw. For a yes only its own paragraph
// counts, since unmarked signatures further down hide all sorts of things. In free text every typed line does.
func styleDoubts(lines []line) (doubts Doubts) {
	omits := func(l line) bool { return l.omits && l.role == written }
	answer, first := lines, slices.IndexFunc(lines, isTyped)
	if first >= 0 {
		answer = lines[:min(len(lines), runEnd(lines, first, true)+1)]
	}
	if slices.ContainsFunc(answer, omits) || first >= 0 && lines[first].faint {
		doubts.OfYes.Code = Hidden
	}
	if slices.ContainsFunc(lines, func(l line) bool { return omits(l) || isTyped(l) && l.faint }) {
		doubts.OfText.Code = Hidden
	}
	return doubts
}
