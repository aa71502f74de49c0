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
		if len(strings.Fields(plain.Text)) < len(strings.Fields(rich.Text)) {
			plain.Text = rich.Text // the text part lost its line breaks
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
	case gist(firstParagraph(plain.Text)) == gist(firstParagraph(rich.Text)) && len(rich.Text) < 100*maxMarker:
		for paragraph := range strings.SplitSeq(rich.Text, "\n\n") {
			if !strings.Contains(plainGist, gist(paragraph)) {
				plain.Text += "\n\n" + paragraph
			}
		}
	default:
		plain.Text, plain.Doubt = cmp.Or(plain.Text, rich.Text), "the text and HTML versions say different things"
	}
	plain.Doubt = cmp.Or(plain.Doubt, rich.Doubt)
	return plain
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
