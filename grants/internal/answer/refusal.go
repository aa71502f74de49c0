package answer

import "strings"

// OrdersStop reports whether normalised text opens with an order to stop, and not merely with that word.
func OrdersStop(text string) bool { return lexicon().stop.MatchString(text) }

// Refuses reports whether normalised text opens with a plain no.
func Refuses(text string) bool {
	return lexicon().refusal.MatchString(text) && !lexicon().noRefusal.MatchString(text)
}

// CutStop parts normalised text after the order to stop that it opens with. The order is empty if there is none.
func CutStop(text string) (order, rest string) {
	match := lexicon().stop.FindStringSubmatch(text)
	if match == nil {
		return "", text
	}
	return match[1], text[len(match[1]):]
}

// Asks reports whether the first paragraph of normalised text puts a question.
func Asks(text string) bool {
	paragraph, _, _ := strings.Cut(text, "\n\n")
	return lexicon().asking.MatchString(closedLists().address.ReplaceAllString(paragraph, ""))
}
