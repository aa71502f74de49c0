package store

import "github.com/mayi/mayi/store/internal/kv"

// letterKey stands among a request's replies, and is pruned with them.
func letterKey(requestID string) string { return requestID + term("letter") }

// Letter returns the lines of all the mail that was written about a request. They hold its tokens.
func (t *Tx) Letter(requestID string) []string {
	lines, _ := load[[]string](t, kv.Replies, letterKey(requestID))
	return lines
}

// SaveLetter replaces what Letter returns.
func (t *Tx) SaveLetter(requestID string, lines []string) {
	t.put(kv.Replies, letterKey(requestID), encode(t, lines))
}
