package typed

import (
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
	for i := 0; i < len(lines); i++ {
		found := introAt(lines[i:])
		if first.name == "" {
			first = found
		}
		if found.length == 0 {
			continue
		}
		end := i + found.length
		if next := nextFilled(lines, end); next == len(lines) || lines[next].role != quoted || lines[next].by == barPrefix {
			end = len(lines) // nothing marks where this quote ends
		}
		assign(lines[i:end], original)
		for i > 0 && lines[i-1].role == written && (lines[i-1].blank() || matches(rule, lines[i-1].words())) {
			i--
			lines[i].role = original
		}
		i = end - 1
	}
	return first
}

const (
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
	case head.role == quoted:
		return intro{name: head.by, forward: matches(forwardRule, strings.TrimLeft(text, "> "))}
	case matches(forwardRule, text):
		return intro{length: 1, name: "a forwarded message", forward: true}
	case head.opens != "":
		return intro{length: 1, name: head.opens}
	case text == "" || takesBack(text):
		return intro{}
	case matches(originalRule, text[:min(len(text), 200)]) && originalRule().FindStringIndex(text)[0] == 0:
		next := nextFilled(lines, 1)
		return intro{length: max(1, next*min(1, headerLength(lines[next:]))+headerLength(lines[next:])), name: `an "original message" rule`}
	}
	if n := headerLength(lines); n > 0 {
		return intro{length: n, name: "a quoted header"}
	}
	if n := attributionLength(lines); n > 0 {
		return intro{length: n, name: "an attribution line"}
	}
	if matches(titledRule, text) && !hedged(text) {
		if next := nextFilled(lines, 1); headerLength(lines[next:]) > 0 {
			return intro{length: next + headerLength(lines[next:]), name: "a quoted header"}
		}
	}
	return intro{}
}

// attributionLength returns how many lines "On …, … wrote:" takes, in any language, or 0.
// Only a line that opens with a date can begin a wrapped one; any other was typed above it.
func attributionLength(lines []line) int {
	first := lines[0].words()
	joined := first
	for n := 1; ; n++ {
		next := nextFilled(lines[:min(len(lines), n+8)], n)
		if isAttribution(joined, next < len(lines) && lines[next].role == quoted) {
			return n
		}
		if n == 4 || n == len(lines) || lines[n].blank() || lines[n].role == quoted {
			return 0
		}
		more := lines[n].words()
		wraps := matches(dateFirst, first) || strings.HasSuffix(first, "<") || matches(address, first) && strings.HasSuffix(first, ">")
		if !wraps || hedged(first) || hedged(more) || matches(dateFirst, more) && attributionLength(lines[n:n+1]) > 0 && matches(address, more) {
			return 0
		}
		joined += " " + more
	}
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
	if hasDate && hasVerb || hasAddress && (hasDate || hasVerb) {
		return matches(dateFirst, text) || !hedged(text)
	}
	return aboveQuote && (hasVerb || hasAddress || hasDate && matches(dateFirst, text)) && !hedged(text)
}

// headerLength returns how many lines a quoted "From: … Sent: … To: …" takes, or 0.
// A value may wrap, and some clients leave a blank line between the fields.
func headerLength(lines []line) int {
	var labels []string
	var from, addressed, dated, unknown bool
	length := 0
	for i := 0; i < len(lines) && i < length+3 && i < 24 && lines[i].role != quoted; i++ {
		label, value := field(lines[i].words())
		if i == 0 && (label == "" || hedged(value) && !matches(address, value)) {
			return 0
		}
		isFrom := strings.Contains(fromLabels, " "+label+" ")
		known := isFrom || strings.Contains(otherLabels, " "+label+" ")
		if slices.Contains(labels, label) {
			break
		}
		if i == 0 && !known && !matches(address, value) {
			return 0
		}
		addressed = addressed || matches(address, lines[i].text)
		if label == "" || !known && i > length {
			continue
		}
		labels, length = append(labels, label), i+1
		from, unknown, dated = from || isFrom, unknown || !known, dated || matches(date, value)
	}
	switch n := len(labels); {
	case from && n >= 2 && (addressed || dated), from && n >= 4, n >= 3 && addressed && dated, n >= 3 && !unknown && (addressed || dated):
		return length
	}
	return 0
}

// field splits "Label: value". The label is empty when the text is no such thing.
func field(text string) (label, value string) {
	if !strings.ContainsAny(text, ":：|") {
		return "", ""
	}
	match := labelled().FindStringSubmatch(text[:min(len(text), maxMarker)])
	if match == nil || strings.HasPrefix(match[2], "//") {
		return "", ""
	}
	return strings.ToLower(strings.ReplaceAll(match[1]+match[3], " ", "")), strings.TrimSpace(match[2] + match[4])
}

// unglue restores the line breaks that some clients drop before a signature, a rule or an attribution.
func unglue(lines []line) []line {
	var out []line
	for _, l := range lines {
		for n := 0; n < 3 && l.role == written; n++ {
			at := glueIn(l.text)
			if at == 0 {
				break
			}
			head := l
			head.text, l.text, l.opens = tidy(l.text[:at]), l.text[at:], ""
			out = append(out, head)
		}
		out = append(out, l)
	}
	return out
}

// glueIn returns where in the text a marker begins behind other words, or 0.
func glueIn(text string) int {
	if trimmed := strings.TrimSpace(text); len(trimmed) < 8 || trimmed[0] == '>' || strings.HasPrefix(trimmed, "│") {
		return 0
	}
	text = text[:min(len(text), 4*maxMarker)]
	end := len(text)
	if at := originalRule().FindStringIndex(text); at != nil {
		end = at[0]
	}
	if at := gluedAttribution().FindStringIndex(text[:end]); at != nil {
		if end = at[0]; strings.Trim(text[:end], " \t-") == "" {
			return attributionEnd(text, at[1])
		}
	}
	if at := gluedSignature().FindStringIndex(text[:end]); at != nil && at[0] > 0 && !isDeviceSignature(text[:end]) && isDeviceSignature(text[at[0]:end]) {
		end = at[0]
	}
	if end == len(text) || strings.TrimSpace(text[:end]) == "" {
		return 0
	}
	return end
}

// attributionEnd returns end when the original is glued to the attribution there, or 0.
func attributionEnd(text string, end int) int {
	if strings.Trim(text[end:], " -") == "" {
		return 0
	}
	return end
}
