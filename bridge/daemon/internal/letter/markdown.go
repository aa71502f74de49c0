package letter

import (
	"fmt"
	"html"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/markdown"
)

// markdownHTML lays out a report or a plan. It returns "" if the result would be too large.
func (l *letter) markdownHTML(shown string) string {
	var out strings.Builder
	for _, block := range markdown.Read(shown) {
		css, end := "", ""
		switch block.Kind {
		case markdown.Heading:
			css = fmt.Sprintf("margin-top:10px;font-weight:bold;font-size:%dpx", max(19-block.Level, 15))
		case markdown.Paragraph:
			css = "margin-top:6px"
		case markdown.Code:
			out.WriteString(`<div class="box" style="margin:6px 0;padding:4px 0;background:#f3f4f6;` + codeCSS + `">`)
			end = "</div>\n"
		}
		for _, line := range block.Lines {
			if line.IsRow() && block.Kind != markdown.Code {
				css += ";" + codeCSS
			}
			fmt.Fprintf(&out, `<div style="%s;margin-left:%dpx;%s">%s</div>`+"\n", proseLineCSS, 10*block.Depth, css, l.markdownLine(line))
			css = ""
		}
		out.WriteString(end)
	}
	if out.Len() > markdownRoom.bytes*3/2 {
		return ""
	}
	return out.String()
}

func (l *letter) markdownLine(line markdown.Line) string {
	text := line.String()
	if l.request.Kind.Permission && l.mayWrapBadly(text) {
		return l.rowsHTML(text, 44, html.EscapeString)
	}
	return l.behindBar(text, func(string) string {
		return line.HTML(html.EscapeString, `<code class="box" style="background:#f3f4f6">`)
	})
}
