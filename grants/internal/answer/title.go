package answer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// titleJoiners are the words that stay in lower case inside a name or a title.
var titleJoiners = []string{"of", "and", "at", "for", "the", "van", "von", "de", "der"}

// Titles returns, normalised, the lines of text that are written as a business card is and as no sentence is:
// a name, a job title, a company or a street address. They mean something only inside a signature.
func Titles(text string) map[string]bool {
	titles := map[string]bool{}
	for line := range strings.Lines(closedLists().link.ReplaceAllString(text, "")) {
		if len(line) <= maxPlainLine && isTitle(line) {
			titles[Normalise(line)] = true
		}
	}
	return titles
}

// isTitle wants a capital on each word. Chinese has none, so there it goes by a surname or by how a unit's name ends.
func isTitle(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",，|｜/·•*_()（）", r) })
	shouted := 0
	for i, word := range words {
		first, _ := utf8.DecodeRuneInString(word)
		switch {
		case word == "I", strings.ContainsAny(word, "?？!！。"):
			return false
		case unicode.Is(unicode.Han, first):
			if !closedLists().chineseTitle.MatchString(Normalise(word)) {
				return false
			}
		case unicode.IsUpper(first):
			if word == strings.ToUpper(word) && !strings.ContainsFunc(word, unicode.IsDigit) {
				shouted++
			}
		case unicode.IsLetter(first) && (i == 0 || !slices.Contains(titleJoiners, word)) && !closedLists().address.MatchString(word):
			return false
		}
	}
	return len(words) > 0 && (shouted < 2 || shouted < len(words))
}
