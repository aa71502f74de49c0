package adapt

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

// contextLength bounds a goal or a reason. Every call of a session stores its own copy.
const contextLength = 2_000

// bodyRoom is what a body has for the command, the content and the arguments. The rest is for the other fields.
const bodyRoom = wire.MaxBody - 256<<10

// fits reports whether the daemon would take a command and content of this size.
func fits(request wire.Request) bool {
	text := request.Command + request.Content
	return utf8.RuneCountInString(text) <= wire.MaxContent && len(JSON(text)) < bodyRoom
}

func argumentsFit(request wire.Request) bool {
	return len(request.Arguments) <= wire.MaxArguments && len(JSON(request.Command+request.Content))+len(request.Arguments) < bodyRoom
}

func shortened(text string) string { return display.Shorten(strings.TrimSpace(text), contextLength) }

// Question makes a summary of a question. If it is too long for that, whole is the question, to be shown beside it.
func Question(text string) (summary, whole string) {
	text = strings.TrimSpace(text)
	if utf8.RuneCountInString(text) <= wire.MaxSummary {
		return text, ""
	}
	return display.Headline(text), text
}

// Explain adds to the request's detail. Text that is too long for that goes in
// front of the content instead, so none of it is cut.
func Explain(request wire.Request, parts ...string) wire.Request {
	var lines []string
	var earlier string
	_ = json.Unmarshal(request.Detail, &earlier) // only Explain has set it, if anything has
	for _, part := range append([]string{earlier}, parts...) {
		if part != "" {
			lines = append(lines, part)
		}
	}
	text := strings.Join(lines, "\n")
	request.Detail = wire.Text(text)
	if utf8.RuneCount(request.Detail) > wire.MaxDetail {
		request.Detail = nil
		request.Content = strings.TrimSuffix(text+"\n\n"+request.Content, "\n\n")
	}
	return request
}

// pictured replaces each control character that JSON spends six bytes on with its Unicode symbol.
func pictured(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return '␀' + r
		}
		return r
	}, text)
}
