package answer

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPlainLine is the longest line that is tried against the closed lists, in bytes.
const maxPlainLine = 200

// Signed is a yes with what is needed to tell its sender's signature from their words. All of its text is normalised.
type Signed struct {
	Yes
	// Signature is what the mail reader set aside under the text.
	Signature string
	// Titles is what [Titles] finds in the text and the signature.
	Titles map[string]bool
	// AllowWords may be repeated, as in "yes, approved".
	AllowWords []string
	// Name and Address are those of the From header.
	Name, Address string
}

// FirstLineIsPlain reports whether the line of the allow word holds nothing outside the closed lists.
func (s Signed) FirstLineIsPlain() bool {
	line, _, _ := strings.Cut(s.Rest, "\n")
	if s.Word != "yes" && s.Word != "同意" {
		line = strings.TrimPrefix(line, " once")
	}
	plain, _ := s.readLine(line)
	return plain
}

// IsPlain reports whether the whole reply holds nothing but the closed lists and the given footers.
func (s Signed) IsPlain(footers []string) bool {
	unknown := func(p passage) bool { return !slices.Contains(footers, p.hash()) }
	return s.FirstLineIsPlain() && !slices.ContainsFunc(s.passages(), unknown)
}

// AddsNothing is IsPlain for a reply that permits nothing, where a footer need not be known word for word.
func (s Signed) AddsNothing() bool {
	s.Signature = ""
	adds := func(p passage) bool {
		return !isBoilerplate(p.text) && (!p.underName || takesBack(p.text, nil) != "" || closedLists().postscript.MatchString(p.text))
	}
	return s.FirstLineIsPlain() && !slices.ContainsFunc(s.passages(), adds)
}

// FooterHashes returns the hashes of the passages that may be a footer.
func (s Signed) FooterHashes() []string {
	var hashes []string
	for _, p := range s.passages() {
		if p.mayBeFooter(s.Titles) && !slices.Contains(hashes, p.hash()) {
			hashes = append(hashes, p.hash())
		}
	}
	return hashes
}

// A passage is the lines of one paragraph, below the first line of the reply, that the closed lists do not explain.
type passage struct {
	text string
	// inAnswer is set in the first paragraph, and signed under the sender's name or in a marked signature.
	inAnswer, signed bool
	// underName is set in the rest of the paragraph that holds the name.
	underName bool
}

// hash ignores spaces, so that a footer is the same however it is wrapped.
func (p passage) hash() string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(p.text), "")))
	return hex.EncodeToString(sum[:])
}

// mayBeFooter leaves out what a person may well type twice: the rest of their answer, and a few words above their name that are no title.
func (p passage) mayBeFooter(titles map[string]bool) bool {
	const fewWords = 25 // bytes
	return p.signed || !p.inAnswer && (len(p.text) > fewWords || strings.ContainsAny(p.text, "|·•@©") || titles[strings.TrimSpace(p.text)])
}

func (s Signed) passages() []passage {
	first, later, _ := strings.Cut(s.Rest, "\n")
	_, named := s.readLine(first)
	var all []passage
	current := passage{inAnswer: true, signed: named}
	end := func() {
		if current.text != "" {
			all = append(all, current)
		}
		current.text = ""
	}
	above := ""
	for i, text := range []string{later, s.Signature} {
		lines := strings.Split(closedLists().link.ReplaceAllString(text, ""), "\n")
		// Any remark can be written as a title is. So titles pass only where more shows the lines to be a signature.
		takesTitles := slices.ContainsFunc(lines, s.showsCard) || i > 0 && !isOneChineseLine(text)
		for _, line := range lines {
			plain, signs := s.readLine(line)
			isTitle := takesTitles && s.isTitle(line)
			switch {
			case line == "":
				end()
				current.inAnswer, current.underName = false, false
			case signs, s.isSignOff(above) && (isTitle || s.isShortName(line)):
				end()
				current.signed, current.underName = true, true
			case !plain && (!current.signed || !s.isCard(line) && !isTitle):
				current.text += line + "\n"
			}
			above = line
		}
		end()
		current.signed, above = true, ""
	}
	return all
}

