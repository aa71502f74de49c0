package letter

import (
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdownHTML lays out a report or a plan. The library only parses: every tag is written here, so
// raw HTML stays text, an image is only named, and a link shows its address. It returns "" if
// the result would be too large.
func (l *letter) markdownHTML(shown string) string {
	// The library's paragraph transformer is left out, because it would hide link definitions.
	reader := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...))
	m := &markdown{letter: l, source: []byte(shown)}
	m.blocks(reader.Parse(source.NewReader(m.source)), 0)
	if m.out.Len() > markdownRoom.bytes*3/2 {
		return ""
	}
	return m.out.String()
}

type markdown struct {
	*letter
	source []byte
	out    strings.Builder
	// bullet is for the next line: the first of a list's item.
	bullet string
}

func (m *markdown) blocks(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			m.prose(node, depth, fmt.Sprintf("margin-top:10px;font-weight:bold;font-size:%dpx", max(19-node.Level, 15)))
		case *ast.Paragraph:
			m.prose(node, depth, "margin-top:6px")
		case *ast.TextBlock:
			m.prose(node, depth, "")
		case *ast.List:
			m.list(node, depth)
		case *ast.Blockquote:
			m.blocks(node, depth+1)
		case *ast.ThematicBreak:
			m.line(depth, "", "———", "———")
		default: // code, and raw HTML
			m.code(node, depth)
		}
	}
}

func (m *markdown) list(list *ast.List, depth int) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		m.bullet += "• "
		if list.IsOrdered() {
			m.bullet = strings.TrimSuffix(m.bullet, "• ") + fmt.Sprintf("%d. ", number)
			number++
		}
		m.blocks(item, depth+1)
		if m.bullet != "" {
			m.line(depth+1, "", "", "")
		}
	}
}

func (m *markdown) code(node ast.Node, depth int) {
	text := string(node.Lines().Value(m.source))
	switch node := node.(type) {
	case *ast.HTMLBlock:
		if node.HasClosure() {
			text += string(node.ClosureLine.Value(m.source))
		}
	case *ast.FencedCodeBlock:
		if node.Info != nil && strings.Contains(string(node.Info.Value(m.source)), " ") { // more than a language's name
			text = string(node.Info.Value(m.source)) + "\n" + text
		}
	}
	m.out.WriteString(`<div class="box" style="margin:6px 0;padding:4px 0;background:#f3f4f6;` + codeCSS + `">`)
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		m.line(depth, "", line, html.EscapeString(line))
	}
	m.out.WriteString("</div>\n")
}

// inline is a line while it is being put together, as text and as HTML.
type inline struct{ text, markup string }

// prose keeps the lines of a paragraph apart, since agents break them on purpose, as in a table.
func (m *markdown) prose(node ast.Node, depth int, css string) {
	for _, line := range m.inlines(node, []inline{{}}, "%s") {
		if strings.HasPrefix(line.text, "|") {
			css += ";" + codeCSS
		}
		m.line(depth, css, line.text, line.markup)
		css = ""
	}
}

// inlines adds a node's children to the last of lines. wrap is the format of the tags around each piece of text.
func (m *markdown) inlines(parent ast.Node, lines []inline, wrap string) []inline {
	add := func(text, format string) {
		last := &lines[len(lines)-1]
		last.text, last.markup = last.text+text, last.markup+fmt.Sprintf(format, html.EscapeString(text))
	}
	address := func(url, title []byte) {
		add(" (", "%s")
		add(string(url), linkFormat(string(url)))
		add(strings.TrimRight(" "+string(title), " ")+")", "%s")
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			value := node.Value(m.source)
			if !node.IsRaw() {
				value = util.UnescapePunctuations(value)
			}
			add(strings.ReplaceAll(string(value), "\n", " "), wrap)
			if node.SoftLineBreak() || node.HardLineBreak() {
				lines = append(lines, inline{})
			}
		case *ast.Emphasis:
			lines = m.inlines(node, lines, fmt.Sprintf(wrap, []string{"<i>%s</i>", "<b>%s</b>"}[min(node.Level, 2)-1]))
		case *ast.CodeSpan:
			lines = m.inlines(node, lines, fmt.Sprintf(wrap, `<code class="box" style="background:#f3f4f6">%s</code>`))
		case *ast.Link:
			lines = m.inlines(node, lines, wrap)
			address(node.Destination, node.Title)
		case *ast.Image:
			lines = m.inlines(node, lines, wrap)
			address(node.Destination, node.Title)
		case *ast.AutoLink:
			add(string(node.Label(m.source)), linkFormat(string(node.Label(m.source))))
		case *ast.RawHTML:
			add(strings.ReplaceAll(string(node.Segments.Value(m.source)), "\n", " "), wrap)
		default:
			lines = m.inlines(node, lines, wrap)
		}
	}
	return lines
}

// linkFormat makes only a web address a link. A mailto link could be a forged button.
func linkFormat(url string) string {
	if strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://") {
		return `<a href="%[1]s">%[1]s</a>`
	}
	return "%s"
}

func (m *markdown) line(depth int, css, text, markup string) {
	text, markup, m.bullet = m.bullet+text, m.bullet+markup, ""
	content := m.behindBar(text, func(string) string { return markup })
	if m.request.Kind.Permission && m.mayWrapBadly(text) {
		content = m.rowsHTML(text, 44, html.EscapeString)
	}
	fmt.Fprintf(&m.out, `<div style="%s;margin-left:%dpx;%s">%s</div>`+"\n", proseLineCSS, 10*min(depth, 6), css, content)
}
