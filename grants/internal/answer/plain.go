package answer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mayi/mayi/grants/retraction"
)

// maxPlainLine is the longest line that is tried against the closed lists, in bytes.
const maxPlainLine = 200

// Writer is what tells a sender's courtesies and signature from their other words.
type Writer struct {
	// allowWords may be repeated, as in "yes, approved".
	allowWords []string
	// fullName is the words of their display name. Names adds their mailbox and initials, and card their domain.
	fullName, names, card []string
}

// WriterOf takes the name and address of a From header, and the normalised words that allow.
func WriterOf(name, address string, allowWords []string) Writer {
	words := func(text string) []string {
		return strings.FieldsFunc(Normalise(text[:min(len(text), maxPlainLine)]), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	address = Normalise(address)
	mailbox, domain, _ := strings.Cut(address, "@")
	mailbox, _, _ = strings.Cut(mailbox, "+")
	company, _, _ := strings.Cut(domain, ".")
	w := Writer{allowWords: allowWords, fullName: words(name)}
	w.names = slices.Concat(w.fullName, words(mailbox), []string{address, strings.Join(w.fullName, "")})
	for _, word := range w.fullName {
		if word[0] < utf8.RuneSelf && word[0] != 'n' { // "n" is also a no
			w.names = append(w.names, word[:1])
		}
	}
	w.card = slices.Concat(w.names, []string{domain, company})
	return w
}

// FirstLine parts text after its first line that shows, and normalises that.
func FirstLine(text string) (first, later string) {
	for later = text; first == "" && later != ""; first = Normalise(first) {
		first, later, _ = strings.Cut(later, "\n")
	}
	return first, later
}

// CutOnce takes "once" off what follows an allow word, unless the next line of its paragraph could go on from it.
func CutOnce(rest, later string) string {
	next, _, _ := strings.Cut(later, "\n")
	if next = Normalise(next); !once().MatchString(rest) || rest == " once" && next != "" && !appLine().MatchString(next) {
		return rest
	}
	return strings.TrimPrefix(rest, " once")
}

// CutFooterWord takes the word of the footer's button off what follows an allow word.
func CutFooterWord(rest string) (after string, found bool) {
	n := len(footerWord().FindString(rest))
	return rest[n:], n > 0
}

// EndsPlainly reports whether what follows the answer on its line is only courtesies, and then perhaps the writer's name.
// A mailbox or an initial will not do there: "yes, dev" and "yes, A" choose something.
func (w Writer) EndsPlainly(rest string) bool {
	rest, _ = w.cutCourtesies(rest[len(particle().FindString(rest)):], w.fullName)
	return rest == ""
}

// cutCourtesies returns a normalised line without the courtesies and then the names that it opens with.
func (w Writer) cutCourtesies(line string, names []string) (rest string, signs bool) {
	if len(line) > maxPlainLine || strings.Contains(line, "..") || strings.Contains(line, "。。") { // trailing off is no plain yes
		return line, false
	}
	if strings.Trim(line, "-_=*|—─ ") == "" || appLine().MatchString(line) {
		return "", false
	}
	for leadingWord(line, names) == 0 {
		n := max(len(courtesy().FindString(line)), leadingWord(line, w.allowWords))
		if n == 0 {
			return line, false
		}
		line = line[n:]
	}
	for n := leadingWord(line, names); n > 0; n = leadingWord(line, names) {
		line = strings.TrimLeft(line[n:], " .-")
	}
	return line, true
}

// isCard reports whether a normalised line holds only the writer's names, a job title and ways to reach them.
// With places, it may also name any company or street.
func (w Writer) isCard(line string, places bool) bool {
	if len(line) > maxPlainLine {
		return false
	}
	places = places && !retraction.Opens(line)
	for line != "" {
		n := max(len(cardWord().FindString(line)), leadingWord(line, w.card))
		if places {
			n = max(n, len(place().FindString(line)))
		}
		if n == 0 {
			return false
		}
		line = line[n:]
	}
	return true
}

// isCapitalised reports whether a line is written as a card is, and as no sentence is.
func isCapitalised(line string) bool {
	joiners := []string{"of", "and", "at", "for", "the", "van", "von", "de", "der"}
	return !slices.ContainsFunc(strings.Fields(line), func(word string) bool {
		first, _ := utf8.DecodeRuneInString(word)
		return unicode.IsLower(first) && !slices.Contains(joiners, word) && !strings.ContainsAny(strings.TrimSuffix(word, "."), ":@/.")
	})
}

// BeginsWithWord reports whether normalised text begins with word, and not with a longer one.
func BeginsWithWord(text, word string) bool {
	rest, found := strings.CutPrefix(text, word)
	last, _ := utf8.DecodeLastRuneInString(word)
	next, _ := utf8.DecodeRuneInString(rest)
	return found && word != "" && (!spells(last) || !spells(next))
}

// leadingWord returns the length of the longest of words that text begins with, or 0.
func leadingWord(text string, words []string) (longest int) {
	for _, word := range words {
		if BeginsWithWord(text, word) {
			longest = max(longest, len(word))
		}
	}
	return longest
}

// spells reports whether r continues a word of a script that puts spaces between words.
func spells(r rune) bool {
	return unicode.In(r, unicode.L, unicode.N, unicode.M) && !isHan(r)
}
