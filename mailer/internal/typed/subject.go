package typed

import (
	"strings"
	"unicode"
)

// SubjectMark stands before the subject among the lines of a letter. No other line has these brackets around that word.
const SubjectMark = "⟦subject⟧"

var (
	// subjectFurniture is what programs add to a subject: "Re:" in any language, and tags.
	subjectFurniture = pattern(`(?i)(^|\s)(\pL{1,4}|antwort|odpověď|ответ|trả lời|extern|external)\.? ?(\[\d+\]|\(\d+\))? ?[:：]|\[[^\]]*\]|【[^】]*】|\{[^}]*\}|\*+[^*]+\*+`)
	subjectToken     = pattern(`(?i)\[?mayi-[a-z2-7]{20}\]?`)
)

// typedInSubject returns the words that a reply's subject has besides ours, and besides what programs add.
// They also cut subjects and replace them. So where ours is no longer whole, only words that qualify count.
func (r reader) typedInSubject() string {
	if len(r.ourSubjects) == 0 || len(r.subject) > 4*maxMarker {
		return ""
	}
	ours := strings.TrimPrefix(r.ourSubjects[0], "Re: ")
	// Our subject is looked for letter by letter, since folding a header moves its spaces.
	rest := strings.Join(strings.Fields(subjectToken().ReplaceAllString(ours, "")), "")
	subject := subjectToken().ReplaceAllString(r.subject, " ")
	start := max(0, strings.Index(subject, ours[:strings.Index(ours, "]")+1]))
	added, within := subject[:start]+" ", false
	for _, char := range subject[start:] {
		var isOurs bool
		if rest, isOurs = strings.CutPrefix(rest, string(char)); !isOurs {
			added, within = added+string(char), within || rest != "" && !unicode.IsSpace(char)
		}
	}
	for before := ""; before != added; {
		before, added = added, subjectFurniture().ReplaceAllStringFunc(added, func(piece string) string {
			if hedged(strings.Trim(piece, " :：[]【】{}*")) {
				return piece
			}
			return " "
		})
	}
	if letters(added) == "" || rest != "" && !hedged(strings.ReplaceAll(added, "?", "")) {
		return ""
	}
	if within { // which of the letters are theirs cannot be told
		added = subject
	}
	return strings.Join(strings.Fields(added), " ")
}
