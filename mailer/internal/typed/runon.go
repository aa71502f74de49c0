package typed

import "strings"

// splitRunOns restores the line breaks that some clients drop before a signature, a rule, an attribution or our letter.
func splitRunOns(lines []line) []line {
	var out []line
	searched := 0
	for _, l := range lines {
		for n := 0; n < 3 && l.role == written && searched < maxSearched; n++ {
			searched += min(len(l.text), 4*maxMarker)
			at := runOnAt(l.text)
			if at == 0 {
				break
			}
			head := l
			head.text, head.raw = tidy(l.text[:at]), l.text[:at]
			l.text, l.raw, l.opens, l.glued = l.text[at:], "", "", true
			out = append(out, head)
		}
		out = append(out, l)
	}
	return out
}

// runOnAt returns where in the text a marker begins behind other words, or 0.
func runOnAt(text string) int {
	if trimmed := strings.TrimSpace(text); len(trimmed) < 8 || trimmed[0] == '>' || strings.HasPrefix(trimmed, "│") {
		return 0
	}
	text = text[:min(len(text), 4*maxMarker)]
	end := len(text)
	if at := strings.Index(text, "] "+OwnMark); at >= 0 {
		end = at + len("] ") // our letter runs on from the quoted subject
	}
	if at := originalRuleIn(text); at > 0 || at == 0 && end == len(text) {
		end = at
	}
	if at := runOnAttribution().FindStringIndex(text[:end]); at != nil {
		end = at[0]
		if strings.Trim(text[:end], " \t-") == "" {
			if strings.Trim(text[at[1]:], " -") == "" {
				return 0
			}
			return at[1] // the original runs on from the attribution
		}
	}
	if at := runOnSignature().FindStringIndex(text[:end]); at != nil && at[0] > 0 && !isDeviceSignature(text[:end]) && isDeviceSignature(text[at[0]:end]) {
		end = at[0]
	}
	if end == len(text) || strings.TrimSpace(text[:end]) == "" {
		return 0
	}
	return end
}
