package typed

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markBanners marks a site's own banner lines anywhere, and a gateway's above the typed text.
func markBanners(lines []line, own []*regexp.Regexp) {
	atTop, inBanner := true, false
	for i, l := range lines {
		text := l.words()
		switch {
		case l.role != written || text == "":
		case matchesAny(own, text):
			lines[i].role, inBanner = banner, true
		case !atTop:
		case inBanner && lines[i-1].role == banner && finishes(lines[i-1].text, text) && (matches(bannerWording, text) || !isAfterthought(text)):
			lines[i].role = banner
		case isAfterthought(text):
			atTop = false
		case matches(bannerOpening, text),
			inBanner && (matches(bannerWording, text) || matches(rule, text)),
			matches(rule, text) && i+1 < len(lines) && matches(bannerOpening, lines[i+1].words()):
			lines[i].role, inBanner = banner, true
		default:
			atTop = false
		}
	}
}

// finishes reports whether text is the rest of a sentence that was wrapped at the end of previous.
func finishes(previous, text string) bool {
	last, _ := utf8.DecodeLastRuneInString(previous)
	return len(previous) >= 55 && (unicode.IsLetter(last) || last == ',') && !strings.Contains(previous, "://") &&
		(len(text) >= 55 || strings.ContainsAny(text[len(text)-1:], ".]")) || text == "]"
}

// restoreLoneLabel gives back a one-word label, such as "Public", when nothing else was typed. It may answer a question.
func restoreLoneLabel(lines []line, own []*regexp.Regexp) {
	if slices.ContainsFunc(lines, isTyped) {
		return
	}
	for i, l := range slices.Backward(lines) {
		text := l.words()
		if l.role == banner && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) && !matchesAny(own, text) {
			lines[i].role = written
			return
		}
	}
}

func matchesAny(patterns []*regexp.Regexp, text string) bool {
	return slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(text) })
}

// bannerEnd returns the end of the banners at the top of the lines.
func bannerEnd(lines []line) (end int) {
	for i := nextFilled(lines, 0); i < len(lines) && lines[i].role == banner; i = nextFilled(lines, i+1) {
		end = i + 1
	}
	return end
}
