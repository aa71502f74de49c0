package typed

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Markup by which clients set things apart, matched against each class, the id and the name.
// Outlook and Yahoo put prefixes before them.
var (
	quoteMarkup = pattern(`(?i)(protonmail_quote|ntes-mailmaster-quote|history-quote-wrapper|lark-mail-quote\S*|yahoo_quoted|isReplyContent|` +
		`origbody|reply139content|mail-editor-reference-message-container|OLK_SRC_BODY_SECTION|^quote)$`)
	// The original follows these, and is not inside them.
	openingMarkup   = pattern(`(?i)(gmail_attr|divRplyFwdMsg|stopSpelling|zwchr|replySplit|OutlookMessageHeader)$`)
	signatureMarkup = pattern(`(?i)(gmail_signature(_prefix)?|moz-signature|protonmail_signature_block|ms-outlook-mobile-signature|composer_signature|ntes-signature|ntes-pcmac-signature|` +
		`lark-mail-signature\S*|ymail_android_signature|(^|[_\d])signature)$`)
	// emoji is the alt text of a picture that stands for one.
	emoji = pattern(`^\p{So}[^\pL\d]*$`)
)

// htmlLines lays out HTML as its reader would see it. It adds its pictures to found.
func htmlLines(source string, found *pictures) ([]line, error) {
	document, err := parseHTML(source)
	page := page{sheet: readSheets(document), pictures: found}
	page.render(document, context{})
	page.endBlock()
	return page.lines, err
}

// page collects the lines of a document.
type page struct {
	sheet   sheet
	lines   []line
	current line
	text    []byte
	gap     bool // a paragraph's margin comes before the next words
	// bullet comes before them too, if they open an item of a list.
	bullet   string
	pictures *pictures
	signed   bool // a signature's mark has been passed
}

// context is what a node inherits.
type context struct {
	appearance
	role role
	by   string
	list *list
}

func (p *page) render(n *html.Node, c context) {
	if n.Type == html.TextNode {
		p.write(n.Data, c)
		return
	}
	switch n.DataAtom {
	case atom.Head, atom.Style, atom.Script, atom.Title, atom.Template, atom.Noscript, atom.Noembed, atom.Noframes, atom.Iframe, atom.Datalist:
		return
	}
	outer := c.role
	c = p.enter(n, c)
	block := !c.hidden && (isBlock(n.DataAtom) || c.role != outer)
	if block {
		p.endBlock()
		p.gap = p.gap || hasMargin(n)
	}
	if opens := markup(n, openingMarkup); opens != "" && c.role != quoted {
		p.endBlock()
		p.current.opens = opens
	}
	switch {
	case c.hidden:
	case n.DataAtom == atom.Br:
		p.endLine()
	case n.DataAtom == atom.Hr:
		p.write("________", c)
	case n.DataAtom == atom.Td, n.DataAtom == atom.Th:
		if len(p.text) > 0 {
			p.text = append(bytes.TrimRight(p.text, " "), '\t')
		}
	case n.DataAtom == atom.Ol, n.DataAtom == atom.Ul:
		c.list = listIn(n, c.list)
	case n.DataAtom == atom.Li && c.list != nil:
		p.bullet = c.list.bullet(n)
	case n.DataAtom == atom.Img && matches(emoji, attribute(n, "alt")):
		p.write(attribute(n, "alt"), c)
	case n.DataAtom == atom.Img:
		p.pictures.add(attribute(n, "src"), c.role == signature || p.signed)
	case isStrayAddress(n):
		p.write("<"+n.Data+">", c)
	}
	before := len(p.text)
	for child := range n.ChildNodes() {
		p.render(child, c)
	}
	if n.DataAtom == atom.A {
		p.writeAddress(attribute(n, "href"), string(p.text[max(min(before, len(p.text)), len(p.text)-4*maxMarker):]), c)
	}
	if n.DataAtom == atom.Li {
		p.bullet = "" // of an empty item
	}
	if block {
		p.endBlock()
		p.gap = p.gap || hasMargin(n)
	}
}

