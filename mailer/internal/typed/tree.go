package typed

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxNesting = 512

// parseHTML builds a tree with one node for each token. With an error it returns the tree so far.
//
// html.Parse is not safe on a stranger's mail: the standard has it copy every unclosed <b>
// into each later paragraph, so that a megabyte of markup can take gigabytes.
func parseHTML(source string) (*html.Node, error) {
	open := []*html.Node{{Type: html.DocumentNode}}
	for tokens := html.NewTokenizer(strings.NewReader(source)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); token.Type {
		case html.TextToken:
			open[len(open)-1].AppendChild(&html.Node{Type: html.TextNode, Data: token.Data})
		case html.StartTagToken, html.SelfClosingTagToken:
			n := &html.Node{Type: html.ElementNode, DataAtom: token.DataAtom, Data: token.Data, Attr: token.Attr}
			if endsUnasked(open[len(open)-1].DataAtom, n.DataAtom) {
				open = open[:len(open)-1]
			}
			open[len(open)-1].AppendChild(n)
			if !isVoid(n) {
				open = append(open, n)
			}
			if len(open) > maxNesting {
				return open[0], fmt.Errorf("its HTML is nested more than %d deep", maxNesting)
			}
		case html.EndTagToken:
			if token.DataAtom == atom.Br {
				open[len(open)-1].AppendChild(&html.Node{Type: html.ElementNode, DataAtom: atom.Br, Data: "br"})
			}
			open = closed(open, token)
		}
	}
	return open[0], nil
}

// closed returns the elements that stay open after an end tag. A stray inline one, or the
// </body> of a quoted page, must not end the quote around it.
func closed(open []*html.Node, end html.Token) []*html.Node {
	closesBlocks := isBlock(end.DataAtom) && end.DataAtom != atom.P || end.DataAtom == atom.Td || end.DataAtom == atom.Th
	for i := len(open) - 1; i > 0; i-- {
		if open[i].Data == end.Data {
			return open[:i]
		}
		if isBlock(open[i].DataAtom) && !closesBlocks {
			break
		}
	}
	return open
}

// endsUnasked reports whether the start of the next element ends the current one.
func endsUnasked(current, next atom.Atom) bool {
	if current == atom.Head {
		return next != 0 && !slices.Contains([]atom.Atom{atom.Meta, atom.Title, atom.Style, atom.Link, atom.Base, atom.Script}, next)
	}
	return current == atom.P && isBlock(next) || current == next && (next == atom.Li || next == atom.Td || next == atom.Tr)
}

func isVoid(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Br, atom.Hr, atom.Img, atom.Meta, atom.Link, atom.Base, atom.Col, atom.Input, atom.Wbr, atom.Area, atom.Source:
		return true
	}
	return isStrayAddress(n)
}

// isStrayAddress knows the <name@example.com> that Yahoo leaves unescaped in its attribution.
func isStrayAddress(n *html.Node) bool {
	return n.Type == html.ElementNode && strings.Contains(n.Data, "@")
}

func isBlock(a atom.Atom) bool {
	switch a {
	case atom.Div, atom.P, atom.Blockquote, atom.Pre, atom.Hr, atom.Table, atom.Tr, atom.Ul, atom.Ol, atom.Li, atom.Dl, atom.Dt, atom.Dd,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Section, atom.Article, atom.Header, atom.Footer, atom.Center, atom.Address:
		return true
	}
	return false
}
