package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Word is an argument after quote removal, with a mark for each part that only running it would tell.
type Word string

// The marks are control characters that no accepted script holds.
const (
	Unknown  = "\x00" // an expansion within one word
	Unknowns = "\x01" // an expansion that may become several words
	AnyRun   = "\x02" // an unquoted *, or a bracket expression
	AnyOne   = "\x03" // an unquoted ?
	bracket  = "\x04" // an unquoted [, until its word is complete
	gap      = "\x05" // a space in an unquoted value, until its word is split
)

// IsMark reports whether r is one of the marks.
func IsMark(r rune) bool { return r <= rune(gap[0]) }

// Literal returns the word that is exactly text.
func Literal(text string) Word {
	return Word(strings.Map(func(r rune) rune {
		if IsMark(r) {
			return '\uFFFD'
		}
		return r
	}, text))
}

// Known reports that the word has no expansion and no wildcard.
func (w Word) Known() bool { return !strings.ContainsFunc(string(w), IsMark) }

// AfterExpansion returns what follows the last expansion, if there is one.
func (w Word) AfterExpansion() (Word, bool) {
	i := strings.LastIndexAny(string(w), Unknown+Unknowns)
	return w[i+1:], i >= 0
}

// OpensWithExpansion reports that not even the word's start is known.
func (w Word) OpensWithExpansion() bool { return w.HasPrefix(Unknown) || w.HasPrefix(Unknowns) }

// HasPrefix reports whether the word surely begins so.
func (w Word) HasPrefix(prefix string) bool { return strings.HasPrefix(string(w), prefix) }

// Splits reports that an expansion may make several words of it.
func (w Word) Splits() bool { return strings.Contains(string(w), Unknowns) }

// IsOption reports that it is a hyphen and more.
func (w Word) IsOption() bool { return len(w) > 1 && w[0] == '-' }

// Is reports whether it is one of the texts.
func (w Word) Is(texts ...string) bool { return slices.Contains(texts, string(w)) }

// Expands reports that it has an expansion of which nothing is known.
func (w Word) Expands() bool { return strings.ContainsAny(string(w), Unknown+Unknowns) }

// Wild returns text with its wildcards as marks, for a pattern that a program expands by itself.
func Wild(text Word) Word {
	return Word(closeBrackets(wildcards.Replace(string(text))))
}

var wildcards = strings.NewReplacer("*", AnyRun, "?", AnyOne, "[", bracket)

// Join puts spaces between words.
func Join(words []Word) Word {
	var text strings.Builder
	for i, word := range words {
		if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(string(word))
	}
	return Word(text.String())
}

// Quote writes known words as a command line.
func Quote(words []Word) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		quoted[i], err = syntax.Quote(string(word), syntax.LangBash)
		if err != nil {
			quoted[i] = strconv.Quote(string(word))
		}
	}
	return strings.Join(quoted, " ")
}

// String shows wildcards as they were typed, and expansions as *.
func (w Word) String() string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == rune(AnyOne[0]):
			return '?'
		case IsMark(r):
			return '*'
		}
		return r
	}, string(w))
}

// Could reports whether the word might turn out to be text.
func (w Word) Could(text string) bool {
	if w.Known() {
		return string(w) == text
	}
	var pattern strings.Builder
	for _, r := range w {
		if strings.ContainsRune(`*?[\`, r) {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return Glob(Word(pattern.String()).String(), text)
}

// Glob is path.Match for names in which a slash is nothing special. A malformed pattern matches nothing.
func Glob(pattern, name string) bool {
	const slash = "\U0010FFFF"
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", slash), strings.ReplaceAll(name, "/", slash))
	return matched
}

// ProgramName is how a program is known whatever its folder, case or Windows suffix.
func ProgramName(w Word) Word {
	name := strings.ToLower(string(w[strings.LastIndexAny(string(w), `/\`)+1:]))
	return Word(strings.TrimSuffix(name, ".exe"))
}
