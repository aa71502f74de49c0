package console

import (
	"html/template"
	"net/url"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/internal/token"
)

// The functions here are the only makers of template.HTML, and all text in it passes through highlight.

// highlight escapes a result of package display for HTML, and sets its marks apart.
func highlight(shown string) template.HTML {
	var out strings.Builder
	for piece, isMark := range display.Pieces(shown) {
		piece = template.HTMLEscapeString(piece)
		if isMark {
			piece = "<mark>" + piece + "</mark>"
		}
		out.WriteString(piece)
	}
	return template.HTML(out.String())
}

func prose(fromAgent string) template.HTML { return highlight(display.Text(fromAgent)) }

func line(fromAgent string) template.HTML { return highlight(display.Line(fromAgent)) }

// mailed is for text that came from a mail or a mail server, which may quote a real token.
func mailed(fromMail string) template.HTML { return prose(token.Hide(fromMail)) }

// brief is the start of a text, for a list that leads to the whole.
func brief(fromAgent string) template.HTML {
	const kept = 160
	first, _, several := strings.Cut(display.Shorten(strings.TrimSpace(fromAgent), kept), "\n")
	if several {
		first = display.Headline(fromAgent)
	}
	return line(first)
}

// label links a project, session or task to its history, unless the address would give away what a mask hides.
func (v *visit) label(filter, value string) template.HTML {
	shown := display.Line(value)
	if display.HasMark(shown) {
		return highlight(shown)
	}
	address := v.at("/history?") + url.Values{filter: {value}}.Encode()
	return template.HTML(`<a href="`+template.HTMLEscapeString(address)+`">`) + highlight(shown) + "</a>"
}

func code(fromAgent string) template.HTML { return command(fromAgent, nil) }

// command sets the marked parts off. It numbers its lines when there are several, so that none passes for the wrapped rest of another.
func command(fromAgent string, marked []string) template.HTML {
	lines := display.Lines(display.Text(fromAgent))
	if len(lines) > 200 {
		marked = nil // they are listed above it in any case
	}
	var out strings.Builder
	if len(lines) > 1 {
		out.WriteString(`<pre class="numbered">`)
	} else {
		out.WriteString("<pre>")
	}
	for _, line := range lines {
		out.WriteString("<span>")
		for piece, needsPerson := range display.Find(line, marked) {
			if needsPerson {
				out.WriteString(`<b class="marked">` + string(highlight(piece)) + "</b>")
			} else {
				out.WriteString(string(highlight(piece)))
			}
		}
		out.WriteString("\n</span>")
	}
	return template.HTML(out.String() + "</pre>")
}

func diff(fromAgent string) template.HTML {
	var out strings.Builder
	lines := display.Lines(display.Text(fromAgent))
	for i, line := range lines {
		out.WriteString(`<span class="` + string(display.ChangeAt(lines, i)) + `">` + string(highlight(line)) + "\n</span>")
	}
	return template.HTML("<pre>" + out.String() + "</pre>")
}
