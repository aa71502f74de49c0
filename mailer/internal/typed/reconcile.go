package typed

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// reconcile makes one reply of a message's text and HTML alternatives. A client writes both
// from the same words, so they should differ only in what each lets us recognise.
func reconcile(plain, rich Reply) Reply {
	flaw := cmp.Or(plain.flaw, rich.flaw)
	reply := choose(plain, rich)
	reply.flaw, reply.Forward = flaw, plain.Forward || rich.Forward
	return reply
}

func choose(plain, rich Reply) Reply {
	plainGist, richGist := gist(plain.Text), gist(rich.Text)
	switch {
	case strings.TrimSpace(plain.whole) == "":
		return rich
	case plainGist == richGist:
		if len(strings.Fields(plain.Text)) < len(strings.Fields(rich.Text)) || emphasised(plain.Text) {
			plain.Text = rich.Text // the text part lost its line breaks, or marks emphasis
		}
		// Outlook's text part has a blank line for each line break.
		for range strings.Count(rich.Text, "\n") {
			if len(gist(firstParagraph(plain.Text))) >= len(gist(firstParagraph(rich.Text))) || len(plain.Text) > 10*maxMarker {
				break
			}
			plain.Text = strings.Replace(plain.Text, "\n\n", "\n", 1)
		}
	case strings.HasPrefix(plainGist, richGist) && explains(rich, plain.Text):
		return rich // the markup shows the rest to be a signature or a quote
	case plainGist != "" && strings.HasPrefix(richGist, plainGist) && strings.Contains(gist(plain.whole), gist(firstParagraph(rich.Text))):
		return rich // the markup shows more to be typed
	case plainGist != "" && beginAlike(plain.Text, rich.Text) && len(rich.Text) < 100*maxMarker:
		plain.Text = merge(plain.Text, rich.Text)
	default:
		plain.Text, plain.Doubt = cmp.Or(plain.Text, rich.Text), "the text and HTML versions say different things"
	}
	plain.Doubt = cmp.Or(plain.Doubt, rich.Doubt)
	return plain
}

// emphasised knows the "*yes*" that clients write in the text part for bold, underlined or italic.
func emphasised(text string) bool { return strings.IndexAny(text, "*_/") == 0 }

func beginAlike(plain, rich string) bool {
	return gist(firstParagraph(plain)) == gist(firstParagraph(rich)) || gist(firstLine(plain)) == gist(firstLine(rich))
}

// merge keeps the words of both versions, each in the paragraph where it may qualify the answer.
// Signatures and footers differ most: the text names their pictures, and gateways keep two wordings.
func merge(plain, rich string) string {
	answer, richAnswer := firstParagraph(plain), firstParagraph(rich)
	if emphasised(answer) {
		plain, rich, answer, richAnswer = rich, plain, richAnswer, answer
	}
	later, known := plain[len(answer):], gist(plain)
	if _, more, found := strings.Cut(richAnswer, "\n"); found && !strings.Contains(gist(answer), gist(more)) {
		answer += "\n" + more
	}
	for _, paragraph := range strings.Split(rich, "\n\n")[1:] {
		if takesBack(paragraph) || !strings.Contains(known, gist(paragraph)) {
			later += "\n\n" + paragraph
		}
	}
	return answer + later
}

// explains reports whether the HTML shows all the lines of text, in their order, and none is an afterthought that it sets aside.
func explains(rich Reply, text string) bool {
	whole, typed := gist(rich.whole), gist(rich.Text)
	return !slices.ContainsFunc(strings.Split(link().ReplaceAllString(text, ""), "\n"), func(l string) bool {
		var found bool
		_, whole, found = strings.Cut(whole, gist(l))
		return !found || takesBack(l) && !strings.Contains(typed, gist(l))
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

// gist is text without what turning HTML into text adds or moves: spaces, links, bullets and marks of emphasis.
func gist(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.So, r) || r == '?' || r == '？' {
			return unicode.ToLower(r)
		}
		return -1
	}, listNumber().ReplaceAllString(link().ReplaceAllString(text, ""), ""))
}

var listNumber = pattern(`(?m)^[ \t]*\d+\.[ \t]`)
