package grants

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mayi/mayi/config"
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

// ReadAnswer reads the words that a person typed.
func ReadAnswer(typed string, replies config.Replies) Reading {
	text := normalise(typed)
	if _, ok := cutAny(text, "stop", "停止"); ok {
		return Reading{Answer: Stop, Why: "an order to stop"}
	}
	if _, ok := cutAny(text, "拒绝", "不同意", "deny", "no"); ok {
		return Reading{Why: "a refusal"}
	}
	answer := Always
	rest, ok := cutAny(text, "一直同意", "always")
	if !ok {
		answer = Allow
		rest, ok = cutAny(text, append([]string{"同意", "allowed", "allow", "approved", "approve", "yes"}, replies.Allow...)...)
	}
	if !ok {
		return Reading{Unclear: true, Why: "does not begin with an allow word"}
	}
	rest, _, _ = strings.Cut(rest, "\n\n")
	harmless := []string{"please", "thanks", "go", "ahead", "once", "allow", "吧"}
	for word := range strings.FieldsFuncSeq(rest, func(r rune) bool { return strings.ContainsRune(" \n,.!。", r) }) {
		if replies.Exact || !slices.Contains(harmless, word) {
			return Reading{Unclear: true, Why: "says more than yes"}
		}
	}
	return Reading{Answer: answer, Why: "begins with an allow word"}
}

// BeginsWithAllowWord is the bare prefix match, without the guard.
func BeginsWithAllowWord(line string, replies config.Replies) bool {
	_, ok := cutAny(normalise(line), append([]string{"同意", "一直同意", "allow", "approve", "always", "yes"}, replies.Allow...)...)
	return ok
}

func cutAny(text string, words ...string) (string, bool) {
	for _, word := range words {
		if rest, ok := strings.CutPrefix(text, normalise(word)); ok {
			return rest, true
		}
	}
	return "", false
}

func normalise(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) || r == '\r' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text)))
}
