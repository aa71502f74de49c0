package answer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mayi/mayi/grants/retraction"
)

// maxAnswer is the longest first paragraph that can be a plain yes, in characters.
const maxAnswer = 600

// Yes is normalised text that begins with an allow word.
type Yes struct {
	Word, Rest string
	// Always is set if Word makes a grant, and Exact if only the bare word may allow.
	Always, Exact bool
}

// Objection is the guard. It says why this is no yes, and returns the zero Cause if it finds no reason.
func (s Signed) Objection() Cause {
	// The sender's own name is no objection, even if it is Will or May.
	lines := strings.Split(s.Rest, "\n")
	unsigned := slices.DeleteFunc(lines[1:], func(line string) bool { return line != "" && line == s.Name })
	s.Rest = strings.Join(lines[:1+len(unsigned)], "\n")
	if objection := s.objectionToTyped(); objection.Code != "" {
		return objection
	}
	if found := s.signatureTakesBack(); found != "" {
		return quoting(TakenBack, "words in the signature take it back", found)
	}
	return Cause{}
}

// signatureTakesBack reads the signature as it does a later paragraph, since people type into it. It passes over the
// lines of a business card, and under the first of those the mottos and notices that open as a refusal would.
func (s Signed) signatureTakesBack() string {
	underCard := false
	for paragraph := range strings.SplitSeq(closedLists().link.ReplaceAllString(s.Signature, ""), "\n\n") {
		var prose []string
		for line := range strings.SplitSeq(withoutAccents(paragraph), "\n") {
			_, signs := s.readLine(line)
			switch {
			case signs, s.Titles[line] && retraction.Opening(line) == "" && (underCard || takesBack(line, nil) == ""):
				underCard = true
			default:
				prose = append(prose, line)
			}
		}
		excused := lexicon().notice
		if underCard {
			excused = lexicon().motto
		}
		if found := takesBack(strings.Join(prose, "\n"), excused); found != "" {
			return found
		}
	}
	return ""
}

func (y Yes) objectionToTyped() Cause {
	if !y.wordEnds() {
		return Cause{OtherWord, y.Word, fmt.Sprintf("%q is only the start of another word", y.Word)}
	}
	rest := withoutAccents(y.Rest)
	answer, later, _ := strings.Cut(rest, "\n\n")
	if y.Exact && strings.ContainsFunc(rest, func(r rune) bool { return !unicode.IsPunct(r) && !unicode.IsSpace(r) && r != '~' }) {
		return Cause{NotExact, "", "says more than the bare word, and replies.exact is set"}
	}
	answer, footer := cutBoilerplate(answer)
	if objection := y.objectionTo(answer); objection.Code != "" {
		return objection
	}
	for paragraph := range strings.SplitSeq(footer+"\n\n"+later, "\n\n") {
		if found := takesBack(paragraph, nil); found != "" {
			return quoting(TakenBack, "a later paragraph takes it back", found)
		}
	}
	if !y.Always {
		return Cause{}
	}
	if found := narrowsLater(later); found != "" {
		return Cause{Narrowed, found, fmt.Sprintf("a later paragraph narrows %q (%q), which a grant cannot", y.Word, found)}
	}
	return Cause{}
}

// narrowsLater looks only at how each paragraph opens, since a signature holds such words too.
func narrowsLater(later string) string {
	later, _ = cutBoilerplate("\n" + later)
	for paragraph := range strings.SplitSeq(later, "\n\n") {
		if found := lexicon().laterNarrowing.FindString(strings.TrimSpace(paragraph)); found != "" {
			return brief(found)
		}
	}
	return ""
}

func (y Yes) wordEnds() bool {
	last, _ := utf8.DecodeLastRuneInString(y.Word)
	next, size := utf8.DecodeRuneInString(y.Rest)
	if unicode.Is(unicode.Han, last) {
		// Chinese marks no ends of words. 同意 begins few others, but an added word such as 好 begins many.
		return strings.HasSuffix(y.Word, "同意") || !unicode.Is(unicode.Han, next) || lexicon().verb.MatchString(y.Rest)
	}
	if !spells(last) {
		return true
	}
	if strings.ContainsRune("-'_/@=", next) {
		next, _ = utf8.DecodeRuneInString(y.Rest[size:])
	}
	attached := y.Rest[:strings.IndexAny(y.Rest+" ", " \n")]
	return !spells(next) && !strings.Contains(attached, "@")
}

// spells reports whether r continues a word of a script that puts spaces between words.
func spells(r rune) bool {
	return unicode.In(r, unicode.L, unicode.N, unicode.M) && !unicode.Is(unicode.Han, r)
}

// objectionTo examines the first paragraph, after the allow word.
func (y Yes) objectionTo(answer string) Cause {
	l := lexicon()
	if utf8.RuneCountInString(answer) > maxAnswer {
		return Cause{TooLong, "", "too long to be a plain yes"}
	}
	if l.noun.MatchString(answer) || y.Word != "yes" && l.verbObject.MatchString(answer) {
		return Cause{OtherWord, y.Word, fmt.Sprintf("%q is part of another statement", y.Word)}
	}
	if found := l.narrowing.FindString(answer); y.Always && found != "" {
		return Cause{Narrowed, brief(found), fmt.Sprintf("narrows %q (%q), which a grant cannot", y.Word, brief(found))}
	}
	unsigned := l.name.ReplaceAllString(answer, "\n")
	answer = replaceHarmless(unsigned, ",")
	if objection := oddCharacter(answer); objection.Code != "" {
		return objection
	}
	for _, hazard := range l.hazards {
		if found := hazard.FindString(answer); found != "" {
			return quoting(hazard.code, "holds "+hazard.kind, brief(found))
		}
	}
	if y.Always && !l.particle.MatchString(unsigned) {
		return Cause{NotAlone, y.Word, fmt.Sprintf("%q does not stand alone", y.Word)}
	}
	if clause := fragment(replaceHarmless(unsigned, " fine ")); clause != "" {
		return quoting(Condition, "may hold a condition", brief(clause))
	}
	return Cause{}
}

// fragment returns a clause of the first line that qualifies the yes. Later lines may be a signature.
func fragment(answer string) string {
	l := lexicon()
	line, _, _ := strings.Cut(answer, "\n")
	for _, clause := range l.clauseBreak.Split(line, -1) {
		clause = strings.TrimFunc(clause, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) })
		if l.fragment.MatchString(clause) && !l.courtesy.MatchString(clause) {
			return clause
		}
	}
	return ""
}

// replaceHarmless replaces the phrases that only look like hazards.
func replaceHarmless(text, with string) string {
	l := lexicon()
	text = l.report.ReplaceAllStringFunc(text, func(request string) string {
		if l.reportHazard.MatchString(request) {
			return request
		}
		return with
	})
	return l.harmless.ReplaceAllString(text, with)
}

// cutBoilerplate parts a paragraph before the line on which a legal footer starts, unless that is the first.
func cutBoilerplate(paragraph string) (own, footer string) {
	first := strings.IndexByte(paragraph+"\n", '\n')
	found := lexicon().boilerplate.FindStringIndex(paragraph[first:])
	if found == nil {
		return paragraph, ""
	}
	line := strings.LastIndexByte(paragraph[:first+found[0]+1], '\n')
	if !isBoilerplate(paragraph[line+1:]) {
		return paragraph, ""
	}
	return paragraph[:line], paragraph[line:]
}

// isBoilerplate reports whether text has a footer's phrase, and does not come to it as a person who objects.
func isBoilerplate(text string) bool {
	found := lexicon().boilerplate.FindStringIndex(text)
	return found != nil && !lexicon().objecting.MatchString(text[:found[0]])
}

// takesBack returns the words with which a later paragraph withdraws or limits the yes, if it does.
// A sentence that begins with one of the excused phrases objects only if it is a sure retraction.
func takesBack(paragraph string, excused phrases) string {
	l := lexicon()
	if i := strings.IndexAny(paragraph, crossingOut); i >= 0 {
		r, _ := utf8.DecodeRuneInString(paragraph[i:])
		return string(r)
	}
	if found := l.retraction.FindString(paragraph); found != "" {
		return brief(found)
	}
	for _, sentence := range sentences(paragraph) {
		if isBoilerplate(sentence) {
			break
		}
		sentence = replaceHarmless(sentence, ",")
		if found := l.reservation.FindString(sentence); found != "" {
			return brief(found)
		}
		sentence = sentence[len(l.filler.FindString(sentence)):]
		found := retraction.Opening(sentence)
		if found == "" && (excused == nil || !excused.MatchString(sentence)) {
			found = l.opener.FindString(sentence)
		}
		if found != "" && !l.falseOpener.MatchString(sentence) {
			return brief(found)
		}
	}
	return ""
}

// sentences also splits after a line that is too short to have been wrapped.
func sentences(paragraph string) []string {
	const wrapped = 50
	var text strings.Builder
	for line := range strings.Lines(paragraph) {
		if len(line) > wrapped {
			line = strings.TrimSuffix(line, "\n") + " "
		}
		text.WriteString(line)
	}
	ends := strings.NewReplacer("no. ", "no.", ". ", "\n", "! ", "\n", "!", "\n", "? ", "\n", "; ", "\n", "。", "\n")
	return strings.FieldsFunc(ends.Replace(text.String()), func(r rune) bool { return r == '\n' })
}

// brief trims a match to the few words that a cause quotes.
func brief(found string) string {
	return fmt.Sprintf("%.30s", strings.TrimLeft(strings.Join(strings.Fields(found), " "), " ,.;:!。"))
}
