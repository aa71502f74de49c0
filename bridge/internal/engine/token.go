package engine

import (
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A token is the prefix and 20 characters of base 32: 100 random bits.
const (
	tokenPrefix = "mayi-"
	tokenLength = 20
)

// The pattern ignores case, because some gateways change that of a subject.
var (
	tokenPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)mayi-[a-z2-7]{20}`) })
	taggedToken  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[?` + tokenPattern().String() + `\]?`) })
)

func newToken() string { return tokenPrefix + strings.ToLower(rand.Text()[:tokenLength]) }

// tokensIn returns the different tokens in text, stopping once it has more than limit.
func tokensIn(text string, limit int) (tokens []string) {
	for rest := strings.ToLower(text); len(tokens) <= limit; {
		start := strings.Index(rest, tokenPrefix)
		if start < 0 {
			break
		}
		candidate := rest[start:min(len(rest), start+len(tokenPrefix)+tokenLength)]
		if tokenPattern().MatchString(candidate) && !slices.Contains(tokens, candidate) {
			tokens = append(tokens, strings.Clone(candidate))
		}
		rest = rest[start+len(tokenPrefix):]
	}
	return tokens
}

// mayHoldToken spares nearly all text the pattern.
func mayHoldToken(text string) bool { return strings.Contains(strings.ToLower(text), tokenPrefix) }

// hideTokens masks tokens in text from a server or a mail, which may quote one.
func hideTokens(text string) string {
	if !mayHoldToken(text) {
		return text
	}
	return tokenPattern().ReplaceAllLiteralString(text, tokenPrefix+"…")
}

// withoutTokens takes tokens out of what a person typed. Taking one out can join the halves of another, hence the mask.
func withoutTokens(typed string) string {
	if !mayHoldToken(typed) {
		return typed
	}
	return hideTokens(taggedToken().ReplaceAllLiteralString(typed, ""))
}
