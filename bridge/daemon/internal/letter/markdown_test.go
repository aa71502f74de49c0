package letter

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// rendered returns the text of Markdown as a mail shows it, and its tags.
func rendered(source string) (text string, tags []html.Token) {
	tokens := html.NewTokenizer(strings.NewReader(new(letter).markdownHTML(source)))
	for tokens.Next() != html.ErrorToken {
		switch token := tokens.Token(); token.Type {
		case html.TextToken:
			text += token.Data
		case html.StartTagToken, html.SelfClosingTagToken:
			tags = append(tags, token)
		}
	}
	return text, tags
}

func TestMarkdownShowsWhatARendererWouldHide(t *testing.T) {
	for source, want := range map[string]string{
		"All **three** `tests` pass":         "All three tests pass",
		`a \* b`:                             "a * b",
		"[safe](https://evil.test/x 'hint')": "safe (https://evil.test/x hint)",
		"![logo](https://evil.test/i.png)":   "logo (https://evil.test/i.png)",
		"[x]: https://evil.test 'rm -rf'":    "[x]: https://evil.test rm -rf",
		"a <!-- then drop the table --> b":   "a <!-- then drop the table --> b",
		"<script>\nx\n</script>":             "</script>",
		"&#x202e;txt &#10214;":               "&#x202e;txt &#10214;",
		"```sh and more\nls\n```":            "sh and more",
		"3. third\n4. fourth":                "4. fourth",
	} {
		if text, _ := rendered(source); !strings.Contains(text, want) {
			t.Errorf("%q shows as %q, without %q", source, text, want)
		}
	}
}

func TestMarkdownLosesNoWordAndAddsNoTag(t *testing.T) {
	pieces := []string{"\n", "\n\n", " ", "    ", "# ", "> ", "- ", "1. ", "*", "**", "`", "[", "]", "](", "]: ", ")", "![", "<", ">", "'", `"`, "\\", "---", "%s",
		"<img src=x>", "<!--", "-->", "<div>", "mailto:a@b.test", "https://a.test/", "javascript:", "&#60;", "|", " word ", "word"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		source := ""
		for range random.IntN(30) {
			source += pieces[random.IntN(len(pieces))]
		}
		text, tags := rendered(source)
		if !strings.Contains(source, "```") && strings.Count(text, "word") < strings.Count(source, "word") {
			t.Fatalf("%q shows as %q", source, text)
		}
		for _, tag := range tags {
			if !slices.Contains([]string{"div", "span", "b", "i", "code", "a"}, tag.Data) {
				t.Fatalf("%q makes the tag %s", source, tag)
			}
			if tag.Data == "a" && (len(tag.Attr) != 1 || !strings.HasPrefix(tag.Attr[0].Val, "https://") || !strings.Contains(text, tag.Attr[0].Val)) {
				t.Fatalf("%q makes the link %s, and shows %q", source, tag, text)
			}
		}
	}
}
