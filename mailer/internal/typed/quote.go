package typed

import (
	"cmp"
	"slices"
	"strings"
)

// An intro is the lines with which a client announces the original.
type intro struct {
	length  int
	name    string
	forward bool
}

// markQuotes gives their roles to the quoted lines and to what introduces them.
// It returns the first intro.
func markQuotes(lines []line) (first intro) {
	markPrefixed(lines)
	for i, searched := 0, 0; i < len(lines) && searched < maxSearched; i++ {
		if lines[i].role != quoted {
			searched += min(len(lines[i].text), maxMarker)
		}
		found := introAt(lines[i:])
		if first.name == "" {
			first = found
		}
		if found.length == 0 {
			continue
		}
		end := i + found.length
		if !marksFollow(lines[end:], found) {
			end = unmarkedEnd(lines, end)
		}
		for i > 0 && lines[i-1].role == written && !lines[i-1].omits && (lines[i-1].blank() || matches(rule, lines[i-1].words())) {
			i--
		}
		assign(lines[i:end], original)
		i = end - 1
	}
	return first
}

// marksFollow reports whether the quote under an intro is marked. A quoted subject can
// wrap just before a ">", so under a header our own bars must not be bare either.
func marksFollow(lines []line, above intro) bool {
	next := nextFilled(lines, 0)
	if next == len(lines) || lines[next].role != quoted || lines[next].by == barPrefix {
		return false
	}
	return above.name == attribution || !slices.ContainsFunc(lines[:unmarkedEnd(lines, 0)], func(l line) bool { return l.by == barPrefix })
}

// unmarkedEnd returns where a quote without marks ends: after the last line of our own mail, or with the body.
func unmarkedEnd(lines []line, from int) int {
	for i := len(lines) - 1; i >= from && lines[i].by != barPrefix; i-- {
		if lines[i].endsLetter {
			return i + 1
		}
	}
	return len(lines)
}

const (
	attribution = "an attribution line"
	ownLetter   = "mayi's own letter"
	blockquote  = "a blockquote"
	anglePrefix = `">" lines`
	barPrefix   = `"│" lines` // our own mail sets foreign text behind this
)

func markPrefixed(lines []line) {
	for i, l := range lines {
		switch text := l.words(); {
		case l.role == quoted:
		case strings.HasPrefix(text, ">"), strings.HasPrefix(text, "＞"):
			lines[i].role, lines[i].by = quoted, anglePrefix
		case strings.HasPrefix(text, "│"):
			lines[i].role, lines[i].by = quoted, barPrefix
		}
	}
}

// introAt looks for an intro that begins with the first of the lines.
func introAt(lines []line) intro {
	head := lines[0]
	text := head.words()
	switch {
	case matches(groupWiseIntro, text):
		return intro{length: 1, name: attribution}
	case head.role == quoted:
		return intro{name: head.by, forward: matches(forwardRule, strings.TrimLeft(text, "> "))}
	case matches(forwardRule, text):
		return intro{length: 1, name: "a forwarded message", forward: true}
	case head.opens != "":
		return intro{length: 1, name: head.opens}
	case opensLetter(text):
		return intro{length: 1, name: ownLetter}
	case text == "" || isAfterthought(text):
		return intro{}
	}
	if at := originalRuleIn(text); at == 0 || matches(titledRule, text) && !hedged(text) {
		if next := nextFilled(lines, 1); headerLength(lines[next:]) > 0 {
			return intro{length: next + headerLength(lines[next:]), name: "a rule and a quoted header"}
		} else if at == 0 {
			return intro{length: 1, name: `an "original message" rule`}
		}
	}
	if n := cmp.Or(titledHeaderLength(lines), headerLength(lines)); n > 0 {
		return intro{length: n, name: "a quoted header"}
	}
	if next := nextFilled(lines[:min(len(lines), 4)], 1); next < len(lines) && matches(notesSender, text) && matches(notesTime, lines[next].words()) {
		return intro{length: next + 1, name: "a quoted header"}
	}
	if n := attributionLength(lines); n > 0 {
		return intro{length: n, name: attribution}
	}
	return intro{}
}

// originalRuleIn returns where "-----Original Message-----" or its like begins in text, or -1.
func originalRuleIn(text string) int {
	if at := originalRule().FindStringIndex(text[:min(len(text), 4*maxMarker)]); at != nil {
		return at[0]
	}
	return -1
}

// attributionLength returns how many lines "On …, … wrote:" takes, in any language, or 0.
func attributionLength(lines []line) int {
	first, rest := lines[0].words(), ""
	for n := 1; ; n++ {
		next := nextFilled(lines[:min(len(lines), n+8)], n)
		aboveQuote := next < len(lines) && lines[next].role == quoted
		if isAttribution(first+rest, aboveQuote) {
			if n > 1 && isAttribution(rest[1:], aboveQuote) && !needsFirstLine(first, rest[1:]) {
				return 0 // the first line was typed above it
			}
			return n
		}
		if n == 4 || n == len(lines) || lines[n].blank() || lines[n].role == quoted || n == 1 && !mayWrap(first) || hedged(lines[n].words()) {
			return 0
		}
		rest += " " + lines[n].words()
	}
}

// mayWrap reports whether a line can be the first of a wrapped attribution.
func mayWrap(text string) bool {
	return (matches(dateFirst, text) || strings.HasSuffix(text, "<") || matches(address, text)) && !hedged(text)
}

// needsFirstLine reports whether first belongs to an attribution whose rest could stand without it.
func needsFirstLine(first, rest string) bool {
	if strings.HasSuffix(first, "<") || matches(address, first) && matches(wrote, first) {
		return true
	}
	return !matches(year, rest) && matches(year, first) && (matches(dateAfterWord, first) || matches(address, first) || rest[0] == '<')
}

// isAttribution asks for two of a date, an address and a verb; right above a marked quote, for one.
func isAttribution(text string, aboveQuote bool) bool {
	if len(text) > maxMarker {
		return false
	}
	colon := strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
	ruled := strings.HasPrefix(text, "--") && strings.HasSuffix(text, "--")
	if !colon && !ruled && !aboveQuote && !strings.HasSuffix(text, "wrote") {
		return false
	}
	hasDate, hasAddress, hasVerb := matches(date, text), matches(address, text), matches(wrote, text)
	if !colon && !ruled {
		return hasDate && (hasVerb || hasAddress && strings.HasSuffix(text, ">")) && matches(dateFirst, text) && !hedged(text)
	}
	// A client gives the time or the address. "On 3 March 2027 Bob wrote:" is a person citing somebody.
	if hasDate && hasVerb && (aboveQuote || matches(clock, text)) || hasAddress && (hasDate || hasVerb) {
		return matches(dateFirst, text) || !hedged(text)
	}
	// "Ask bob@example.com:" is a sentence.
	terse := len(strings.Fields(text)) <= 3 && hasVerb || strings.ContainsAny(text, "<0123456789")
	return aboveQuote && terse && (hasVerb || hasAddress || hasDate && matches(dateFirst, text)) && !hedged(text)
}
