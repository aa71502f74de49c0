// Package markdown reads a report or a plan into plain lines, which the mail and the console each lay out.
//
// The library only parses. Nothing that a renderer would hide is lost: raw HTML stays text, an image
// is only named, and a link shows its address. All that is returned is text, and must still be escaped.
package markdown

import (
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
)

// Kind is the sort of a block. The values are classes of the console's style sheet.
type Kind string

// An Item is a paragraph in a list.
const (
	Paragraph Kind = "paragraph"
	Item      Kind = "item"
	Heading   Kind = "title"
	Code      Kind = "code"
)

// maxDepth keeps a deep list on a phone's screen.
const maxDepth = 6

// Block is a run of lines. Those of a paragraph stay apart, since agents break them on purpose.
type Block struct {
	Kind Kind
	// Depth counts the lists and quotes around it, and Level is that of a heading.
	Depth, Level int
	Lines        []Line
}

// Line is a line of text. That which begins an item has the bullet or number in front.
type Line []Span

// Span is a piece of a line. With Link, its text is a web address.
type Span struct {
	Text                     string
	Bold, Italic, Code, Link bool
}

func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// IsRow reports whether the line is part of a table, and so needs letters of one width.
func (l Line) IsRow() bool { return len(l) > 0 && strings.HasPrefix(l[0].Text, "|") }

// HTML joins the spans. escape makes text safe, and codeTag opens a span of code.
func (l Line) HTML(escape func(string) string, codeTag string) string {
	var out strings.Builder
	for _, span := range l {
		markup := escape(span.Text)
		wrap := func(applies bool, open, end string) {
			if applies {
				markup = open + markup + end
			}
		}
		wrap(span.Link, `<a href="`+html.EscapeString(span.Text)+`">`, "</a>")
		wrap(span.Code, codeTag, "</code>")
		wrap(span.Italic, "<i>", "</i>")
		wrap(span.Bold, "<b>", "</b>")
		out.WriteString(markup)
	}
	return out.String()
}

// Read takes text that has been through package display.
func Read(shown string) []Block {
	r := &reader{source: []byte(shown)}
	r.readBlocks(parser.New().Parse(r.source), 0)
	return r.blocks
}

type reader struct {
	source []byte
	blocks []Block
	// bullet is for the next line: the first of a list's item.
	bullet string
}

func (r *reader) add(block Block) {
	if r.bullet != "" {
		block.Lines[0], r.bullet = append(Line{{Text: r.bullet}}, block.Lines[0]...), ""
	}
	block.Depth = min(block.Depth, maxDepth)
	r.blocks = append(r.blocks, block)
}

func (r *reader) readBlocks(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			r.add(Block{Kind: Heading, Depth: depth, Level: node.Level, Lines: r.inlines(node, []Line{nil}, Span{})})
		case *ast.Paragraph:
			kind := Paragraph
			if parent.Kind() == ast.KindListItem {
				kind = Item
			}
			r.add(Block{Kind: kind, Depth: depth, Lines: r.inlines(node, []Line{nil}, Span{})})
		case *ast.List:
			r.list(node, depth+1)
		case *ast.Blockquote:
			r.readBlocks(node, depth+1)
		case *ast.ThematicBreak:
			r.add(Block{Kind: Item, Depth: depth, Lines: []Line{{{Text: "———"}}}})
		case *ast.LinkReferenceDefinition:
			r.code(fmt.Sprintf("[%s]: %s %s", node.Label.Str(r.source), node.Destination.Str(r.source), node.Title.Str(r.source)), depth)
		case *ast.HTMLBlock:
			r.code(node.Value.Str(r.source), depth)
		case *ast.CodeBlock:
			text := node.Value.Str(r.source)
			if info := node.Info.Str(r.source); strings.Contains(info, " ") { // more than a language's name
				text = info + "\n" + text
			}
			r.code(text, depth)
		}
	}
}

func (r *reader) list(list *ast.List, depth int) {
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		if list.IsOrdered() {
			r.bullet += fmt.Sprintf("%d. ", number)
		} else {
			r.bullet += "• "
		}
		r.readBlocks(item, depth)
		if r.bullet != "" {
			r.add(Block{Kind: Item, Depth: depth, Lines: []Line{nil}})
		}
	}
}

func (r *reader) code(text string, depth int) {
	block := Block{Kind: Code, Depth: depth}
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		block.Lines = append(block.Lines, Line{{Text: line}})
	}
	r.add(block)
}

// inlines adds a node's children to the last of lines, in the given style.
func (r *reader) inlines(parent ast.Node, lines []Line, style Span) []Line {
	add := func(text string, span Span) {
		span.Text = strings.ReplaceAll(text, "\n", " ")
		lines[len(lines)-1] = append(lines[len(lines)-1], span)
	}
	// Only a web address becomes a link. A mailto link could be a forged button.
	address := func(url string) {
		add(url, Span{Link: strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")})
	}
	link := func(node ast.Node, url, title string) {
		lines = r.inlines(node, lines, style)
		add(" (", Span{})
		address(url)
		add(strings.TrimRight(" "+title, " ")+")", Span{})
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			// Entities stay as they are written: one could stand for a character that must be shown as a mark.
			value := node.Value.Str(r.source)
			if !strings.Contains(value, "&") {
				value = node.Value.Value(r.source)
			}
			add(value, style)
			if node.SoftLineBreak() || node.HardLineBreak() {
				lines = append(lines, nil)
			}
		case *ast.Emphasis:
			lines = r.inlines(node, lines, Span{Bold: style.Bold, Italic: true})
		case *ast.Strong:
			lines = r.inlines(node, lines, Span{Bold: true, Italic: style.Italic})
		case *ast.CodeSpan:
			add(node.Value.Str(r.source), Span{Bold: style.Bold, Italic: style.Italic, Code: true})
		case *ast.Link:
			link(node, node.Destination.Str(r.source), node.Title.Str(r.source))
		case *ast.Image:
			link(node, node.Destination.Str(r.source), node.Title.Str(r.source))
		case *ast.AutoLink:
			address(node.Label.Str(r.source))
		case *ast.RawHTML:
			add(node.Value.Str(r.source), style)
		default:
			lines = r.inlines(node, lines, style)
		}
	}
	return lines
}
