package display

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// maskedSuffix follows the number of characters that a mask hides.
const maskedSuffix = "·masked"

// span is a range of bytes.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

// A shape finds a credential. The one group of its pattern is the part that is secret.
type shape struct {
	// Every match holds one of the clues, in some case. Looking for those is a hundred times faster.
	clues   []string
	pattern *regexp.Regexp
	// hides says whether to mask a run of maskable characters, given the word that it is part of.
	hides func(run, word string) bool
}

var shapes = sync.OnceValue(func() []shape {
	var (
		always = func(_, _ string) bool { return true }
		random = func(run, _ string) bool { return looksRandom(run) }
		// noName is for places where a program or a variable could stand as well.
		noName = func(run, word string) bool { return looksRandom(run) && !couldBeName(word) }
	)
	clues, find := strings.Fields, regexp.MustCompile
	return []shape{
		// Keys that name their issuer.
		{clues("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- k_live_ k_test_ whsec_ xox xapp- aiza ya29. gocspx- npm_ pypi- hf_ dop_v1_ hvs. mayi_"),
			find(`\b(?:gh[pousr]_|github_pat_|glpat-|sk-(?:ant-|proj-)?|[sr]k_(?:live|test)_|whsec_|xox[abeprs]-|xapp-|` +
				`AIza|ya29\.|GOCSPX-|npm_|pypi-|hf_|dop_v1_|hvs\.|mayi_)([\w-]{20,})`), random},
		{clues("akia asia ltai"), find(`\b(?:AKIA|ASIA|LTAI)([A-Za-z0-9]{16,})`), random},
		{clues("sg."), find(`\bSG\.([\w-]{16,}\.[\w-]{16,})`), random},
		{clues(".eyj"), find(`\beyJ([\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)`), random},
		{clues("hooks.slack"), find(`\bhooks\.slack\.com/services/\w+/\w+/(\w+)`), random},
		// Values that their place calls secret.
		{clues("authorization:"), find(`(?i)\bauthorization: +(?:bearer|basic|token) ([\w.+/-]{12,})`), random},
		{clues("bearer secret token passw key"),
			find(`(?i)(?:bearer |(?:secret|token|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)["']?(?:=| = |: ?)["']?)([\w+/=-]{16,})`), noName},
		{clues("://"), find(`\b[a-z][a-z0-9+]*://[\w.%+-]*:([\w.%+-]+)@\w`), always},
		// A private key: as a file, in a diff, or inside a JSON string.
		{clues("-----begin"), find(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?:(?:(?:\r?\n[ \t-]*)+|\\n)[A-Za-z0-9+/=]+)+)`), noName},
	}
})

var (
	// The first branch of words steps over a written "\n", whose letter is not part of what follows.
	words = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\n|[^\s\\]+`) })
	// maskable matches the only characters that a mask may hide. None means anything to a
	// shell, none separates words or path elements, and a run cannot begin like an option.
	maskable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w[\w+-]*`) })
)

// spans returns the matches of pattern within a part of text.
func spans(pattern *regexp.Regexp, text string, within span) (found []span) {
	for _, match := range pattern.FindAllStringIndex(within.of(text), -1) {
		found = append(found, span{within.start + match[0], within.start + match[1]})
	}
	return found
}

// secrets returns the parts of text to mask, in order and apart.
func secrets(text string) []span {
	var found []span
	lower := strings.ToLower(text)
	for _, shape := range shapes() {
		if !slices.ContainsFunc(shape.clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
			continue
		}
		for _, match := range shape.pattern.FindAllStringSubmatchIndex(text, -1) {
			for _, word := range spans(words(), text, span{match[2], match[3]}) {
				for _, run := range spans(maskable(), text, word) {
					if shape.hides(run.of(text), word.of(text)) {
						found = append(found, run)
					}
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

// couldBeName reports whether a person might have chosen word, as they do requestToken or oauth2TokenSource.
func couldBeName(word string) bool {
	if len(word) >= 32 {
		return false
	}
	numbers := len(strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsDigit(r) }))
	return len(word) < 16 || (numbers < 2 && !strings.HasSuffix(word, "="))
}
