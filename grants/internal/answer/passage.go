package answer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/retraction"
)

// A Passage is the lines of one paragraph that the closed lists do not explain.
type Passage struct {
	Text string
	// Signed is set under the writer's name, and in a marked signature.
	Signed bool
	// Lines are their indexes in the text.
	Lines []int
}

// Hash names a passage, however it is wrapped.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(cmp.Or(Squeeze(text), Normalise(text))))
	return hex.EncodeToString(sum[:])
}

// Squeeze leaves out what differs between a mail's text and its HTML: spaces, links and marks of emphasis.
func Squeeze(text string) string {
	return strings.NewReplacer(" ", "", "\n", "", "*", "", "_", "").Replace(plainLine(text))
}

func plainLine(line string) string { return Normalise(link().ReplaceAllString(line, "")) }

// IsAppLine reports whether a line is the one that a mail app adds by itself.
func IsAppLine(line string) bool {
	return len(line) <= maxPlainLine && appLine().MatchString(plainLine(line))
}

// Passages returns what text says besides courtesies and a signature. Marked says that all of it stood in a signature's place.
func (w Writer) Passages(text string, marked bool) (passages []Passage) {
	lines := strings.Split(text, "\n")
	plain := make([]string, len(lines))
	for i, line := range lines {
		plain[i] = plainLine(line)
	}
	// A company or a street counts only where more shows the lines to be a card.
	places := marked || slices.ContainsFunc(plain, func(line string) bool { return len(line) <= maxPlainLine && role().MatchString(line) })
	signed, open, otherName := marked, false, -1
	if marked {
		otherName = w.otherName(lines, plain)
	}
	for i, line := range plain {
		rest, signs := w.cutCourtesies(line, w.names)
		if rest != "" && (signs || signed) && isCapitalised(lines[i]) && w.isCard(rest, places) || i == otherName {
			rest = ""
		} else if i > 0 && w.signsShort(plain[i-1], line) {
			rest, signs = "", true
		}
		// A client adds a link to words. One that opens a paragraph was typed, unless it is a marked signature's logo.
		if line == "" && !marked && (i == 0 || Normalise(lines[i-1]) == "") {
			rest = Normalise(lines[i])
		}
		switch {
		case rest == "":
			signed, open = signed || signs, open && line != "" && !signs
		case open:
			last := &passages[len(passages)-1]
			last.Text, last.Lines = last.Text+"\n"+lines[i], append(last.Lines, i)
		default:
			passages, open = append(passages, Passage{lines[i], signed, []int{i}}), true
		}
	}
	return passages
}

// signsShort reports the start of a name, such as "Ali" for Alice, under a line such as "Thanks,".
func (w Writer) signsShort(above, line string) bool {
	if len(line) < 3 || !strings.HasSuffix(above, ",") || retraction.Opens(line) {
		return false
	}
	rest, _ := w.cutCourtesies(above, nil)
	return rest == "" && slices.ContainsFunc(w.names, func(name string) bool { return strings.HasPrefix(name, line) })
}

var nameShape = pattern(`^(?:\p{Lu}(?:\.|[\p{Ll}'-]+) ){1,2}\p{Lu}[\p{Ll}'-]+$|^\p{Han}{2,3}$`)

// otherName returns the line of a marked signature that holds a name which From does not give, or -1.
// A card has one name, so that is the line above a job title, or a given name with its surname, if no other line signs.
func (w Writer) otherName(lines, plain []string) int {
	i := slices.IndexFunc(plain, func(line string) bool { return strings.Trim(line, "-_ ") != "" })
	if i < 0 || !nameShape().MatchString(strings.TrimSpace(lines[i])) || retraction.Opens(plain[i]) {
		return -1
	}
	signsLater := slices.ContainsFunc(plain[i+1:], func(line string) bool { return !strings.Contains(line, "@") && leadingWord(line, w.names) > 0 })
	addsSurname := len(w.fullName) < 2 && leadingWord(plain[i], w.names) > 0 && strings.Count(plain[i], " ") == 1
	if !signsLater && (addsSurname || i+1 < len(plain) && role().MatchString(plain[i+1])) {
		return i
	}
	return -1
}

var legalFooter = pattern(`(?:intended|named) (?:recipient|addressee)|this (?:e-?mail|message|communication)\b.{0,60}\b(?:confidential|privileged)|` +
	`[本此该]电?子?邮件.{0,20}[保机]密|(?:指定|预期)的?(?:收件|接收)[人者]`)

// LooksLikeFooter is a guess, for a reply that approves nothing: the passage is a legal notice, or titles under the writer's name.
func (p Passage) LooksLikeFooter() bool {
	text := strings.ReplaceAll(Normalise(p.Text), "\n", " ")
	isTitle := p.Signed && isCapitalised(p.Text) && !strings.ContainsFunc(text, isHan)
	return !retraction.Opens(text) && (isTitle || legalFooter().MatchString(text))
}
