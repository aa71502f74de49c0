// Package answer reads the words of a reply that begins with an allow word, in English and Chinese.
//
// The guard looks for reasons not to take the reply for a yes, in tables of words. It can only
// object, never allow, and a false objection costs one more mail, so the tables are generous.
//
// No such table is ever complete. [Signed] therefore works the other way round: it knows the
// few things that may stand beside a plain yes, and takes everything else to say more.
package answer

import "fmt"

// Cause is the grounds for a reading.
type Cause struct {
	Code string
	// Words are the normalised words of the reply that the cause is about, if any.
	Words string
	// Phrase says the same in English.
	Phrase string
}

// The codes of causes.
const (
	AllowWord     = "answer.allow_word"
	Stop          = "answer.stop"
	Refusal       = "answer.refusal"
	QuestionBack  = "answer.question_back"
	Empty         = "answer.empty"
	NoAllowWord   = "answer.no_allow_word"
	TooLong       = "answer.too_long"
	OtherWord     = "answer.other_word"
	NotExact      = "answer.not_exact"
	NotAlone      = "answer.not_alone"
	Narrowed      = "answer.narrowed"
	TakenBack     = "answer.taken_back"
	Question      = "answer.question"
	Negation      = "answer.negation"
	Condition     = "answer.condition"
	Delay         = "answer.delay"
	Doubt         = "answer.doubt"
	Sarcasm       = "answer.sarcasm"
	Sign          = "answer.sign"
	OtherLanguage = "answer.other_language"
)

func quoting(code, phrase, words string) Cause {
	return Cause{code, words, fmt.Sprintf("%s (%q)", phrase, words)}
}
