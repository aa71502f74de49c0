package typed

import (
	"bytes"
	"cmp"
	"html"
	"slices"
	"strings"
)

// fate is what becomes of a line in free text.
type fate int

const (
	kept     fate = iota // it may have been typed
	dropped              // it is the client's, a gateway's or a signature
	ofLetter             // it is ours, quoted
	answered             // it is ours, and stays because the person answers it
)

// freeText is a body read the other way round: every line stays unless it is certainly not typed.
type freeText struct {
	reader
	// lines have the roles of their markup, strict those that the search for an answer gave them, and bare no quote marks.
	lines, strict, bare []line
	standings           []standing
	fates               []fate
	// intro introduces the letter. All above it was typed.
	intro span
	// opens is the letter's first line, or the end of the intro if that is not quoted.
	opens int
	// recognised is set if the quote has a whole line of the agent's.
	recognised bool
	// excerpt is set if the quote has neither the letter's start nor its end.
	excerpt bool
}

func (r reader) readFree(lines, strict []line) *freeText {
	f := &freeText{reader: r, lines: lines, strict: strict, bare: unmarked(lines), fates: make([]fate, len(lines))}
	f.dropQuote()
	f.dropBanners()
	f.dropSignature(span{0, f.intro.start})
	below := len(lines)
	for below > f.intro.end && f.fates[below-1] != ofLetter {
		below--
	}
	f.dropSignature(span{below, len(lines)})
	f.keepWhatIsAnswered()
	return f
}

func (f *freeText) set(lines span, to fate) {
	for i := lines.start; i < lines.end; i++ {
		f.fates[i] = to
	}
}

// dropQuote finds the letter and its introduction.
func (f *freeText) dropQuote() {
	words := make([]string, len(f.bare))
	for i, l := range f.bare {
		words[i] = l.words()
	}
	f.standings, f.recognised = compare(words, f.letter)
	isOurs := f.ownership(words)
	opens, ends, tail := -1, -1, ""
	for i, text := range words {
		if opens < 0 && opensLetter(text) && isOurs(i) {
			opens = i
		}
		// The letter ends with the subject's tag, which may be wrapped.
		if tail = tail[max(0, len(tail)-len(f.tag)):] + strings.ToLower(text); f.tag != "" && text != "" && strings.HasSuffix(tail, f.tag) && isOurs(i) {
			ends = i
		}
	}
	f.excerpt = opens < 0 && ends < 0
	if opens >= 0 {
		f.intro = f.introAbove(f.lines, f.bare, opens)
	} else if len(f.letter) == 0 && f.tag == "" { // it answers no letter, so what it quotes is the person's to pass on
		f.intro = span{len(words), len(words)}
	} else if f.intro = f.introNamingUs(f.bare); f.intro.start == len(words) && ends >= 0 {
		for f.intro = (span{}); f.intro.start < ends && !isOurs(f.intro.start); f.intro.end++ {
			f.intro.start++
		}
	}
	for i, typed := range f.typedInIntro(f.bare[f.intro.start:f.intro.end]) {
		if !typed {
			f.fates[f.intro.start+i] = dropped
		}
	}
	f.opens = max(opens, f.intro.end)
	for i := f.intro.end; i < len(words); i++ {
		if i < f.opens && f.standings[i] == foreign && letters(words[i]) != "" {
			continue // it stands between the intro and the letter
		}
		// Under the letter's end, Apple Mail names its attachments, as in <report.md>.
		if isOurs(i) && (ends < f.intro.end || i <= ends || f.standings[i] == foreign || strings.HasPrefix(words[i], "<") && letters(words[i]) != "") {
			f.fates[i] = ofLetter
		}
	}
}

// maxSelection is the most lines of a reply in which parts of the letter's lines are looked for.
const maxSelection = 200

// ownership returns the test of whether a line under the introduction is ours. Words are those of all the lines.
func (f *freeText) ownership(words []string) func(i int) bool {
	if len(f.letter) == 0 { // marks and the place must do
		return func(i int) bool {
			return isQuote(f.strict[i]) && (f.strict[i].by != "" || !isAfterthoughtInQuote(f.strict, i))
		}
	}
	if f.recognised || len(words) > maxSelection {
		return func(i int) bool { return f.standings[i] != foreign }
	}
	// A quote without one whole line of the agent's may be a selection, which begins and ends anywhere.
	keys, letter := keysOf(words, false), strings.Join(keysOf(f.letter, false), "\n")
	return func(i int) bool {
		selected := words[i] == "" || keys[i] != "" && strings.Contains(letter, keys[i])
		return f.standings[i] != foreign || f.strict[i].by != "" && isQuote(f.strict[i]) && selected
	}
}

