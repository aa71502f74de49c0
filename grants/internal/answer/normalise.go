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
	lines := strings.Split(strings.Map(foldLetter, text), "\n")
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

func foldLetter(r rune) rune {
	if simple, ok := simplified()[r]; ok {
		return simple
	}
	return unicode.ToLower(r)
}

var simplified = sync.OnceValue(func() map[rune]rune {
	forms := map[rune]rune{}
	for pair := range strings.FieldsSeq(traditional) {
		runes := []rune(pair)
		forms[runes[0]] = runes[1]
	}
	return forms
})

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }
