package typed

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A client introduces a quote with one date, names and addresses, our subject, and a few words of its own.
// People type there too. So these are taken out, and a line on which anything is left may be the person's.

const (
	// wrapped stands for a line break that may be the client's. A date may go on across it.
	wrapped  = "\r"
	dateWord = `(?:\pL[\pL\pM-]*[.,،׳]*[ \r-]+)`
	dateGap  = `[^\d<>@:\n]{1,20}`
	timeZone = `(?:[ECMP][SD]?T|[BIJK]ST|[CEW]ES?T|A[ECW][SD]T|NZ[SD]T|GMT|UTC|HKT|SGT|BRT|MSK|MES?Z|(?:Eastern|Central|Mountain|Pacific) (?:\w+ )?Time)\b`

	// introWords are what clients write besides labels, a rule's title and "wrote".
	introWords = " on at in a message dated you quoting excerpts from s of re time reply mailto am um uhr hat zitat nachricht le à el la las va dia del missatge il giorno ha em " +
		"op heeft het volgende den følgende w dniu dnia wiadomość napisana przez użytkownik dne dňa odesílatel používateľ uživatel ezt időpont időpontban pe în pada tanggal vào lúc đã " +
		"ar ysgrifennodd tarihinde şunu στις ο η μ π в г пользователь בתאריך יום في م ص تمت كتابة ما يلي بواسطة ในวันที่ पर ने 在 于 於 日 主 题 抄 送 时 间 さん さんは が 님이 보낸 받는 사람 "
)

var (
	// introDate knows a date by its numbers, so that it needs no language's names for days and months. It ends with the time.
	introDate = pattern(`(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?(?:` + dateWord + `{1,2}\d\d?[a-z]{0,2},|` + dateWord + `?\d\d?|\d{4})` +
		`(?:(?:` + dateGap + `\d+){0,4}?` + dateGap + `\d\d?[:：]\d\d(?::\d\d)?|(?:(?:` + dateGap + `|:)\d+){1,5})` +
		`(?:[ \r()]*(?:(?i:[ap]\.? ?m\b\.?)|` + timeZone + `|[+-]\d\d?(?::?\d\d)?\b|20\d\d\b))*`)
	moreThanTime = pattern(`(\d\D*){5}`)
	namedAddress = pattern(`(?:(?:"[^"\n]*"|(?:\p{Lu}[\pL.,'-]* ?){1,3}|\p{Han}{2,4})[ \r]*[<\[]\r?)?[\w.+=%'-]+@[\w.-]+`)
	introPhrase  = pattern(`(?i)(` + forwardTitles + `|` + originalTitles + `|no dia|mayi)(\PL|$)`)
)

// entities are those that QQ Mail leaves in its text.
var entities = strings.NewReplacer("&gt;", ">", "&lt;", "<", "&amp;", "&", "&quot;", `"`, "&nbsp;", " ")

// typedInIntro reports, for each line of an introduction, whether it has words that no client wrote.
func (r reader) typedInIntro(lines []line) (typed []bool) {
	if len(join(lines)) > maxSearched {
		return slices.Repeat([]bool{true}, len(lines))
	}
	var joined strings.Builder
	for _, l := range lines {
		joined.WriteString(entities.Replace(l.words()))
		if len(l.text) >= 50 || strings.HasSuffix(l.text, ",") || strings.HasSuffix(l.text, "<") {
			joined.WriteString(wrapped)
		} else {
			joined.WriteString("\n")
		}
	}
	text := without(withoutForeignLabels(r.withoutSubject(joined.String())), subjectToken, namedAddress, introPhrase, wrote)
	for _, at := range introDate().FindAllStringIndex(text, -1) {
		if found := text[at[0]:at[1]]; matches(moreThanTime, found) && !hedged(found) {
			text = blanked(text, at[0], at[1])
			break
		}
	}
	known := wordsIn(strings.Join(slices.Concat(r.sender, r.recipients, r.recipientNames, subjectFurniture().FindAllString(r.subject, -1)), " "))
	for rest := range strings.Lines(strings.ReplaceAll(text, wrapped, "\n")) {
		typed = append(typed, slices.ContainsFunc(wordsIn(rest), func(word string) bool {
			return !isLabel(word) && !strings.Contains(introWords, " "+word+" ") && !slices.Contains(known, word)
		}))
	}
	return typed
}

// withoutSubject takes out our subject, which a client wraps anywhere. If the letter is not known, the reply's own must do.
func (r reader) withoutSubject(text string) string {
	subjects := r.ourSubjects
	if _, own, found := strings.Cut(r.subject, "["); found && subjects == nil {
		subjects = []string{own, subjectToken().Split(own, 2)[0]}
	}
	var spelt []byte
	var from []int // for each byte of spelt, where in text its character is
	for i, char := range text {
		if isWording(char) {
			spelt = utf8.AppendRune(spelt, unicode.ToLower(char))
			from = append(from, slices.Repeat([]int{i}, len(spelt)-len(from))...)
		}
	}
	from = append(from, len(text))
	for _, subject := range subjects {
		key := strings.Join(wordsIn(entities.Replace(subject)), "")
		if at := strings.LastIndex(string(spelt), key); at >= 0 && key != "" {
			return blanked(text, from[at], from[at+len(key)])
		}
	}
	return text
}

// withoutForeignLabels takes out the labels of a header in a language that is not listed. One such label alone was typed.
func withoutForeignLabels(text string) string {
	foreign := slices.DeleteFunc(labelAtStart().FindAllString(text, -1), func(start string) bool {
		label, _ := field(strings.TrimSpace(start))
		return isLabel(label)
	})
	if len(foreign) < 3 {
		return text
	}
	return without(text, labelAtStart)
}

var labelAtStart = pattern(`(?:^|[\r\n])\*?\pL[\pL\pM .-]{0,24}\*?[:：]`)

func isWording(char rune) bool {
	return unicode.In(char, unicode.L, unicode.M, unicode.N, unicode.So) && char != unicode.ReplacementChar
}

func wordsIn(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(char rune) bool { return !isWording(char) })
}

func without(text string, patterns ...func() *regexp.Regexp) string {
	for _, p := range patterns {
		text = p().ReplaceAllStringFunc(text, func(match string) string { return blanked(match, 0, len(match)) })
	}
	return text
}

// blanked puts a sign that no date or word has in place of a part of text, and keeps its line breaks.
func blanked(text string, start, end int) string {
	return text[:start] + " @ " + strings.Repeat("\n", strings.Count(text[start:end], "\n")+strings.Count(text[start:end], wrapped)) + text[end:]
}
