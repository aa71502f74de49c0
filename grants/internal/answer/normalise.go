package answer

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Normalise folds width, case and traditional characters, drops what is invisible, and
// leaves single spaces between words, none around lines and no empty lines around the text.
func Normalise(text string) string {
	text = norm.NFKC.String(strings.Map(foldLayout, strings.ReplaceAll(text, "\r\n", "\n")))
	lines := strings.Split(strings.ToLower(simplifier().Replace(text)), "\n")
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

func foldLayout(r rune) rune {
	const blankBraille = '\u2800'
	switch {
	case strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", r):
		return '\n'
	case unicode.IsSpace(r) || r == blankBraille:
		return ' '
	case strings.ContainsRune("’‘ʼ´`′＇", r):
		return '\''
	case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return r
}

var simplifier = sync.OnceValue(func() *strings.Replacer {
	pairs := strings.Join(strings.Fields(traditional), "")
	return strings.NewReplacer(strings.Split(pairs, "")...)
})

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }
