package typed

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// bar stands before each line of an agent's text in our letters, and continued after it on the rest of a wrapped one.
const (
	bar       = "│"
	continued = "↳"
)

// standing is what a line of a reply is to the letter that it answers.
type standing int

const (
	foreign standing = iota // the letter does not have it
	opening                 // it begins a line of the letter
	running                 // it is the rest of one that a client wrapped
)

// addedLink is what a client adds to a link's words when it turns HTML into text. It may be wrapped.
var addedLink = pattern(`<\n?(https?:|mailto:|tel:|[^\s<>]+@[^\s<>]*\?)[^<> ]*>|[\[(]mailto:[^\s\])]*[\])]`)

var (
	// guardedLink is what Safe Links or URL Defense puts in the place of an address, which it still holds.
	guardedLink = pattern(`https://\w+\.safelinks\.protection\.outlook\.com/[\w/-]*\?url=([^&\s]+)&[\w%&=;.+/|-]*reserved=0|https://urldefense\.com/v3/__(\S+?)__;[\w!-]*\$`)
	webLink     = pattern(`https?://([\w.-]+)[^\s<>"'()]*`)
)

func unguarded(link string) string {
	match := guardedLink().FindStringSubmatch(link)
	if address, err := url.PathUnescape(match[1]); err == nil && !strings.Contains(address, "\n") {
		return address + match[2]
	}
	return link
}

// asQuoted returns the lines of a letter, and each other form in which one may come back with nothing typed into it.
func asQuoted(letter []string) []string {
	forms := slices.Clone(letter)
	for _, change := range []func(string) string{
		func(text string) string { return webLink().ReplaceAllString(text, "$0 [$1]") }, // a gateway names a link's host after it
		func(text string) string { return strings.ReplaceAll(text, "<", "") },           // our brackets stand around a client's
		withoutSymbols, // the reply's charset lacks them, or they became pictures
	} {
		for _, text := range forms {
			if changed := change(text); changed != text {
				forms = append(forms, changed)
			}
		}
	}
	return forms
}

func withoutSymbols(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.So, r) && string(r) != bar && string(r) != continued {
			return -1
		}
		return r
	}, text)
}

// keysOf returns each line as it is compared: without what clients add, drop or change as they quote.
func keysOf(lines []string, withBars bool) []string {
	text := addedLink().ReplaceAllStringFunc(strings.Join(lines, "\n"), func(link string) string {
		return strings.Repeat("\n", strings.Count(link, "\n"))
	})
	text = guardedLink().ReplaceAllStringFunc(text, unguarded)
	return strings.Split(strings.Map(func(r rune) rune {
		switch {
		case string(r) == bar && !withBars, string(r) == continued, r == unicode.ReplacementChar:
			return -1
		case r == '\n', unicode.In(r, unicode.L, unicode.N, unicode.So):
			return unicode.ToLower(r)
		}
		return -1
	}, text), "\n")[:len(lines)]
}

// compare says which lines of a reply, bare of their quote marks, are made of whole lines of the letter,
// however they were wrapped. One with a word typed into it is foreign. It also reports whether any of the agent's text was found.
func compare(reply, letter []string) (standings []standing, found bool) {
	withBars := slices.ContainsFunc(reply, func(text string) bool { return strings.HasPrefix(text, bar) })
	keys, known := keysOf(reply, withBars), keysOf(letter, withBars)
	rest := strings.Join(keys, "")
	standings = make([]standing, len(keys))
	matched := 0 // how much of rest the last line of the letter still covers
	for i, key := range keys {
		standings[i] = opening
		if matched > 0 {
			standings[i] = running
		}
		for matched < len(key) {
			longest := longestPrefix(rest[matched:], known)
			if longest < 0 {
				standings[i], matched = foreign, len(key)
				break
			}
			matched += len(known[longest])
			found = found || strings.HasPrefix(letter[longest], bar) && len(known[longest]) > len(bar)
		}
		// Punctuation or a link alone belongs to what it follows. Only a button's link may be a paragraph of its own.
		if key == "" && !strings.HasPrefix(reply[i], bar) {
			standings[i] = foreign
			if i > 0 && standings[i-1] != foreign && (reply[i-1] != "" || reply[i] == "" || strings.ContainsAny(reply[i], "<[(") && len(reply[i]) > len("<mailto:>") && !strings.HasPrefix(reply[i], "<http")) {
				standings[i] = running
			}
		}
		rest, matched = rest[len(key):], matched-len(key)
	}
	return standings, found
}

