package grants

import (
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/answer"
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
	// Code is Why for a catalogue, such as "answer.delay", and Words are the words of the reply that it quotes, if any.
	Code, Words string
}

// Reply is what a person sent, as the mail reader took it apart.
type Reply struct {
	// Typed is their words, without quote, banner or token.
	Typed string
	// Signature is what was set aside as one. They may have typed into it.
	Signature string
	// Name and Address are those of the From header.
	Name, Address string
}

// maxTyped is the most text that the guard reads, in bytes. More cannot allow, since the rest might take it back.
const maxTyped = 32 << 10

// ReadAnswer is [ReadReply] for typed words that came with no signature.
func ReadAnswer(typed string, replies config.Replies) Reading {
	return ReadReply(Reply{Typed: typed}, replies)
}

// ReadReply says what a reply answers. Only text that begins with an allow word can allow,
// and the guard may still deny it, for words in the text or in the signature.
func ReadReply(reply Reply, replies config.Replies) Reading {
	yes := signed(reply, replies)
	text := yes.Word + yes.Rest
	switch {
	case answer.OrdersStop(text):
		return Reading{Answer: Stop, Code: answer.Stop, Why: "an order to stop"}
	case yes.Word == "" && answer.Refuses(text):
		return Reading{Code: answer.Refusal, Why: "a refusal"}
	case text == "":
		return unclear(answer.Cause{Code: answer.Empty, Phrase: "nothing was typed"})
	case yes.Word == "" && answer.Asks(text):
		return unclear(answer.Cause{Code: answer.QuestionBack, Phrase: "asks a question, and does not begin with an allow word"})
	case yes.Word == "":
		return unclear(answer.Cause{Code: answer.NoAllowWord, Phrase: "does not begin with an allow word"})
	case len(reply.Typed) > maxTyped, len(reply.Signature) > maxTyped:
		return unclear(answer.Cause{Code: answer.TooLong, Phrase: "too long to be a plain yes"})
	}
	if objection := yes.Objection(); objection.Code != "" {
		return unclear(objection)
	}
	reading := Reading{Answer: Allow, Code: answer.AllowWord, Words: yes.Word, Why: `begins with "` + yes.Word + `"`}
	if yes.Always {
		reading.Answer = Always
	}
	return reading
}

// Allows reports whether the answer is yes, for once or for always.
func (r Reading) Allows() bool { return r.Answer == Allow || r.Answer == Always }

func unclear(cause answer.Cause) Reading {
	return Reading{Answer: Deny, Unclear: true, Why: cause.Phrase, Code: cause.Code, Words: cause.Words}
}

func clipped(text string) string { return text[:min(len(text), maxTyped)] }

func normalised(text string) string { return answer.Normalise(clipped(text)) }

// signed prepares a reply for the guard and the closed lists.
func signed(reply Reply, replies config.Replies) answer.Signed {
	return answer.Signed{
		Yes:        yesIn(normalised(reply.Typed), replies),
		Signature:  normalised(reply.Signature),
		Titles:     answer.Titles(clipped(reply.Typed) + "\n" + clipped(reply.Signature)),
		AllowWords: allowWords(replies),
		Name:       normalised(reply.Name),
		Address:    normalised(reply.Address),
	}
}

// BeginsWithAllowWord is the bare prefix match, without the guard. Leading punctuation is never skipped.
func BeginsWithAllowWord(line string, replies config.Replies) bool {
	return yesIn(answer.Normalise(line), replies).Word != ""
}

// yesIn splits normalised text after the longest allow word that it begins with. Word is empty if there is none.
func yesIn(text string, replies config.Replies) answer.Yes {
	yes := answer.Yes{Exact: replies.Exact}
	for _, word := range allowWords(replies) {
		if len(word) > len(yes.Word) && strings.HasPrefix(text, word) {
			yes.Word = word
		}
	}
	yes.Rest, yes.Always = text[len(yes.Word):], yes.Word == "always" || yes.Word == "一直同意"
	return yes
}

func allowWords(replies config.Replies) []string {
	words := []string{"always", "一直同意", "同意", "allow", "allowed", "approve", "approved", "yes"}
	for _, word := range replies.Allow {
		words = append(words, answer.Normalise(word))
	}
	return words
}
