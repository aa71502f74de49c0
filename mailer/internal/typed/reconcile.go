package typed

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// reconcile makes one reply of a message's text and HTML alternatives. A client writes both
// from the same words, so they should differ only in what each lets us recognise.
func reconcile(plain, rich Body) Body {
	reply := choose(plain, rich)
	text, textDoubts := reconcileText(plain, rich)
	reply.Text, reply.Aside, reply.pictures = text, rich.Aside, rich.pictures
	if reply.Banner = rich.Banner; text == plain.Text {
		reply.Banner = plain.Banner
	}
	if strings.TrimSpace(rich.whole) == "" {
		reply.Aside = plain.Aside
	}
	reply.flaws, reply.Forward = FirstOf(plain.flaws, rich.flaws, textDoubts), plain.Forward || rich.Forward
	// Either version may have set aside words that the other lacks.
	reply.OnlyLetter = (plain.OnlyLetter || rich.OnlyLetter) && reply.Typed == ""
	reply.Signature = rich.Signature
	if letters(plain.Signature) != letters(rich.Signature) {
		reply.Signature = strings.TrimSpace(rich.Signature + "\n\n" + plain.Signature)
	}
	return reply
}

func choose(plain, rich Body) Body {
	plainLetters, richLetters := letters(plain.Typed), letters(rich.Typed)
	switch {
	case strings.TrimSpace(plain.whole) == "":
		return rich
	case plainLetters == richLetters:
		if len(strings.Fields(plain.Typed)) < len(strings.Fields(rich.Typed)) || emphasised(plain.Typed) || strings.Contains(plain.Typed, "\n<http") && !strings.Contains(rich.Typed, "\n<http") {
			plain.Typed = rich.Typed // the text part lost its line breaks, marks emphasis, or has the link of a logo
		}
		// Outlook's text part has a blank line for each line break.
		for range strings.Count(rich.Typed, "\n") {
			if len(letters(firstParagraph(plain.Typed))) >= len(letters(firstParagraph(rich.Typed))) || len(plain.Typed) > 10*maxMarker {
				break
			}
			plain.Typed = strings.Replace(plain.Typed, "\n\n", "\n", 1)
		}
	case strings.HasPrefix(plainLetters, richLetters) && explains(rich, plain.Typed):
		return rich // the markup shows the rest to be a signature or a quote
	case plainLetters != "" && strings.HasPrefix(richLetters, plainLetters) && strings.Contains(letters(plain.whole), letters(firstParagraph(rich.Typed))):
		return rich // the markup shows more to be typed
	case plainLetters != "" && beginAlike(plain.Typed, rich.Typed) && len(rich.Typed) < 100*maxMarker:
		plain.Typed = merge(plain.Typed, rich.Typed)
	default:
		plain.Typed, plain.Doubts = cmp.Or(plain.Typed, rich.Typed), DoubtOfYes(VersionsDiffer)
	}
	plain.Doubts = FirstOf(plain.Doubts, rich.Doubts)
	return plain
}

// emphasised knows the "*yes*" that clients write in the text part for bold, underlined or italic.
func emphasised(text string) bool { return strings.IndexAny(text, "*_/") == 0 }

func beginAlike(plain, rich string) bool {
	return letters(firstParagraph(plain)) == letters(firstParagraph(rich)) || letters(firstLine(plain)) == letters(firstLine(rich))
}

// merge keeps the words of both versions, each in the paragraph where it may qualify the answer.
// Signatures and footers differ most: the text names their pictures, and gateways keep two wordings.
func merge(plain, rich string) string {
	answer, richAnswer := firstParagraph(plain), firstParagraph(rich)
	if emphasised(answer) {
		plain, rich, answer, richAnswer = rich, plain, richAnswer, answer
	}
	later, known := plain[len(answer):], letters(plain)
	if _, more, found := strings.Cut(richAnswer, "\n"); found && !strings.Contains(letters(answer), letters(more)) {
		answer += "\n" + more
	}
	for _, paragraph := range strings.Split(rich, "\n\n")[1:] {
		if isAfterthought(paragraph) || !strings.Contains(known, letters(paragraph)) {
			later += "\n\n" + paragraph
		}
	}
	return answer + later
}

// explains reports whether the HTML shows all the lines of text, in their order, and none is an afterthought that it sets aside.
func explains(rich Body, text string) bool {
	whole, typed := letters(rich.whole), letters(rich.Typed)
	return !slices.ContainsFunc(strings.Split(link().ReplaceAllString(text, ""), "\n"), func(l string) bool {
		var found bool
		_, whole, found = strings.Cut(whole, letters(l))
		return !found || isAfterthought(l) && !strings.Contains(typed, letters(l))
	})
}

func firstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}

func firstParagraph(text string) string {
	first, _, _ := strings.Cut(text, "\n\n")
	return first
}

// letters is text without what turning HTML into text adds or moves: spaces, links, bullets and marks of emphasis.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.So, r) || r == '?' || r == '？' {
			return unicode.ToLower(r)
		}
		return -1
	}, listNumber().ReplaceAllString(link().ReplaceAllString(text, ""), ""))
}

var listNumber = pattern(`(?m)^[ \t]*\d+\.[ \t]`)
