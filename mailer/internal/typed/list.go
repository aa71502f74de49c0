package typed

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// list is the innermost list, and the number of its next item.
type list struct {
	depth, next int
	style       string // the type of an ol, or "-"
}

func (l *list) bullet(item *html.Node) string {
	if value, err := strconv.Atoi(attribute(item, "value")); err == nil {
		l.next = value
	}
	mark := strconv.Itoa(l.next) + "."
	if l.style == "-" {
		mark = "-"
	} else if strings.EqualFold(l.style, "a") && l.next >= 1 && l.next <= 26 {
		mark = string(rune(l.style[0])+rune(l.next-1)) + "."
	}
	l.next++
	return strings.Repeat("  ", min(l.depth, 10)) + mark + " "
}

// listIn returns the list that an ol or a ul element opens, inside outer if that is not nil.
func listIn(n *html.Node, outer *list) *list {
	l := &list{next: 1, style: attribute(n, "type")}
	if start, err := strconv.Atoi(attribute(n, "start")); err == nil {
		l.next = start
	}
	if n.DataAtom == atom.Ul {
		l.style = "-"
	}
	if outer != nil {
		l.depth = outer.depth + 1
	}
	return l
}
