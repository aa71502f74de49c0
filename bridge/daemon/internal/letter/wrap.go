package letter

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

const (
	// bar stands before every line of an agent's text.
	bar      = "│ "
	ellipsis = "…"
	// textColumns leaves room for two levels of "> " before the 72 at which clients begin to rewrap.
	textColumns = 68
)

// margin keeps allow words away from the start of a line.
type margin struct{ replies config.Replies }

func (m margin) beginsWithAllowWord(line string) bool {
	return grants.BeginsWithAllowWord(line, m.replies)
}

// holdsAllowWord reports whether a break anywhere in line could bring an allow word first.
func (m margin) holdsAllowWord(line string) bool {
	const longestWord = 64
	for i := range line {
		if m.beginsWithAllowWord(line[i:min(i+longestWord, len(line))]) {
			return true
		}
	}
	return false
}

// guard protects one of mayi's own lines, which may begin with one of a site's extra allow words.
func (m margin) guard(line string) string {
	if m.beginsWithAllowWord(line) {
		return "· " + line
	}
	return line
}

// prose wraps mayi's own words.
func (m margin) prose(text string) []string {
	var lines []string
	for text != "" {
		end := breakAt(text, textColumns, true)
		lines = append(lines, m.guard(text[:end]))
		text = strings.TrimLeft(text[end:], " ")
	}
	return lines
}

// barred wraps one line of an agent's text behind the bar. Nothing is dropped, not even the
// space at a break: taking out each bar and display.Continued gives the line back.
func barred(line string, limit int) []string {
	var rows []string
	for lead := bar; ; lead = bar + display.Continued {
		end := breakAt(line, limit-columns(lead), false)
		rows = append(rows, lead+line[:end])
		line = line[end:]
		if line == "" {
			return rows
		}
	}
}

// breakAt returns how many bytes of text go on a line: up to a space in its latter part, if there is one.
// In prose a line may also end after Chinese punctuation, and a word is split only if it fills the line.
func breakAt(text string, limit int, prose bool) int {
	used, gap := 0, 0
	previous := ' '
	for i, r := range text {
		atGap := r == ' ' && previous != ' ' && previous != '\t'
		if prose {
			atGap = atGap || strings.ContainsRune("，。；：", previous)
		}
		if atGap && (prose || used > limit/2) {
			gap = i
		}
		used += runeColumns(r)
		if used > limit && i > 0 {
			if gap > 0 {
				return gap
			}
			return i
		}
		previous = r
	}
	return len(text)
}

// shorten cuts text to a width, visibly.
func shorten(text string, limit int) string {
	if end := breakAt(text, limit, false); end < len(text) {
		return text[:end] + ellipsis
	}
	return text
}

func columns(text string) int {
	total := 0
	for _, r := range text {
		total += runeColumns(r)
	}
	return total
}

// runeColumns counts an accent as a column too, since some clients wrap by characters.
func runeColumns(r rune) int {
	switch {
	case r == '\t':
		return 4
	case r <= unicode.MaxASCII:
		return 1
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