// isSignOff reports whether a line is such as "Thanks,", under which people put a name that From may not give.
func (s Signed) isSignOff(line string) bool {
	plain, _ := s.readLine(line)
	return plain && strings.HasSuffix(line, ",")
}

// isShortName reports the start of one of the sender's names, such as "Ali" for Alice.
func (s Signed) isShortName(line string) bool {
	return len(line) > 1 && slices.ContainsFunc(s.names(), func(name string) bool { return strings.HasPrefix(name, line) })
}

// showsCard reports a line that only a business card has: a job title or a company from the closed list, or a way to reach someone.
func (s Signed) showsCard(line string) bool {
	plain, _ := s.readLine(line)
	return !plain && (s.isCard(line) || s.Titles[line] && closedLists().address.MatchString(line))
}

// isOneChineseLine matters because Chinese has no capitals to tell a title from a remark: 得问经理 ends as one does.
func isOneChineseLine(signature string) bool {
	text := strings.Trim(signature, "-\n ")
	return !strings.Contains(text, "\n") && strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// isTitle reports whether a line is one of the Titles, and holds nothing that could qualify an answer.
func (s Signed) isTitle(line string) bool {
	if !s.Titles[line] {
		return false
	}
	line = replaceHarmless(closedLists().link.ReplaceAllString(lexicon().name.ReplaceAllString("\n"+line, ""), ""), ",")
	return !slices.ContainsFunc(lexicon().hazards, func(h hazard) bool { return h.MatchString(line) })
}

// readLine reports whether a line holds only pleasantries and then perhaps the sender's name, or is an app's own line.
func (s Signed) readLine(line string) (plain, signs bool) {
	l := closedLists()
	switch {
	case len(line) > maxPlainLine, strings.Contains(line, ".."), strings.Contains(line, "。。"): // trailing off is no plain yes
		return false, false
	case strings.Trim(line, "-_=*|—─ ") == "", l.appLine.MatchString(line):
		return true, false
	}
	names := s.names()
	for line != "" {
		if name := leadingWord(line, names); name > 0 && s.isCard(line[name:]) {
			return true, true
		}
		n := max(len(l.pleasantry.FindString(line)), leadingWord(line, s.AllowWords))
		if n == 0 {
			return false, false
		}
		line = line[n:]
	}
	return true, false
}

// isCard reports whether a line holds only the sender's names, a job title, a company and ways to reach them.
func (s Signed) isCard(line string) bool {
	if len(line) > maxPlainLine {
		return false
	}
	_, domain, _ := strings.Cut(s.Address, "@")
	company, _, _ := strings.Cut(domain, ".")
	own := append(s.names(), domain, company)
	for line != "" {
		n := max(len(closedLists().card.FindString(line)), leadingWord(line, own))
		if n == 0 {
			return false
		}
		line = line[n:]
	}
	return true
}

// names returns what the sender may sign with: their address, the words of their name and mailbox, and their initials.
func (s Signed) names() []string {
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	mailbox, _, _ := strings.Cut(s.Address, "@")
	mailbox, _, _ = strings.Cut(mailbox, "+")
	words := strings.FieldsFunc(s.Name[:min(len(s.Name), maxPlainLine)], notLetter)
	names := slices.Concat(words, strings.FieldsFunc(mailbox[:min(len(mailbox), maxPlainLine)], notLetter), []string{s.Address, strings.Join(words, "")})
	for _, word := range words {
		if word[0] < utf8.RuneSelf && word[0] != 'n' { // "n" is also a no
			names = append(names, word[:1])
		}
	}
	return names
}

// leadingWord returns the length of the longest of words that text begins with, as a whole word, or 0.
func leadingWord(text string, words []string) int {
	longest := 0
	for _, word := range words {
		rest, found := strings.CutPrefix(text, word)
		last, _ := utf8.DecodeLastRuneInString(word)
		next, _ := utf8.DecodeRuneInString(rest)
		if found && (!spells(last) || !spells(next)) {
			longest = max(longest, len(word))
		}
	}
	return longest
}
