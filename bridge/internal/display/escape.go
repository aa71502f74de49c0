// Package display makes the text of an agent safe to show, in mail and in the console.
//
// Whatever mayi changes in an agent's text stands in a mark, between ⟦ and ⟧.
// Those two characters are themselves escaped, so an agent cannot forge a mark.
package display

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/internal/credential"
	"github.com/mayi/mayi/bridge/internal/token"
)

const (
	markOpen  = "⟦"
	markClose = "⟧"
	// maskedSuffix follows the number of bytes that a mask hides.
	maskedSuffix = "·masked"
	// Continued begins the rest of a line that was wrapped. It is escaped in an agent's text.
	Continued = "↳"
	// maxCombining is more accents than any script stacks; further ones would overprint other lines.
	maxCombining = 4
)

// Text masks credentials, defuses what looks like a reply token, and turns
// characters that cannot be seen, or that pass for others, into escapes. Line breaks and tabs stay.
func Text(text string) string { return masked(text, credential.Find(text)) }

func masked(text string, secrets []credential.Span) string {
	var out strings.Builder
	shown := 0
	for _, secret := range secrets {
		out.WriteString(Escape(text[shown:secret.Start]))
		out.WriteString(mark(strconv.Itoa(secret.End-secret.Start) + maskedSuffix))
		shown = secret.End
	}
	out.WriteString(Escape(text[shown:]))
	return token.Defuse(out.String(), mark("-"))
}

// Prose is Text for what no program will run. Backticks are then only quotation marks.
// Chinese is written with full-width spaces, so there they stay.
func Prose(text string) string {
	shown := masked(text, credential.FindInProse(text))
	if !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		return shown
	}
	return strings.ReplaceAll(shown, mark(`\u3000`), "\u3000")
}

// Line is Text for a value that must stay on one line.
func Line(text string) string {
	text = strings.ReplaceAll(Text(text), "\n", mark(`\n`))
	return strings.ReplaceAll(text, "\t", mark(`\t`))
}

func mark(text string) string { return markOpen + text + markClose }

// HasMark reports whether a result of Text or Line differs from what the agent sent.
func HasMark(shown string) bool { return strings.Contains(shown, markOpen) }

// Pieces splits a result of Text or Line, and says of each piece whether it is a mark.
func Pieces(shown string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for shown != "" {
			end, isMark := strings.Index(shown, markOpen), false
			if end == 0 {
				inside, _, _ := strings.Cut(shown, markClose)
				end, isMark = min(len(inside)+len(markClose), len(shown)), true
			} else if end < 0 {
				end = len(shown)
			}
			if !yield(shown[:end], isMark) {
				return
			}
			shown = shown[end:]
		}
	}
}

// Escape is the part of Text that deals with characters. It masks nothing.
func Escape(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	whole, previous, combining, inDisguise := text, rune(0), 0, false
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		char, rest := text[:size], text[size:]
		combining++
		if !unicode.IsMark(r) {
			combining = 0
		}
		if isAlphabetic(r) && !isAlphabetic(previous) {
			inDisguise = disguised(whole, len(whole)-len(text))
		}
		switch {
		case (r == ' ' || r == '\t') && previous == '\\' && blankToLineEnd(rest):
			// Unseen, this blank would make the next line look like part of the same command.
			out.WriteString(mark(`\x` + strconv.FormatInt(int64(r)+0x100, 16)[1:]))
		case r == '\ufe0f' && unicode.Is(unicode.So, previous):
			out.WriteString(char) // only chooses the coloured form of an emoji
		case unseen(r) || combining > maxCombining || (r == utf8.RuneError && size == 1) || inDisguise && strings.ContainsRune(lookAlikes, r):
			out.WriteString(mark(strings.Trim(strconv.QuoteToASCII(char), `"`)))
		default:
			out.WriteString(char)
		}
		previous, text = r, rest
	}
	return out.String()
}

func blankToLineEnd(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, " \t"), "\n")
}

// unseen reports whether r has no glyph, passes for a plain space, or belongs to mayi's own marks.
func unseen(r rune) bool {
	if r < utf8.RuneSelf {
		return (r < ' ' && r != '\n' && r != '\t') || r == 0x7f
	}
	const blankBraille = '\u2800'
	return !unicode.IsPrint(r) || r == blankBraille ||
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) ||
		strings.ContainsRune(markOpen+markClose+Continued, r)
}
