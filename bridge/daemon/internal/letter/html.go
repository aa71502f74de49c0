package letter

import (
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
)

// Clients drop style sheets, so all that matters is inline. The sheet only adds the dark colours, and hides some bars.
const (
	sheet = `.r{display:inline-block;text-indent:0}.r::first-letter{color:transparent;font-size:8px}:root{color-scheme:light dark}@media (prefers-color-scheme:dark){` +
		`body,.page{background:#16181c!important;color:#e8eaed!important}` +
		`.muted{color:#a3aab5!important}.box{background:#23262c!important}` +
		`.added{background:#173a25!important}.removed{background:#4a2024!important}.heading{color:#93b8ff!important}` +
		`.warning{background:#40330f!important;color:#ffe39a!important}.lead{color:#ffc46b!important}.agent{border-color:#565d68!important}a{color:#93b8ff}` +
		`.facts{background:#16263d!important;border-color:#6ea2ff!important}.seen{color:#93b8ff!important}.alarm{color:#ffc46b!important}` +
		`.plain{color:#e8eaed!important}.no{color:#ff9c94!important}.plain,.no{border-color:#565d68!important}}`
	sansFont     = `-apple-system,BlinkMacSystemFont,'Segoe UI',Inter,Roboto,'PingFang SC','Microsoft YaHei',sans-serif`
	monoCSS      = `font-family:ui-monospace,Menlo,Consolas,monospace;`
	codeCSS      = monoCSS + `font-size:13px;line-height:1.5;tab-size:4;`
	mutedCSS     = `color:#5b6470;font-size:13px;`
	finePrintCSS = `color:#5b6470;font-size:11px;line-height:1.4;`
)

// html lays the blocks out for a phone. Whatever is not markup passes through html.EscapeString.
func (l *letter) html() string {
	var out strings.Builder
	fmt.Fprintf(&out, `<!DOCTYPE html>
<html lang="%s"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="color-scheme" content="light dark"><meta name="format-detection" content="telephone=no,date=no,address=no">
<style>%s</style></head><body style="margin:0">
<div class="page" dir="ltr" style="max-width:640px;margin:0 auto;padding:16px;background:#ffffff;color:#1b1f24;font-family:%s;font-size:15px;line-height:1.45;word-wrap:break-word">
`, l.Say("language.tag"), sheet, sansFont)
	for _, block := range l.blocks {
		if !block.textOnly {
			out.WriteString(l.blockHTML(block) + "\n")
		}
	}
	fmt.Fprintf(&out, `<p class="muted" style="margin:0;%s">%s</p></div></body></html>`+"\n", finePrintCSS, html.EscapeString(l.margin.guard(l.smallPrint(out.String()))))
	return out.String()
}

func (l *letter) blockHTML(block block) string {
	text := html.EscapeString(l.margin.guard(block.text))
	switch block.style {
	case styleHeading:
		return `<p style="margin:0 0 10px;font-size:20px;line-height:1.3"><b>` + text + `</b></p>`
	case styleLead:
		return `<p class="lead" style="margin:0 0 8px;color:#8a4600;font-size:14px"><b>` + text + `</b></p>`
	case styleProse:
		return `<p style="margin:0 0 12px">` + text + `</p>`
	case styleWarning:
		return `<p class="warning" style="margin:0 0 12px;padding:8px 10px;border-radius:6px;background:#fff3cd;color:#5c4400;font-size:14px"><b>` + text + `</b></p>`
	case styleSmall:
		return `<p class="muted" style="margin:0 0 8px;` + mutedCSS + `">` + text + `</p>`
	case styleChoices:
		return l.buttonsHTML(block.choices)
	}
	switch {
	case block.style == styleCommand: // nothing else looks like it
		text = ""
	case block.style == styleFacts && text != "":
		text = `<p class="seen" style="margin:0 0 3px;color:#2456b3;font-size:13px"><b>` + text + "</b></p>\n"
	case text != "":
		text = `<p class="muted" style="margin:0 0 3px;` + mutedCSS + `">` + text + "</p>\n"
	}
	return text + l.linesHTML(block)
}

