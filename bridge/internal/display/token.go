package display

import (
	"regexp"
	"sync"
)

// tokenShape is wider than a real reply token, so that nothing near one is missed.
var tokenShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(mayi)-([a-z0-9]{16,})`) })

// defuseTokens breaks look-alikes of a reply token and hides nothing.
// Quoted in a reply, one would read as the token of a second request.
func defuseTokens(shown string) string {
	// A second pass reaches a look-alike whose "mayi" was the tail of the one before.
	for tokenShape().MatchString(shown) {
		shown = tokenShape().ReplaceAllString(shown, "${1}"+mark("-")+"${2}")
	}
	return shown
}

// WithoutTokens removes reply tokens from text that came by mail, such as a Message-ID.
func WithoutTokens(text string) string {
	return tokenShape().ReplaceAllString(text, "${1}-…")
}