// dropBanners leaves out a site's own banners, an inline signature's armour, and a gateway's warning at the top of the quote or, if unmistakable, of the mail.
func (f *freeText) dropBanners() {
	inQuote := slices.Clone(f.bare[f.intro.end:])
	markBanners(inQuote, f.banners)
	for i, l := range f.strict {
		if matchesAny(f.banners, f.bare[i].words()) || i >= f.intro.end && inQuote[i-f.intro.end].role == banner && f.fates[i] == kept && isQuote(l) {
			f.fates[i] = dropped
		}
	}
	// A person may warn of links, or say where a mail came from. Only a gateway does both, of this very mail.
	first := nextFilled(f.strict, 0)
	end := first
	for end < len(f.strict) && f.strict[end].role == banner && !f.strict[end].blank() {
		end++
	}
	if warning := strings.Join(strings.Fields(join(f.strict[first:end])), " "); matches(fromOutside, warning) && matches(bannerWording, warning) {
		f.set(span{0, end}, dropped)
	}
	for i, l := range f.lines {
		if l.role == banner && f.strict[first].words() == pgpSigned {
			f.fates[i] = dropped
		}
	}
}

// dropSignature leaves out the paragraph under the last "-- " of the lines, if it is a client's signature or opens with the sender's name,
// down to any line that reads as a remark.
// People type into a signature's markup too, so of that only an app's line and the sender's name go.
func (f *freeText) dropSignature(within span) {
	mark := within.end
	for i := within.start; i < within.end; i++ {
		l := f.lines[i]
		if l.text == signatureMark && l.role != quoted {
			mark = i
		}
		if l.role == signature && (isDeviceSignature(l.text) || f.isSender(l.words())) {
			f.fates[i] = dropped
		}
	}
	if mark == within.end {
		return
	}
	end := min(nextFilled(f.lines, mark+1), within.end)
	if f.lines[mark].role == written && end < within.end && f.lines[end].role == written && !f.signs(f.lines[end:within.end]) {
		return
	}
	for end < within.end && !f.lines[end].blank() && !isRemark(f.lines[end].words()) && (f.lines[mark].role == written || f.lines[end].role == signature) {
		end++
	}
	if end-mark <= maxSignatureLines {
		f.set(span{mark, end}, dropped)
	}
}

// signs reports whether the lines open with the sender's name or address, perhaps under a "Regards,".
func (r reader) signs(lines []line) bool {
	if len(lines) > 1 && strings.HasSuffix(lines[0].text, ",") && len(wordsIn(lines[0].text)) <= 2 {
		lines = lines[1:]
	}
	names, _, _ := strings.Cut(strings.Join(r.sender, " "), "@")
	first := wordsIn(lines[0].text)
	return len(first) > 0 && slices.Contains(wordsIn(names), first[0])
}

// maxSignatureLines tells a signature from what follows the same mark in pasted SQL, say.
const maxSignatureLines = 12

// isRemark reports a sentence, a postscript or code.
func isRemark(text string) bool {
	return hedged(text) || strings.ContainsAny(text, ";{}`") || matches(postscript, text) || matches(sentence, text) || matches(lowerCase, text) && strings.Count(text, " ") > 1 && !strings.Contains(text, ":")
}

// keepWhatIsAnswered keeps the line of the agent's under which something was typed. Of a quote that was cut down to an excerpt, it keeps all.
func (f *freeText) keepWhatIsAnswered() {
	last := -1 // the line of the letter, if that is what came last
	for i, l := range f.bare {
		switch {
		case l.blank():
		case f.fates[i] == ofLetter:
			last = i
		case f.fates[i] == kept && last >= 0:
			if f.excerpt || !strings.HasPrefix(l.words(), bar) || f.goesOn(i) { // else it was typed into that line
				f.keepAbove(last, f.excerpt)
			}
			last = -1
		}
	}
	if f.excerpt && f.recognised && last >= 0 && strings.TrimSpace(f.text(span{0, last})) != "" {
		f.keepAbove(last, true)
	}
}

// keepAbove keeps the agent's line that ends at the given one or, with all, the whole run of quoted lines.
func (f *freeText) keepAbove(last int, all bool) {
	first := last
	for first > 0 && f.fates[first-1] == ofLetter && (all || f.goesOn(first)) {
		first--
	}
	if all || strings.HasPrefix(f.bare[first].words(), bar) {
		f.set(span{first, last + 1}, answered)
	}
}

