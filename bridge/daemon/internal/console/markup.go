package console

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/markdown"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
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

func prose(fromAgent string) template.HTML { return highlight(display.Prose(fromAgent)) }

func line(fromAgent string) template.HTML { return highlight(display.Line(fromAgent)) }

// mailed is for text that came from a mail or a mail server, which may quote a real token.
func mailed(fromMail string) template.HTML { return prose(token.Hide(fromMail)) }

// brief is the start of a name or a command, for a list that leads to the whole.
func brief(fromAgent string) template.HTML { return line(display.Headline(fromAgent)) }

// headline is brief for prose.
func headline(fromAgent string) template.HTML { return prose(display.Headline(fromAgent)) }

// excerpt is as much of a text as a page with many of them has room for.
func excerpt(length int, fromAgent string) string { return display.Shorten(fromAgent, length) }

// trouble is what failed, if a failure and no decision ended the request. It may quote a mail server.
func (v *visit) trouble(r lifecycle.Snapshot) template.HTML {
	if r.Via != wire.ViaTransport && r.Via != wire.ViaPermanentFailure {
		return ""
	}
	var causes []string
	for _, cause := range r.Cause.Because {
		causes = append(causes, v.Cause(&cause))
	}
	return mailed(cmp.Or(strings.Join(causes, v.Say("language.semicolon")), v.Outcome(r)))
}

// label links a project or a task to its history.
func (v *visit) label(filter, value string) template.HTML {
	return v.linkToHistory(url.Values{filter: {value}}, value, line(value))
}

func (v *visit) sessionHistory(key, id, words string) template.HTML {
	return v.linkToHistory(url.Values{"key": {key}, "session_id": {id}}, id, line(words))
}

// linkToHistory makes no link if its address would give away what a mask hides in value.
func (v *visit) linkToHistory(filter url.Values, value string, shown template.HTML) template.HTML {
	if display.HasMark(display.Line(value)) {
		return shown
	}
	return template.HTML(`<a href="`+template.HTMLEscapeString(v.at("/history?"+filter.Encode()))+`">`) + shown + "</a>"
}

// rendered lays out a report or a plan, as the mail does.
func rendered(fromAgent string) template.HTML {
	var out strings.Builder
	for _, block := range markdown.Read(display.Prose(fromAgent)) {
		tag := "div"
		if block.Kind == markdown.Heading {
			tag = "h" + strconv.Itoa(min(block.Level+2, 6))
		}
		fmt.Fprintf(&out, `<%s class="%s depth-%d">`, tag, block.Kind, block.Depth)
		for _, line := range block.Lines {
			class := ""
			if line.IsRow() {
				class = ` class="row"`
			}
			fmt.Fprintf(&out, "<span%s>%s</span>", class, line.HTML(func(text string) string { return string(highlight(text)) }, "<code>"))
		}
		fmt.Fprintf(&out, "</%s>", tag)
	}
	return template.HTML(`<div class="markdown">` + out.String() + "</div>")
}

// lines is the content of a pre whose lines need no numbers.
func lines(fromAgent string) template.HTML {
	return "<span>" + template.HTML(strings.ReplaceAll(string(highlight(display.Text(fromAgent))), "\n", "\n</span><span>")) + "</span>"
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
