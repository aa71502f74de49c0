package grants

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/answer"
	"github.com/mayi/mayi/store"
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

// Reply is what a person sent, as the mail reader took it apart.
type Reply struct {
	// Typed is what is certainly their words. Only it can give an answer.
	Typed string
	// Signature is what was set aside as one, and Aside what else may be theirs, such as words inside the quote.
	Signature, Aside string
	// Text is the same mail as free text: all that may be their words. Banner is the start of it that is probably a gateway's.
	Text, Banner string
	// Name and Address are those of the From header.
	Name, Address string
	// Footers are the hashes of the passages that they have called their footer.
	Footers []string
}

// Typing returns the reply of someone who typed into a form.
func Typing(text string) Reply { return Reply{Typed: text, Text: text} }

// Reading is an answer with the grounds for it.
type Reading struct {
	Answer Answer
	// Held is set on a yes that says more. Its Answer is Deny, and only a confirmation makes it count.
	Held *store.HeldYes
	// Unclear marks a denial that was no plain refusal, so that asking again makes sense.
	Unclear bool
	Cause   store.Cause
	// Footers are the hashes of what a confirmation calls its writer's footer.
	Footers []string
}

// Allows reports whether the answer is yes, for once or for always.
func (r Reading) Allows() bool { return r.Answer == Allow || r.Answer == Always }

// SaysYes reports a yes, whether it allows or is held.
func (r Reading) SaysYes() bool { return r.Allows() || r.Held != nil }

// AsksBack reports whether the reply was a question to the agent, such as "why do you need this?". It denies.
func (r Reading) AsksBack() bool { return r.Cause.Code == questionBack }

const questionBack = "answer.question_back"

// ReadReply says what a reply answers. It allows only if it is an allow word with nothing
// but courtesies from a closed list, a signature, and footers that its writer has named.
func ReadReply(reply Reply, replies config.Replies) Reading {
	return ReadConfirmation(reply, replies, nil)
}

// ReadConfirmation is [ReadReply] for the answer to the mail about a held yes. The passages which that mail
// quoted may stand again below the first line, and the reply of its button makes them the writer's footer.
func ReadConfirmation(reply Reply, replies config.Replies, held *store.HeldYes) Reading {
	words := allowWords(replies)
	first, later := answer.FirstLine(reply.Typed)
	word := ""
	for _, candidate := range words {
		if len(candidate) > len(word) && answer.BeginsWithWord(first, candidate) {
			word = candidate
		}
	}
	opening := answer.Normalise(reply.Typed[:min(len(reply.Typed), 2<<10)])
	if _, stops := answer.CutStop(opening); stops {
		return Reading{Answer: Stop, Cause: store.Cause{Code: "answer.stop"}}
	}
	if word == "" {
		return denial(opening)
	}
	yes, rest := Allow, first[len(word):]
	if word == "always" || word == "一直同意" {
		yes = Always
	} else if word != "yes" {
		rest = answer.CutOnce(strings.TrimPrefix(rest, "的"), later) // as in 好的; 一直同意的 opens a sentence
	}
	known, namesFooter := reply.Footers, false
	if held != nil {
		known = slices.Concat(known, held.Quoted)
		rest, namesFooter = answer.CutFooterWord(rest)
	}
	if replies.Exact && strings.ContainsFunc(rest+answer.Normalise(later), isWording) {
		return unclear("answer.not_exact", "")
	}
	writer := answer.WriterOf(reply.Name, reply.Address, words)
	passages := slices.Concat(writer.Passages(later, false), writer.Passages(reply.Signature, true), writer.Passages(reply.Aside, false))
	if !writer.EndsPlainly(rest) || len(without(passages, known)) > 0 {
		reading := unclear("answer.not_alone", word)
		reading.Held = heldYes(reply, yes, without(passages, reply.Footers))
		return reading
	}
	reading := Reading{Answer: yes, Cause: store.Cause{Code: "answer.allow_word", Text: word}}
	if namesFooter {
		reading.Footers = footersNamed(held, passages)
	}
	return reading
}

func isWording(r rune) bool { return !unicode.IsPunct(r) && !unicode.IsSpace(r) && r != '~' }

// denial reads normalised text that begins with no allow word.
func denial(text string) Reading {
	switch {
	case answer.Refuses(text):
		return Reading{Cause: store.Cause{Code: "answer.refusal"}}
	case text == "":
		return unclear("answer.empty", "")
	case answer.Asks(text):
		return unclear(questionBack, "")
	}
	return unclear("answer.no_allow_word", "")
}

func unclear(code, words string) Reading {
	return Reading{Unclear: true, Cause: store.Cause{Code: code, Text: words}}
}

// BeginsWithAllowWord is the bare prefix match, which is wider than any reading. Leading punctuation is never skipped.
func BeginsWithAllowWord(line string, replies config.Replies) bool {
	line = answer.Normalise(line)
	return slices.ContainsFunc(allowWords(replies), func(word string) bool { return word != "" && strings.HasPrefix(line, word) })
}

func allowWords(replies config.Replies) []string {
	words := []string{"always", "一直同意", "同意", "allow", "allowed", "approve", "approved", "yes"}
	for _, word := range replies.Allow {
		words = append(words, answer.Normalise(word))
	}
	return words
}
