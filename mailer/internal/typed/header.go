package typed

import (
	"slices"
	"strings"
)

// headerLength returns how many lines a quoted "From: … Sent: … To: …" takes, or 0.
// A value may wrap, and some clients leave a blank line between the fields.
func headerLength(lines []line) int {
	if len(lines) == 0 || !opensHeader(lines[0].words()) {
		return 0
	}
	var labels []string
	var addressed, dated bool
	length := 0
	for i := 0; i < min(len(lines), length+3, 24) && lines[i].role != quoted; i++ {
		label, value := field(lines[i].words())
		if slices.Contains(labels, label) {
			if label == labels[0] && !isFromLabel(label) {
				return 0 // the first line was typed above the real header
			}
			break
		}
		if isFromLabel(label) && i > 0 && (i > length || !isLabel(labels[0])) {
			return 0 // likewise
		}
		addressed = addressed || matches(address, lines[i].text)
		if isLabel(label) || label != "" && i == length && !matches(bannerOpening, lines[i].words()) {
			labels, length, dated = append(labels, label), i+1, dated || matches(date, value)
		}
	}
	from, known := slices.ContainsFunc(labels, isFromLabel), !slices.ContainsFunc(labels, func(label string) bool { return !isLabel(label) })
	switch n := len(labels); {
	case from && n >= 4, n >= 3 && addressed && dated, (addressed || dated) && (from && n >= 2 || known && n >= 3):
		return length
	}
	return 0
}

// titledHeaderLength is headerLength for QQ Mail's, which stands under the bare word "Original". That word
// may also answer a question, so it counts only if it is indented or the header has QQ's own label for the time.
func titledHeaderLength(lines []line) int {
	if !matches(originalTitle, lines[0].words()) {
		return 0
	}
	start := nextFilled(lines, 1)
	if start < len(lines) && matches(rule, lines[start].words()) {
		start = nextFilled(lines, start+1)
	}
	end := start + headerLength(lines[start:])
	fromQQ := slices.ContainsFunc(lines[start:end], func(l line) bool { return strings.HasPrefix(l.words(), "Sent Time") })
	if end == start || !fromQQ && !strings.HasPrefix(lines[0].text, "    ") {
		return 0
	}
	return end
}

// opensHeader also takes a label in a language that is not known here, if an address follows.
func opensHeader(text string) bool {
	label, value := field(text)
	if isFromLabel(label) && matches(address, value) {
		value = value[strings.LastIndex(value, "@"):] // the name before it may be "No Reply"
	}
	return (isLabel(label) || label != "" && matches(address, value)) && !hedged(value)
}

func isFromLabel(label string) bool { return strings.Contains(fromLabels, " "+label+" ") }
func isLabel(label string) bool {
	return isFromLabel(label) || strings.Contains(otherLabels, " "+label+" ")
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