// goesOn reports whether a line of the letter is the rest of the one above.
func (f *freeText) goesOn(i int) bool {
	return f.standings[i] == running || strings.HasPrefix(f.bare[i].words(), bar+" "+continued)
}

// text joins the lines that stay, with their spaces and blank lines as they were typed.
func (f *freeText) text(within span) string {
	var out []byte // each line follows its break
	endParagraph := func() {
		if !bytes.HasSuffix(out, []byte("\n")) {
			out = append(out, '\n')
		}
	}
	for i := within.start; i < within.end; i++ {
		l, bare, above := f.lines[i], f.bare[i].words(), dropped
		if i > within.start {
			above = f.fates[i-1]
		}
		text := "\n" + cmp.Or(l.raw, l.text)
		switch inQuote := i >= f.intro.end; {
		case f.fates[i] == answered && bare == "":
			text = ""
		case f.fates[i] == answered && above == answered && f.goesOn(i):
			text = strings.TrimPrefix(" "+bare, " "+bar+" "+continued)
		case f.fates[i] == answered:
			if text = "\n> " + bar + " " + strings.TrimLeft(strings.TrimPrefix(bare, bar), " "); above != answered {
				endParagraph()
			}
		case f.fates[i] != kept, bare == "" && inQuote && above != kept:
			if text = ""; above != answered {
				endParagraph()
			}
		case l.glued && above == kept && !isDeviceSignature(l.text):
			text = text[1:]
		case inQuote && (bare == "" || strings.HasPrefix(bare, bar)):
			text = "\n" + bare
		case i >= f.intro.start && i < f.opens && isQuote(f.strict[i]):
			text = "\n" + bare
		case i < f.intro.start && l.by == blockquote && bare != "":
			text = "\n> " + text[1:]
		}
		out = append(out, text...)
	}
	return strings.TrimRight(strings.TrimLeft(string(out), "\n"), " \n")
}

// aside returns the lines that stay although the search for an answer took them for the quote. A yes must not pass over them.
func (f *freeText) aside() string {
	lines := make([]line, len(f.bare))
	for i, l := range f.strict {
		if f.fates[i] == kept && (f.standings[i] == foreign || i >= f.opens) && isQuote(l) {
			lines[i] = f.bare[i]
		}
	}
	return typedText(lines)
}

// pastes reports that more than one line of something else is quoted above the letter.
func (f *freeText) pastes() bool {
	above := slices.DeleteFunc(slices.Clone(f.strict[:f.intro.start]), func(l line) bool { return !isQuote(l) })
	return f.intro.start < len(f.lines) && len(above) > 1
}

// doubts says whether what stays may not be what the person saw, or whether they struck out a part of the letter.
func (f *freeText) doubts() (doubts Doubts) {
	for i, l := range f.lines {
		if len(f.letter) > 0 && l.struck {
			return DoubtOfAll(Hidden, "")
		}
		if f.fates[i] == kept && l.role == written && (l.omits || l.faint) {
			doubts.OfText.Code = Hidden
		}
	}
	return doubts
}

// reconcileText makes one free text of a message's two alternatives. The HTML is what the person saw, and
// clients wrap the other. But only that one keeps every space, and no line that it alone has may be lost.
func reconcileText(plain, rich Body) (text string, doubts Doubts) {
	squeezed := func(text string) []string {
		return strings.FieldsFunc(strings.NewReplacer(" ", "", "\t", "").Replace(text), func(r rune) bool { return r == '\n' })
	}
	if strings.TrimSpace(rich.whole) == "" || strings.Count(plain.Text, "\n") == strings.Count(rich.Text, "\n") && slices.Equal(squeezed(plain.Text), squeezed(rich.Text)) {
		return plain.Text, doubts
	}
	const mostMissing = 100
	var missing []string
	shown, agree := letters(rich.whole), false
	for l := range strings.Lines(plain.aboveQuote) {
		key := letters(pictureLabel().ReplaceAllString(html.UnescapeString(l), ""))
		if at := strings.Index(shown, key); at >= 0 {
			shown, agree = shown[at+len(key):], agree || key != ""
		} else if missing = append(missing, l); len(missing) > mostMissing {
			agree = false
			break
		}
	}
	if !agree && missing != nil {
		doubts.OfText.Code = VersionsDiffer
	}
	return strings.TrimRight(rich.Text+"\n"+strings.Join(missing, ""), "\n"), doubts
}
