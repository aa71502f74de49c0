package typed

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// role is what a line turned out to be.
type role int

const (
	written   role = iota // typed, for all we know
	quoted                // marked as a quote, by ">" or by markup
	original              // an attribution, or the unmarked quote that runs from one to the end
	signature             // or the line that an app adds by itself
	banner                // from a gateway
)

// line is one line as its reader would see it.
type line struct {
	text       string // trimmed at the end
	raw        string // text as it was typed, if that differs
	role       role
	opens      string // the markup which says that the original follows from here on
	by         string // the markup that gave the role
	omits      bool   // words that are hidden or struck through were left out
	struck     bool   // some were struck through, in a quote too
	glued      bool   // it was split off the line above
	endsLetter bool   // ends with the subject's tag, as the last line of our own mail does
	faint      bool   // has words that may be invisible
}

func (l line) blank() bool { return l.text == "" }

// words is the line without its indent.
func (l line) words() string { return strings.TrimSpace(l.text) }

const (
	// signatureMark is the line that clients put above a signature (RFC 3676, 4.3).
	signatureMark = "-- "
	// maxMarker bounds the lines that patterns are tried on: no marker is longer.
	maxMarker = 600
	// maxSearched is how many bytes outside quotes are searched for a quote's beginning. Any more count as typed.
	maxSearched = 32 << 10
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func matches(p func() *regexp.Regexp, text string) bool {
	return len(text) <= maxMarker && p().MatchString(text)
}

// setText also keeps the full-width spaces, which a person types on purpose.
func (l *line) setText(raw string) {
	l.text = tidy(raw)
	if strings.Contains(raw, wideSpace) {
		l.raw = strings.TrimRightFunc(plainSpaces(raw, wideSpace), unicode.IsSpace)
	}
}

const wideSpace = "\u3000"

// tidy makes all spaces plain and drops the invisible marks that clients scatter.
func tidy(text string) string {
	text = plainSpaces(text, "")
	if strings.TrimLeft(text, " ") == signatureMark {
		return signatureMark
	}
	return strings.TrimRight(text, " \t")
}

func plainSpaces(text, except string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == 0, r == '\ufeff', r == '\u200b', r == '\u200e', r == '\u200f', r == '\ufffc', r >= '\u202a' && r <= '\u202c':
			return -1
		case r != '\t' && unicode.IsSpace(r) && !strings.ContainsRune(except, r):
			return ' '
		}
		return r
	}, text)
}

// plainLines splits a text part. QQ Mail leaves entities in its text undecoded, but a person may also type one.
func plainLines(text string) []line {
	fromQQ := strings.Contains(text, "--&nbsp;")
	var lines []line
	for part := range strings.SplitSeq(text, "\n") {
		var next line
		decoded := strings.ReplaceAll(part, "&nbsp;", " ")
		if rest, isMark := strings.CutPrefix(decoded, "&gt;"); isMark {
			decoded = ">" + rest
		}
		if next.setText(decoded); decoded != part && !fromQQ {
			next.raw = part
		}
		lines = append(lines, next)
		if len(lines) > maxLines {
			break
		}
	}
	return lines
}

// nextFilled returns the index of the first line from i on that is not blank, or len(lines).
func nextFilled(lines []line, i int) int {
	for i < len(lines) && lines[i].blank() {
		i++
	}
	return i
}

func assign(lines []line, r role) {
	for i := range lines {
		lines[i].role = r
	}
}
