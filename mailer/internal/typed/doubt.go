package typed

import (
	"slices"
	"strings"
)

// placeDoubt says why the typed lines, from where they stand, may not be a plain answer.
func placeDoubt(lines []line) string {
	first := slices.IndexFunc(lines, isTyped)
	if first < 0 {
		return ""
	}
	switch {
	case betweenQuotes(lines):
		return "there is text between quoted passages"
	case mayBeQuote(lines[:first], lines[first].words()):
		return "the text may belong to the quote"
	case inSignaturePlace(lines, first):
		return "the text stands where a signature does"
	case hedgedInIndent(lines):
		return "indented words seem to change the answer"
	case takenBackBelow(lines[first+1:]):
		return "words under the quote seem to change the answer"
	}
	return ""
}

// mayBeQuote reports whether text could be the rest of the quote above it: because
// that has no marks, or because its last line was wrapped and the remainder lost its ">".
func mayBeQuote(above []line, text string) bool {
	for i, l := range slices.Backward(above) {
		if isQuote(l) {
			word, _, _ := strings.Cut(text, " ")
			wrapped := i == len(above)-1 && l.by == anglePrefix && !l.last && len(l.text)+len(word) >= 60
			return wrapped || l.role == original || l.by == barPrefix
		}
	}
	return false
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

// hedgedInIndent looks into a blockquote above the original's introduction: some clients make one for the indent button.
func hedgedInIndent(lines []line) bool {
	intro := slices.IndexFunc(lines, func(l line) bool { return l.role == original })
	above := lines[:max(0, intro)]
	return !slices.ContainsFunc(above, func(l line) bool {
		return l.role == quoted && (l.last || strings.Contains(l.text, "│") || matches(wrote, l.text))
	}) &&
		slices.ContainsFunc(above, func(l line) bool { return l.by == blockquote && hedged(l.words()) })
}

// takenBackBelow looks for an afterthought at the start of a paragraph under a quote or inside an
// unmarked one, and on the last line unless that is the tail of a wrapped footer.
func takenBackBelow(lines []line) bool {
	below := false
	for i, l := range lines {
		if below && !l.blank() && (l.role == written || l.role == original) {
			opens := lines[i-1].blank() || lines[i-1].role != l.role
			tail := matches(lowerCase, l.words()) && finishes(lines[i-1].text, l.words())
			ends := !l.last && !tail && nextFilled(lines, i+1) == len(lines)
			if (opens || ends) && takesBack(l.words()) && !matches(legal, l.words()) {
				return true
			}
		}
		below = below || isQuote(l)
	}
	return false
}

// lookDoubt says why what the markup holds may not be what the person saw.
func lookDoubt(lines []line) string {
	first := slices.IndexFunc(lines, isTyped)
	if first >= 0 {
		lines = lines[:min(len(lines), runEnd(lines, first, true)+1)] // signatures further down hide all sorts of things
	}
	if slices.ContainsFunc(lines, func(l line) bool { return l.cut && l.role == written }) {
		return "some of the text is hidden or struck through"
	}
	if first >= 0 && lines[first].faint {
		return "the text may be invisible"
	}
	return ""
}
