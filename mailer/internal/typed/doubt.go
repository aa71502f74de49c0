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
	case first > 0 && lines[first-1].role == quoted && lines[first-1].by == anglePrefix && len(lines[first-1].text)+len(strings.Fields(lines[first].text)[0]) >= 60:
		return "the text may be the wrapped end of a quoted line"
	case quotesWithoutMarks(lines[first:]) && slices.ContainsFunc(lines[:first], isQuote):
		return "the text may belong to the quote"
	case inSignaturePlace(lines, first):
		return "the text stands where a signature does"
	case takenBackInOriginal(lines):
		return "words under the quote seem to change the answer"
	}
	return ""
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

func quotesWithoutMarks(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return l.by == barPrefix })
}

// takenBackInOriginal looks at the last paragraph of a quote whose end nothing marks.
func takenBackInOriginal(lines []line) bool {
	end := len(lines)
	for end > 0 && lines[end-1].blank() {
		end--
	}
	for i := end - 1; i >= 0 && lines[i].role == original && !lines[i].blank(); i-- {
		if takesBack(lines[i].words()) {
			return true
		}
	}
	return false
}

// lookDoubt says why what the markup holds may not be what the person saw.
func lookDoubt(lines []line) string {
	if slices.ContainsFunc(lines, func(l line) bool { return l.cut && l.role == written }) {
		return "some of the text is hidden or struck through"
	}
	if first := slices.IndexFunc(lines, isTyped); first >= 0 && lines[first].faint {
		return "the text may be invisible"
	}
	return ""
}