// linesHTML sets an agent's text behind a border, which stands for the bars.
func (l *letter) linesHTML(block block) string {
	class, css, phoneColumns := "box", "margin:0 0 12px;padding:8px 6px 8px 0;border-radius:0 6px 6px 0;background:#f3f4f6;"+codeCSS, 40
	switch block.style {
	case styleCommand:
		css += "font-size:15px;"
	case styleMarked:
		class, css = "warning", css+markedCSS
	case styleTitle:
		class, css, phoneColumns = "", "margin:0 0 10px;font-size:20px;line-height:1.3;font-weight:bold", 32
	case styleQuote, styleMarkdown, styleEntry:
		class, css, phoneColumns = "", "margin:0 0 12px", 44
	case styleFacts:
		class, css = "facts", "margin:0 0 12px;padding:6px 6px 6px 0;border-color:#2456b3;border-radius:0 6px 6px 0;background:#edf3ff;font-size:14px"
	case styleAside:
		class, css, phoneColumns = "muted", "margin:-6px 0 12px;border-color:transparent!important;"+mutedCSS, 50
	case styleReferences:
		class, css, phoneColumns = "muted", "margin:14px 0 6px;"+finePrintCSS, 56
		block.lines = []string{strings.Join(block.lines, " · ")}
	}
	var out strings.Builder
	fmt.Fprintf(&out, `<div class="agent %s" style="border-left:3px solid #c4cad3;%s">`+"\n", class, css)
	if block.style == styleMarkdown {
		if rendered := l.markdownHTML(strings.Join(block.lines, "\n")); rendered != "" {
			return out.String() + rendered + "</div>"
		}
	}
	for i := range block.lines {
		out.WriteString(l.lineHTML(block, i, phoneColumns) + "\n")
	}
	return out.String() + "</div>"
}

// unseenBar keeps the bar for a client that turns the HTML back into text.
const unseenBar = `<span style="color:transparent;font-size:8px">` + bar + `</span>`

// behindBar is a row of an agent's text in HTML. No tag parts the bar from an allow word, in case a
// client breaks the line there; such a row leaves it to the style sheet to hide the bar.
func (l *letter) behindBar(row string, markup func(string) string) string {
	if l.margin.beginsWithAllowWord(row) {
		return `<span class="r">` + html.EscapeString(bar+row) + "</span>"
	}
	return unseenBar + markup(row)
}

// mayWrapBadly reports whether a client that turns the HTML back into text could begin a line with an allow word in this one.
func (l *letter) mayWrapBadly(line string) bool {
	return columns(bar+line) > textColumns && l.margin.holdsAllowWord(line)
}

// rowsHTML lets a line wrap to fit the screen or, if it may wrap badly, wraps it here.
func (l *letter) rowsHTML(line string, phoneColumns int, markup func(string) string) string {
	if !l.mayWrapBadly(line) {
		return l.behindBar(line, markup)
	}
	var rows []string
	for _, row := range barred(line, phoneColumns) {
		rows = append(rows, `<span class="r">`+html.EscapeString(row)+"</span>")
	}
	return strings.Join(rows, "<br>")
}

const (
	proseLineCSS = "white-space:pre-wrap;padding-left:10px;text-indent:-8px"
	// The rest of a wrapped line hangs. The override lays code out in the order of its bytes,
	// so that right-to-left letters cannot move what stands beside them.
	codeLineCSS = "white-space:pre-wrap;padding-left:24px;text-indent:-24px;margin:0;font:inherit;unicode-bidi:bidi-override"
	markedCSS   = "background:#fff3cd;color:#5c4400;"
)

