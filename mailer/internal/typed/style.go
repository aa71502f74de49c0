package typed

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// appearance is how text shows. This is not CSS, only enough of it to tell words that a person
// saw from words that they did not (hidden), or may not have (faint).
type appearance struct {
	hidden, struck, preformatted bool
	tiny, clipped                bool
	colour, background           string
}

func (l appearance) faint() bool {
	return l.tiny || l.clipped || l.colour == "transparent" || l.colour == cmp.Or(l.background, "#ffffff")
}

// sheet holds what the rules of a document's style elements may hide, by the last name in their selectors: "p", ".a" or "#b".
type sheet map[string]bool

func readSheets(document *html.Node) sheet {
	rules := sheet{}
	for n := range document.Descendants() {
		if n.DataAtom != atom.Style || n.FirstChild == nil {
			continue
		}
		for rule := range strings.SplitSeq(strings.ToLower(n.FirstChild.Data), "}") {
			open := strings.LastIndex(rule, "{")
			if open < 0 {
				continue
			}
			l := appearance{}.styled(rule[open+1:])
			if !l.hidden && !l.struck && !l.faint() {
				continue
			}
			for selector := range strings.SplitSeq(rule[:open], ",") {
				selector = strings.TrimSpace(selector)
				selector = selector[strings.LastIndexAny(selector, " \n\t>{/")+1:]
				rules[selector[max(0, strings.LastIndexAny(selector, ".#")):]] = true
			}
		}
	}
	return rules
}

// apply returns the appearance of an element inside one that has the appearance l.
func (s sheet) apply(n *html.Node, l appearance) appearance {
	if n.Type != html.ElementNode {
		return l
	}
	switch n.DataAtom {
	case atom.S, atom.Strike, atom.Del:
		l.struck = true
	case atom.Pre:
		l.preformatted = true
	}
	selectors := []string{"*", n.Data}
	for _, a := range n.Attr {
		switch a.Key {
		case "hidden":
			l.hidden = true
		case "color":
			l.colour = colour(a.Val)
		case "bgcolor":
			l.background = colour(a.Val)
		case "id":
			selectors = append(selectors, "#"+a.Val)
		case "class":
			for class := range strings.FieldsSeq(a.Val) {
				selectors = append(selectors, "."+class)
			}
		}
	}
	for _, selector := range selectors {
		// The rule may be meant for another screen or ancestor, so it casts doubt and removes nothing.
		l.clipped = l.clipped || s[strings.ToLower(selector)]
	}
	return l.styled(attribute(n, "style"))
}

func (l appearance) styled(css string) appearance {
	style := declarations(css)
	if len(style) == 0 {
		return l
	}
	l.hidden = l.hidden || style["display"] == "none" || style["visibility"] == "hidden" || style["visibility"] == "collapse" || below(style["opacity"], 0.1)
	l.struck = l.struck || strings.Contains(style["text-decoration"]+style["text-decoration-line"], "line-through")
	l.clipped = l.clipped || style["mso-hide"] == "all" || below(style["left"], -99) || below(style["top"], -99) || below(style["text-indent"], -99) || below(style["margin-left"], -99) ||
		style["overflow"] == "hidden" && (below(style["height"], 2) || below(style["max-height"], 2) || below(style["width"], 2) || below(style["max-width"], 2))
	if space, ok := style["white-space"]; ok {
		l.preformatted = strings.HasPrefix(space, "pre")
	}
	if size, ok := style["font-size"]; ok {
		l.tiny = below(size, 0.2) || below(size, 3) && !strings.HasSuffix(size, "em")
	}
	if value, ok := style["color"]; ok {
		l.colour = colour(value)
	}
	if value := colour(style["background"] + style["background-color"]); value != "" && value != "transparent" {
		l.background = value
	}
	return l
}

var cssComment = pattern(`(?s)/\*.*?\*/`)

func declarations(css string) map[string]string {
	if css == "" {
		return nil
	}
	style := map[string]string{}
	for declaration := range strings.SplitSeq(cssComment().ReplaceAllString(strings.ToLower(css), ""), ";") {
		name, value, _ := strings.Cut(declaration, ":")
		value, _, _ = strings.Cut(value, "!")
		style[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return style
}

// below reports whether a length or a number is less than limit, whatever its unit.
func below(value string, limit float64) bool {
	number, err := strconv.ParseFloat(strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%"), 64)
	return err == nil && number < limit
}

// colour gives white, black and transparent one spelling each.
func colour(value string) string {
	value = strings.ToLower(strings.ReplaceAll(value, " ", ""))
	switch {
	case value == "white", value == "#fff", value == "rgb(255,255,255)":
		return "#ffffff"
	case value == "black", value == "#000", value == "rgb(0,0,0)":
		return "#000000"
	case strings.HasPrefix(value, "rgba(") && strings.HasSuffix(value, ",0)"):
		return "transparent"
	}
	return value
}
