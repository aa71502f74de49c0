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
		case slices.ContainsFunc(own, func(p *regexp.Regexp) bool { return p.MatchString(text) }):
			lines[i].role = banner
		case !atTop:
		case takesBack(text):
			atTop = false
		case matches(bannerOpening, text),
			inBanner && (matches(bannerWording, text) || matches(rule, text) || lines[i-1].role == banner && finishes(lines[i-1].text, text)),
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

// markSignatures marks the signatures among the written lines. The sender's
// name or address, alone on a line, is one.
func markSignatures(lines []line, sender []string) {
	typedAbove := false
	for i := 0; i < len(lines); i++ {
		text := lines[i].words()
		if lines[i].role != written || text == "" {
			continue
		}
		end := i + 1
		switch {
		case lines[i].text == signatureMark, !typedAbove && matches(rule, text):
			end = runEnd(lines, i, false)
		case matches(rule, text):
			next := nextFilled(lines, i+1)
			if next < len(lines) && lines[next].role == written && !isName(lines[next].words()) {
				continue
			}
			end = runEnd(lines, next, true)
		case isDeviceSignature(text), isSender(text, sender) && (!typedAbove && text != strings.ToLower(text) && strings.Contains(text, " ") || runEnd(lines, i, true) == i+1 && typedAbove):
		case isBareAddress(text) && (isSender(text, sender) || endsPassage(lines, i) && (!typedAbove || len(sender) == 0 || introFollows(lines, i))):
		default:
			typedAbove = true
			continue
		}
		assign(lines[i:end], signature)
		i = end - 1
	}
}

// runEnd returns the end of the written lines from i on, or of their first paragraph.
func runEnd(lines []line, i int, paragraph bool) int {
	for i < len(lines) && (lines[i].role == written || lines[i].role == signature) && (!paragraph || !lines[i].blank()) {
		i++
	}
	return i
}

func endsPassage(lines []line, i int) bool {
	next := nextFilled(lines, i+1)
	return next == len(lines) || lines[next].role != written
}

// introFollows reports whether the line is the last above Foxmail's kind of header.
func introFollows(lines []line, i int) bool {
	next := nextFilled(lines, i+1)
	return next < len(lines) && strings.HasPrefix(lines[next].words(), "发件人")
}

func isSender(text string, sender []string) bool {
	return slices.ContainsFunc(sender, func(name string) bool { return strings.EqualFold(name, text) })
}

func isBareAddress(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) && matches(address, text)
}

// isName reports whether a line under a rule can open a signature.
func isName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return isDeviceSignature(text) || isBareAddress(text) || len(strings.Fields(text)) <= 6 && !unicode.IsLower(first) && !hedged(text)
}

func isDeviceSignature(text string) bool {
	if text = strings.TrimSpace(text); !matches(deviceSignature, text) {
		return false
	}
	return len(strings.Fields(link().ReplaceAllString(text, ""))) <= 14 && !hedged(text)
}

// rescue gives back to the typed text what was added to a signature: a postscript or an
// afterthought, to the end of its paragraph. It reports whether there was an afterthought.
func rescue(lines []line) (tookBack bool) {
	typedAbove, rescuing := false, false
	for i, l := range lines {
		typedAbove = typedAbove || l.role == written && !l.blank()
		if l.role != signature || l.blank() || !typedAbove {
			rescuing = false
			continue
		}
		if wrapped := len(lines[i-1].text) >= 55; !wrapped && takesBack(l.words()) {
			rescuing, tookBack = true, true
		}
		if rescuing = rescuing || matches(postscript, l.words()); rescuing {
			lines[i].role = written
		}
	}
	return tookBack
}

// inSignaturePlace reports whether the first typed line, lines[first], stands where a signature
// does when nothing was typed: under another one, or under the empty lines left for the reply.
func inSignaturePlace(lines []line, first int) bool {
	gap := 0
	for gap < first && lines[first-gap-1].blank() {
		gap++
	}
	if gap < first {
		return lines[first-gap-1].role == signature
	}
	words := strings.Fields(lines[first].text)
	titled := len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool {
		r, _ := utf8.DecodeRuneInString(word)
		return !unicode.IsUpper(r)
	})
	more := runEnd(lines, first, true) > first+1
	return gap >= 2 && (titled || len(words) > 2 || len(lines[first].words()) > 18 || more) || gap == 1 && titled && more
}
