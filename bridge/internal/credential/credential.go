// Package credential finds passwords and keys in text, so that they can be masked.
//
// Two aims pull apart here: no credential is to be shown, and no mask is to hide what a shell would run. So a mask covers
// only letters, digits, "_", "+" and "-", and the surer its place makes a value a credential, the less it need look like one.
package credential

import (
	"slices"
	"strings"
	"unicode"
)

// Span is a range of bytes.
type Span struct{ Start, End int }

func (s Span) of(text string) string { return text[s.Start:s.End] }

// Redacted stands for a credential in the result of Redact.
const Redacted = "•••"

// Find returns the parts of text to mask, in order and apart. Give it the whole text: a piece may have lost what shows it to be a credential.
func Find(text string) []Span {
	s := scanner{text: text}
	s.scan()
	s.privateKeys()
	var found []Span
	for _, value := range s.values {
		found = append(found, value.masks(text)...)
	}
	return apart(found, s.prefixes)
}

// FindInProse is Find for text that no shell reads. It also masks a value in Markdown's backticks, which to a shell would be a command.
func FindInProse(text string) []Span {
	if !strings.Contains(text, "`") {
		return Find(text)
	}
	return apart(append(Find(text), Find(strings.ReplaceAll(text, "`", "'"))...), nil)
}

// Redact puts Redacted in place of each credential. It is for text that is cut or kept, where the whole is not to be had later.
func Redact(text string) string {
	found := Find(text)
	if len(found) == 0 {
		return text
	}
	var out strings.Builder
	shown := 0
	for _, secret := range found {
		out.WriteString(text[shown:secret.Start] + Redacted)
		shown = secret.End
	}
	return out.String() + text[shown:]
}

// Holds reports whether text has what is very likely a real credential. It is for raising an alarm, and so passes over "password = test".
func Holds(text string) bool {
	return slices.ContainsFunc(Find(text), func(secret Span) bool { return isUnusual(secret.of(text)) })
}

// A trust is how sure its place makes it that a value is a credential.
type trust int

const (
	// never masks nothing: the value would be run.
	never trust = iota
	// ifRandom masks what nobody would choose as the name of a program or a file.
	ifRandom
	// ifUnusual masks all but plain words.
	ifUnusual
	always
)

// A value is text that may be a credential.
type value struct {
	Span
	trust trust
	// variable names the shell variable that it is assigned to, if one.
	variable string
	// literal is set where a dollar sign expands nothing. issued is set where the value's own form shows it to be a key.
	literal, issued bool
}

func (v value) masks(text string) (masks []Span) {
	whole := v.of(text)
	all := v.trust == always || v.trust == ifUnusual && isUnusual(whole)
	if !all && (v.trust == never || !v.issued && couldBeName(whole)) {
		return nil
	}
	for _, run := range runs(text, v.Span) {
		if (all || looksRandom(run.of(text))) && (v.literal || !isExpansion(text, run, v.Start)) {
			masks = append(masks, run)
		}
	}
	return masks
}

// isExpansion reports whether a run is the name of a variable. In the middle of a value, as in pa$5word, only a name in capitals is taken for one.
func isExpansion(text string, run Span, valueStart int) bool {
	before, name := text[valueStart:run.Start], run.of(text)
	return strings.HasSuffix(before, "${") || strings.HasSuffix(before, "$") && (before == "$" || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "")
}

// runs splits a span into what may be masked. No run has a character that means anything to
// a shell, or that separates words or the elements of a path, and none begins like an option.
func runs(text string, within Span) (found []Span) {
	start := -1
	for i, r := range within.of(text) + " " {
		at := within.Start + i
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'
		switch {
		case start < 0 && inWord:
			start = at
		case start >= 0 && !inWord && r != '+' && r != '-':
			found, start = append(found, Span{start, at}), -1
		}
	}
	return found
}

// apart merges masks that overlap, and leaves an issuer's prefix in view.
func apart(found []Span, prefixes map[int]int) (merged []Span) {
	for i := range found {
		found[i].Start += prefixes[found[i].Start]
	}
	slices.SortFunc(found, func(a, b Span) int { return a.Start - b.Start })
	for _, next := range found {
		if last := len(merged) - 1; last >= 0 && next.Start < merged[last].End {
			merged[last].End = max(merged[last].End, next.End)
		} else if next.Start < next.End {
			merged = append(merged, next)
		}
	}
	return merged
}

// looksRandom tells a piece of a key from the name of a program, a file or a host. Names are short
// words in one case; a key has a long unbroken stretch, or capitals scattered through a shorter one.
func looksRandom(run string) bool {
	stretch, scattered := 0, false
	previous := '_'
	for _, r := range run {
		if r == '_' || r == '-' || r > unicode.MaxASCII {
			stretch, scattered = 0, false
		} else {
			stretch++
			scattered = scattered || (unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)))
		}
		if stretch >= 16 || (stretch >= 6 && scattered) {
			return true
		}
		previous = r
	}
	return false
}

// couldBeName reports whether a person might have chosen word, as they do requestToken or oauth2TokenSource.
func couldBeName(word string) bool {
	if len(word) >= 32 {
		return false
	}
	numbers := len(strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsDigit(r) }))
	return len(word) < 16 || numbers < 2 && !strings.HasSuffix(word, "=") && !flickers(word)
}

// flickers reports whether the case of a word's letters changes more often than that of a name in camel case.
func flickers(word string) bool {
	capitals := 0
	for _, r := range word {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	return 4*capitals > len(word) && strings.ToUpper(word) != word
}

func isUnusual(text string) bool { return len(text) >= 6 && !isPlainWord(text) }

// isPlainWord reports whether text is words of letters alone, as in "production" or "DestroyEverything", or a file's name.
func isPlainWord(text string) bool {
	odd := func(r rune) bool {
		return r <= unicode.MaxASCII && !unicode.IsLetter(r) && !strings.ContainsRune("_-./, ", r)
	}
	return !strings.ContainsFunc(text, odd) && (len(text) < 8 || !flickers(text)) && (len(text) < 24 || strings.ContainsAny(text, "_-./ ") || !isASCII(text))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