func (l *letter) lineHTML(block block, i, phoneColumns int) string {
	line, markup, attributes := block.lines[i], html.EscapeString, `style="`
	switch block.style {
	case styleFacts:
		if body, isBody := strings.CutPrefix(line, bodyIndent); isBody {
			return `<pre wrap="" style="` + codeLineCSS + ";" + monoCSS + `font-size:12px;margin-left:10px">` + l.rowsHTML(body, phoneColumns, markup) + "</pre>"
		} else if strings.HasPrefix(line, warningSign) {
			attributes = `class="alarm" style="color:#8a4600;font-weight:bold;`
		}
		return `<div ` + attributes + proseLineCSS + `;margin:2px 0">` + l.rowsHTML(line, phoneColumns, markup) + "</div>"
	case styleEntry:
		css := ";margin-top:2px;font-size:13px"
		if i == 0 {
			css = ";font-weight:bold"
		}
		return `<div style="` + proseLineCSS + css + `">` + l.rowsHTML(line, phoneColumns, markup) + "</div>"
	case styleCode, styleMarked:
	case styleCommand:
		markup = l.markParts
	case styleDiff:
		switch display.ChangeAt(block.lines, i) {
		case display.Added:
			attributes = `class="added" style="background:#d8f5df;`
		case display.Removed:
			attributes = `class="removed" style="background:#ffe0de;`
		case display.Heading:
			attributes = `class="heading" style="color:#2456b3;`
		}
	default:
		return `<div style="` + proseLineCSS + `">` + l.rowsHTML(line, phoneColumns, markup) + "</div>"
	}
	// In a client without CSS, pre keeps the indentation, and wrap keeps a line's end on the screen.
	return `<pre wrap="" ` + attributes + codeLineCSS + `">` + l.rowsHTML(line, phoneColumns, markup) + "</pre>"
}

// markParts sets off the parts of a short command that need the person. A long one has them in a block of their own too.
func (l *letter) markParts(line string) string {
	const longest = 1_000
	if len(l.request.Command) > longest || l.margin.holdsAllowWord(line) {
		return html.EscapeString(line)
	}
	var out strings.Builder
	for piece, marked := range display.Find(line, l.shown.Marked) {
		if marked {
			fmt.Fprintf(&out, `<b class="warning" style="%s">%s</b>`, markedCSS, html.EscapeString(piece))
		} else {
			out.WriteString(html.EscapeString(piece))
		}
	}
	return out.String()
}

// buttonsHTML makes mailto links, because scanners follow http links. They are cells of a table, which Outlook pads and colours.
// A refusal shares its row with the button before it, which brings it to the first screen.
func (l *letter) buttonsHTML(choices []choice) string {
	var rows [][]string
	for _, choice := range choices {
		if last := len(rows) - 1; choice.tone == "no" && last >= 0 {
			rows[last] = append(rows[last], l.buttonHTML(choice))
		} else {
			rows = append(rows, []string{l.buttonHTML(choice)})
		}
	}
	var out strings.Builder
	for _, row := range rows {
		out.WriteString(`<table role="presentation" width="100%" cellspacing="0" cellpadding="0" style="margin:0 0 8px;border-collapse:separate;table-layout:fixed"><tr>` +
			strings.Join(row, `<td width="12"> </td>`) + "</tr></table>\n")
	}
	return out.String()
}

func (l *letter) buttonHTML(choice choice) string {
	cell, colour := `border:1px solid #c4cad3`, "#1b1f24"
	switch choice.tone {
	case "yes":
		cell, colour = `background:#17753c;border:1px solid #17753c`, "#ffffff"
	case "no":
		colour = "#b3261e"
	}
	return fmt.Sprintf(`<td class="%[1]s" align="center" height="44" style="%[2]s;border-radius:8px"><a class="%[1]s" href="%[3]s" style="display:block;padding:11px 4px;font-size:16px;font-weight:bold;text-decoration:none;color:%[4]s">%[5]s</a></td>`,
		choice.tone, cell, html.EscapeString(l.mailto(choice.word)), colour, html.EscapeString(l.margin.guard(choice.label)))
}

// mailto fills in a reply. RFC 6068 has no "+" for a space.
func (l *letter) mailto(word string) string {
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	return "mailto:" + strings.ReplaceAll(escape(l.cfg.Mail.Address), "%40", "@") + "?subject=" + escape("Re: "+l.subject()) + "&body=" + escape(word)
}