// longestPrefix returns the index of the longest of candidates that text begins with, or -1.
func longestPrefix(text string, candidates []string) int {
	longest, length := -1, 0
	for i, candidate := range candidates {
		if len(candidate) > length && strings.HasPrefix(text, candidate) {
			longest, length = i, len(candidate)
		}
	}
	return longest
}

// unmarked returns the lines as they would stand without a client's quote marks.
func unmarked(lines []line) []line {
	bare := make([]line, len(lines))
	for i, l := range lines {
		bare[i].text = l.text
		if text := l.words(); strings.IndexAny(text, ">＞") == 0 && !matches(groupWiseIntro, text) {
			bare[i].text = strings.TrimLeft(text, ">＞ \t")
		}
	}
	return bare
}

// span is the lines from start up to end.
type span struct{ start, end int }

// introAbove returns the lines with which a client introduces the letter that opens at bare[at]. If there are none, the span is empty.
func (r reader) introAbove(lines, bare []line, at int) span {
	const reach = 40
	from := max(0, at-reach)
	window := append(slices.Clone(bare[from:at]), line{text: bare[at].text, role: quoted})
	found := span{at, at}
	for i := from; i < at; i++ {
		n, byMarkup := introAt(window[i-from:]).length, lines[i].opens != ""
		if byMarkup {
			n = max(n, 1)
		}
		// What the person pasted may look like one too, but is further up.
		nearer := n > 0 && (found.start == at || i+n > found.end)
		headsSubject := originalRuleIn(bare[i].words()) == 0 && r.subjectEnd(bare[i:at]) > 0
		if nearer && (byMarkup || headsSubject || nextFilled(bare, i+n) == at || r.namesUs(join(bare[i:i+n]))) {
			found = span{i, min(i+n, at)}
		}
	}
	if found.start == at { // an intro that is not known may still be inside the quote's markup
		for found.start > 0 && lines[found.start-1].role == quoted {
			found.start--
		}
	}
	return r.widened(found, bare, at)
}

// introNamingUs finds the introduction to a quote that has lost the letter's opening. The span is empty, and at the end, if there is none.
func (r reader) introNamingUs(bare []line) span {
	const mostTries, reach = 50, 4
	tries := 0
	for i := 0; i < len(bare) && tries < mostTries; i++ {
		if !r.namesUs(bare[i].text) {
			continue
		}
		tries++
		for start := max(0, i-reach); start <= i; start++ {
			if found := introAt(bare[start:]); start+found.length > i && found.name != ownLetter {
				return r.widened(span{start, start + found.length}, bare, min(len(bare), start+found.length+reach))
			}
		}
	}
	return span{len(bare), len(bare)}
}

// widened adds to an intro the rule above it, and a header's lines before limit down to the end of its subject.
func (r reader) widened(intro span, bare []line, limit int) span {
	if intro.start == intro.end {
		return intro
	}
	intro.end = max(intro.end, intro.start+r.subjectEnd(bare[intro.start:limit]))
	above := intro.start - 1
	for above >= 0 && bare[above].blank() {
		above--
	}
	const shortest = 8 // a person's own rule is "---"
	if above >= 0 && (originalRuleIn(bare[above].words()) == 0 || len(bare[above].words()) >= shortest && matches(rule, bare[above].words())) {
		intro.start = above
	}
	return intro
}

// subjectEnd returns how many of the lines it takes to reach the end of our letter's subject, or 0.
func (r reader) subjectEnd(lines []line) int {
	text := ""
	for i, l := range lines {
		if text = text[max(0, len(text)-len(r.tag)):] + strings.ToLower(l.words()); r.tag != "" && strings.Contains(text, r.tag+"]") {
			return i + 1
		}
	}
	return 0
}

func (r reader) namesUs(text string) bool {
	text = strings.ToLower(text[:min(len(text), 4*maxMarker)])
	return strings.Contains(text, "mayi") || slices.ContainsFunc(r.recipients, func(address string) bool { return strings.Contains(text, address) })
}
