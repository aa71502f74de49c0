package display

import (
	"regexp"
	"slices"
	"sync"
	"unicode"
)

// maskedSuffix follows the number of characters that a mask hides.
const maskedSuffix = "·masked"

// span is a range of bytes.
type span struct{ start, end int }

// A shape finds a credential. Its one group is the part that is secret.
type shape struct {
	pattern *regexp.Regexp
	// chosen is set where people choose the secret, so that it need not look random.
	// The pattern must then place it inside a word.
	chosen bool
}

var shapes = sync.OnceValue(func() []shape {
	random := func(pattern string) shape { return shape{pattern: regexp.MustCompile(pattern)} }
	return []shape{
		// Keys that name their issuer.
		random(`\b(?:gh[pousr]_|github_pat_|glpat-|sk-(?:ant-|proj-)?|[sr]k_(?:live|test)_|whsec_|xox[abeprs]-|xapp-|` +
			`AIza|ya29\.|GOCSPX-|npm_|pypi-|hf_|dop_v1_|hvs\.|mayi_)([\w-]{20,})`),
		random(`\b(?:AKIA|ASIA|LTAI)([A-Za-z0-9]{16,})`),
		random(`\bSG\.([\w-]{16,}\.[\w-]{16,})`),
		random(`\beyJ([\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)`),
		random(`\bhooks\.slack\.com/services/\w+/\w+/(\w+)`),
		// Values that their place calls secret.
		random(`(?i)\b(?:bearer|authorization: *(?:basic|token)) +([\w.+/-]{16,})`),
		random(`(?i)(?:secret|token|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)["']?(?:=| = |: ?)["']?([\w+/-]{12,})(?:[^\w+/(.-]|$)`),
		{pattern: regexp.MustCompile(`\b[a-z][a-z0-9+]*://[\w.%+-]*:([\w.%+-]+)@\w`), chosen: true},
		// A private key: as a file, in a diff, or inside a JSON string.
		random(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?:(?:(?:\r?\n[ \t-]*)+|\\n)[A-Za-z0-9+/=]+)+)`),
	}
})

// maskable matches the only characters that a mask may hide. None means anything to a shell,
// none separates words or path elements, and a run cannot begin like an option. The first
// branch steps over a written "\n", whose letter is not part of the run after it.
var maskable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\n|\w[\w+-]*`) })

// secrets returns the parts of text to mask, in order and apart.
func secrets(text string) []span {
	var found []span
	for _, shape := range shapes() {
		for _, match := range shape.pattern.FindAllStringSubmatchIndex(text, -1) {
			start, secret := match[2], text[match[2]:match[3]]
			for _, run := range maskable().FindAllStringIndex(secret, -1) {
				if shape.chosen || looksRandom(secret[run[0]:run[1]]) {
					found = append(found, span{start + run[0], start + run[1]})
				}
			}
		}
	}
	// Of overlapping finds the later start wins, which leaves an issuer's prefix in view.
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var apart []span
	for _, next := range found {
		if last := len(apart) - 1; last >= 0 && next.start < apart[last].end {
			if next.end >= apart[last].end && next.start-apart[last].start <= longestPrefix {
				apart[last] = next
			}
			apart[last].end = max(apart[last].end, next.end)
			continue
		}
		apart = append(apart, next)
	}
	return apart
}

const longestPrefix = len("github_pat_")

// looksRandom tells a piece of a key from the name of a program, a file or a host. Names are short
// words in one case; a key has a long unbroken stretch, or capitals scattered through a shorter one.
func looksRandom(run string) bool {
	stretch, scattered := 0, false
	previous := '_'
	for _, r := range run {
		if r == '_' || r == '-' {
			stretch, scattered = 0, false
		} else {
			stretch++
			scattered = scattered || (unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)))
		}
		if stretch >= 16 || (stretch >= 6 && scattered) {
			return true
		}
		previous = r
	}
	return false
}
