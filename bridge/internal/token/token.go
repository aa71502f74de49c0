// Package token makes, finds and hides the secrets that tie a reply to one approver of one request.
package token

import (
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A token is the prefix and 20 characters of base 32: 100 random bits.
const (
	prefix = "mayi-"
	length = 20
)

// The patterns ignore case, because some gateways change that of a subject.
var (
	exact  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)mayi-[a-z2-7]{20}`) })
	tagged = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[?` + exact().String() + `\]?`) })
	// lookAlike is wider than a real token, so that nothing near one is missed.
	lookAlike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(mayi)-([a-z0-9]{16,})`) })
)

// New returns a token that nobody can guess.
func New() string { return prefix + strings.ToLower(rand.Text()[:length]) }

// In returns the different tokens in text, stopping once it has more than limit.
func In(text string, limit int) (tokens []string) {
	for rest := strings.ToLower(text); len(tokens) <= limit; {
		start := strings.Index(rest, prefix)
		if start < 0 {
			break
		}
		candidate := rest[start:min(len(rest), start+len(prefix)+length)]
		if exact().MatchString(candidate) && !slices.Contains(tokens, candidate) {
			tokens = append(tokens, strings.Clone(candidate))
		}
		rest = rest[start+len(prefix):]
	}
	return tokens
}

// mayHold spares nearly all text the patterns.
func mayHold(text string) bool {
	return strings.Contains(text, "-") && strings.Contains(strings.ToLower(text), prefix)
}

// Hide masks tokens, whole or nearly so, in text from a server or a mail, which may quote one.
// Call it before cutting the text: a shorter piece of a token is not recognised.
func Hide(text string) string {
	if !mayHold(text) {
		return text
	}
	// Whole ones go first, or a look-alike just before one would take its prefix and leave the rest.
	return lookAlike().ReplaceAllLiteralString(exact().ReplaceAllLiteralString(text, prefix+"…"), prefix+"…")
}

// Strip takes the tokens out of what a person typed, and masks one that a client has cut short.
// begins says whether a real token begins with its argument: a name of the same shape is left as it is.
func Strip(typed string, begins func(start string) bool) string {
	if !mayHold(typed) {
		return typed
	}
	const mostLookUps, shortest = 64, len(prefix) + 16
	lookUps := 0
	isReal := func(match string) bool {
		lookUps++
		return lookUps > mostLookUps || begins(strings.ToLower(strings.TrimPrefix(match, "[")[:shortest]))
	}
	replacing := func(with string) func(string) string {
		return func(match string) string {
			if isReal(match) {
				return with
			}
			return match
		}
	}
	// Taking one out can join the halves of another, which the second pass finds.
	return lookAlike().ReplaceAllStringFunc(tagged().ReplaceAllStringFunc(typed, replacing("")), replacing(prefix+"…"))
}

// StandsAlone reports whether text has a word of a token's exact form that begins with start.
func StandsAlone(text, start string) bool {
	return slices.ContainsFunc(lookAlike().FindAllString(strings.ToLower(text), -1), func(word string) bool {
		return strings.HasPrefix(word, start) && exact().FindString(word) == word
	})
}

// MessageID returns the id of a mail. name is "request" for the first with that token.
func MessageID(token, name, domain string) string { return token + "." + name + "@" + domain }

// IsFollowUp reports whether a Message-ID is that of a mail with that token, other than the request itself.
func IsFollowUp(messageID, token string) bool {
	_, name, found := strings.Cut(strings.ToLower(messageID), token+".")
	return token != "" && found && !strings.HasPrefix(name, "request@")
}

// Defuse puts hyphen in place of the one in whatever looks like a token, and hides nothing.
// It is for an agent's text: quoted in a reply, a look-alike would read as the token of a second request.
func Defuse(text, hyphen string) string {
	// A second pass reaches a look-alike whose "mayi" was the tail of the one before.
	for mayHold(text) && lookAlike().MatchString(text) {
		text = lookAlike().ReplaceAllString(text, "${1}"+hyphen+"${2}")
	}
	return text
}
