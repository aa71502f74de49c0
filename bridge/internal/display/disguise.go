package display

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// lookAlikes are the Cyrillic, Greek and Armenian letters that common fonts draw as they do a Latin one.
const lookAlikes = "аеорсухіјѕһӏԁԛԝүѵ" + "АВЕКМНОРСТУХІЈЅԚԜҮӀ" + "οινρυϲϳ" + "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧϹ" + "օոսհզցՕՍՏԼ"

// isAlphabetic is true of the letters that can stand together in a word that passes for Latin, and of the rest of their alphabets.
func isAlphabetic(r rune) bool {
	const firstHebrew = 0x590
	return r < firstHebrew && unicode.IsLetter(r)
}

// disguised reports whether the word that begins at text[start] would be read as Latin, and is not. Either it mixes
// the alphabets, or it is all look-alikes and stands as a part of a name with dots, as a host's does.
func disguised(text string, start int) bool {
	rest := strings.TrimLeftFunc(text[start:], isAlphabetic)
	latin, alike := false, false
	for _, r := range text[start : len(text)-len(rest)] {
		switch {
		case r < utf8.RuneSelf || unicode.Is(unicode.Latin, r):
			latin = true
		case strings.ContainsRune(lookAlikes, r):
			alike = true
		default:
			return false
		}
	}
	isASCII := func(b byte) bool { return b < utf8.RuneSelf && unicode.IsLetter(rune(b)) }
	dotted := len(rest) > 1 && rest[0] == '.' && isASCII(rest[1]) || start > 1 && text[start-1] == '.' && isASCII(text[start-2])
	return alike && (latin || dotted)
}
