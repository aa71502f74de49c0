package letter

import (
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
)

// markdownHTML lays out a report or a plan. The library only parses: every tag is written here, so
// raw HTML stays text, an image is only named, and a link shows its address. It returns "" if
// the result would be too large.
func (l *letter) markdownHTML(shown string) string {
	m := &markdown{letter: l, source: []byte(shown)}
	m.blocks(parser.New().Parse(m.source), 0)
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
			css := "margin-top:6px"
			if parent.Kind() == ast.KindListItem {
				css = ""
			}
			m.prose(node, depth, css)
		case *ast.List:
			m.list(node, depth)
		case *ast.Blockquote:
			m.blocks(node, depth+1)
		case *ast.ThematicBreak:
			m.line(depth, "", "———", "———")
		case *ast.LinkReferenceDefinition: // a renderer would hide it
			m.code(fmt.Sprintf("[%s]: %s %s", node.Label.Str(m.source), node.Destination.Str(m.source), node.Title.Str(m.source)), depth)
		case *ast.HTMLBlock:
			m.code(node.Value.Str(m.source), depth)
		case *ast.CodeBlock:
			text := node.Value.Str(m.source)
			if info := node.Info.Str(m.source); strings.Contains(info, " ") { // more than a language's name
				text = info + "\n" + text
			}
			m.code(text, depth)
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

func (m *markdown) code(text string, depth int) {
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
		text = strings.ReplaceAll(text, "\n", " ")
		last := &lines[len(lines)-1]
		last.text, last.markup = last.text+text, last.markup+fmt.Sprintf(format, html.EscapeString(text))
	}
	address := func(url, title string) {
		add(" (", "%s")
		add(url, linkFormat(url))
		add(strings.TrimRight(" "+title, " ")+")", "%s")
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			// Entities stay as they are written: one could stand for a character that must be shown as a mark.
			value := node.Value.Str(m.source)
			if !strings.Contains(value, "&") {
				value = node.Value.Value(m.source)
			}
			add(value, wrap)
			if node.SoftLineBreak() || node.HardLineBreak() {
				lines = append(lines, inline{})
			}
		case *ast.Emphasis:
			lines = m.inlines(node, lines, fmt.Sprintf(wrap, "<i>%s</i>"))
		case *ast.Strong:
			lines = m.inlines(node, lines, fmt.Sprintf(wrap, "<b>%s</b>"))
		case *ast.CodeSpan:
			add(node.Value.Str(m.source), fmt.Sprintf(wrap, `<code class="box" style="background:#f3f4f6">%s</code>`))
		case *ast.Link:
			lines = m.inlines(node, lines, wrap)
			address(node.Destination.Str(m.source), node.Title.Str(m.source))
		case *ast.Image:
			lines = m.inlines(node, lines, wrap)
			address(node.Destination.Str(m.source), node.Title.Str(m.source))
		case *ast.AutoLink:
			add(node.Label.Str(m.source), linkFormat(node.Label.Str(m.source)))
		case *ast.RawHTML:
			add(node.Value.Str(m.source), wrap)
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
