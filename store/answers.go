package store

import (
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

// Answers is how often an approver's mail has been answered in one thread.
type Answers struct {
	Total int `json:"total"`
	// Recent holds the times of the latest.
	Recent []time.Time `json:"recent"`
}

// answersKey stands among a request's replies, and is pruned with them.
func answersKey(requestID, approver string) string { return requestID + term("answers "+approver) }

// Answers returns the count for a request's thread or, with no requestID, for mail that has no token.
func (t *Tx) Answers(requestID, approver string) Answers {
	answers, _ := load[Answers](t, kv.Replies, answersKey(requestID, approver))
	return answers
}

// SaveAnswers replaces what Answers returns.
func (t *Tx) SaveAnswers(requestID, approver string, answers Answers) {
	t.put(kv.Replies, answersKey(requestID, approver), encode(t, answers))
}
