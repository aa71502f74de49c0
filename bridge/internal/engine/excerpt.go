package engine

import "github.com/mayi/mayi/bridge/internal/token"

// shorten cuts text to at most limit characters, and marks the cut.
func shorten(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + " […]"
		}
	}
	return text
}

// excerpt is shorten for text from a server or a mail, which may hold a token.
func excerpt(text string, limit int) string { return shorten(token.Hide(text), limit) }
