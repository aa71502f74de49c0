package grants

import (
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/guard"
)

// Answer is what a reply says. The zero value denies.
type Answer int

// Always allows and also makes a grant. Stop denies and ends the whole session.
const (
	Deny Answer = iota
	Allow
	Always
	Stop
)

func (a Answer) String() string {
	switch a {
	case Allow:
		return "allow"
	case Always:
		return "always"
	case Stop:
		return "stop"
	}
	return "deny"
}

// Reading is an answer with the grounds for it.
type Reading struct {
	Answer Answer
	// Unclear marks a denial that was no plain refusal, so that asking again makes sense.
	Unclear bool
	// Why is a short English phrase.
	Why string
}

// maxTyped is the most text that the guard reads, in bytes. More cannot allow, since the rest might take it back.
const maxTyped = 32 << 10

// ReadAnswer reads the words that a person typed, without quote or banner.
// Only text that begins with an allow word can allow, and the guard may still deny it.
func ReadAnswer(typed string, replies config.Replies) Reading {
	text := guard.Normalise(typed[:min(len(typed), maxTyped)])
	word, answer := allowWord(text, replies)
	switch {
	case guard.OrdersStop(text):
		return Reading{Answer: Stop, Why: "an order to stop"}
	case answer == Deny && guard.Refuses(text):
		return Reading{Why: "a refusal"}
	case text == "":
		return unclear("nothing was typed")
	case answer == Deny:
		return unclear("does not begin with an allow word")
	case len(typed) > maxTyped:
		return unclear("too long to be a plain yes")
	}
	yes := guard.Yes{Word: word, Rest: text[len(word):], Always: answer == Always, Exact: replies.Exact}
	if objection := yes.Objection(); objection != "" {
		return unclear(objection)
	}
	return Reading{Answer: answer, Why: `begins with "` + word + `"`}
}

func unclear(why string) Reading { return Reading{Answer: Deny, Unclear: true, Why: why} }

// BeginsWithAllowWord is the bare prefix match, without the guard. Leading punctuation is never skipped.
func BeginsWithAllowWord(line string, replies config.Replies) bool {
	_, answer := allowWord(guard.Normalise(line), replies)
	return answer != Deny
}

// allowWord returns the longest allow word that normalised text begins with, and what it says.
func allowWord(text string, replies config.Replies) (longest string, answer Answer) {
	try := func(word string, says Answer) {
		if len(word) > len(longest) && strings.HasPrefix(text, word) {
			longest, answer = word, says
		}
	}
	try("always", Always)
	try("一直同意", Always)
	for _, word := range []string{"同意", "allow", "allowed", "approve", "approved", "yes"} {
		try(word, Allow)
	}
	for _, word := range replies.Allow {
		try(guard.Normalise(word), Allow)
	}
	return longest, answer
}