// writeAddress puts a link's address after its words, as a text part does, unless they are that address.
// A mailto link with a subject is one of our buttons.
func (p *page) writeAddress(href, words string, c context) {
	href, words = strings.Join(strings.Fields(href), ""), strings.TrimSpace(words)
	scheme, place, _ := strings.Cut(href, ":")
	place = strings.Trim(place, "/")
	if words != "" && place != "" && scheme != "tel" && !strings.Contains(words, place) && (scheme != "mailto" || !strings.Contains(place, "?")) {
		p.write(" <"+href+">", c)
	}
}

func (p *page) enter(n *html.Node, c context) context {
	c.appearance = p.sheet.apply(n, c.appearance)
	if c.role == quoted {
		return c
	}
	if name := markup(n, quoteMarkup); name != "" {
		c.role, c.by = quoted, name
	} else if n.DataAtom == atom.Blockquote && !isIndent(n) {
		c.role, c.by = quoted, blockquote
	} else if markup(n, signatureMarkup) != "" || attribute(n, "data-signatureblock") != "" || n.Data == "sign" {
		c.role = signature
	}
	return c
}

// isIndent knows the blockquote that Gmail and Apple Mail make for the indent button.
func isIndent(n *html.Node) bool {
	style := declarations(attribute(n, "style"))
	return style["border"] == "none" && strings.HasSuffix(style["margin"], " 40px") && attribute(n, "type") == ""
}

// markup describes the element if the pattern matches one of its names.
func markup(n *html.Node, names func() *regexp.Regexp) string {
	for _, a := range n.Attr {
		if a.Key != "class" && a.Key != "id" && a.Key != "name" && a.Key != "data-smartmail" {
			continue
		}
		for name := range strings.FieldsSeq(a.Val) {
			if len(name) < 80 && names().MatchString(name) {
				return "the element " + name
			}
		}
	}
	return ""
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// hasMargin tells a paragraph from the <p> without margins that Outlook makes of each line.
func hasMargin(n *html.Node) bool {
	return n.DataAtom == atom.P && !strings.Contains(attribute(n, "class"), "Mso") && !strings.Contains(attribute(n, "style"), "margin")
}

func (p *page) write(text string, c context) {
	if c.hidden || c.struck {
		if strings.TrimSpace(tidy(text)) != "" {
			p.current.omits = p.current.omits || c.role == written
			if c.struck && !c.hidden && c.role != signature {
				p.current.struck = true
				p.write("\u00a0", context{role: c.role, by: c.by}) // holds the line, even when nothing else is on it
			}
		}
		return
	}
	for _, r := range text {
		switch collapses := strings.ContainsRune(" \t\r\n\f", r); {
		case r == '\n' && c.preformatted:
			p.endLine()
		case collapses && !c.preformatted:
			if len(p.text) > 0 && p.text[len(p.text)-1] != ' ' && p.text[len(p.text)-1] != '\t' {
				p.text = append(p.text, ' ')
			}
		default:
			p.text, p.bullet = append(p.text, p.bullet+string(r)...), ""
			p.current.role, p.current.by = c.role, c.by
			p.current.faint = p.current.faint || c.faint() && r > ' ' && r != '\u00a0' && string(r) != bar // our own is unseen
		}
	}
}

func (p *page) endLine() {
	p.current.setText(string(p.text))
	p.signed = p.signed || p.current.text == signatureMark && p.current.role != quoted
	if last := len(p.lines) - 1; p.gap && last >= 0 && !p.lines[last].blank() && !p.current.blank() {
		p.lines = append(p.lines, line{})
	}
	if len(p.lines) <= maxLines {
		p.lines = append(p.lines, p.current)
	}
	p.current, p.text, p.gap = line{}, p.text[:0], false
}

// endBlock ends the line if anything shows on it. A line that is wholly hidden, such as a gateway's preview, leaves no trace.
func (p *page) endBlock() {
	if len(p.text) > 0 {
		p.endLine()
	}
	p.current.omits = false
}
