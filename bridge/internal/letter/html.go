package letter

import (
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
)

// Clients drop style sheets, so all that matters is inline. The sheet only adds the dark colours.
const (
	darkSheet = `:root{color-scheme:light dark}@media (prefers-color-scheme:dark){` +
		`body,.page{background:#16181c!important;color:#e8eaed!important}` +
		`.muted{color:#a3aab5!important}.box{background:#23262c!important}` +
		`.added{background:#173a25!important}.removed{background:#4a2024!important}.heading{color:#93b8ff!important}` +
		`.warning{background:#40330f!important;color:#ffe39a!important}` +
		`.plain{color:#e8eaed!important}.no{color:#ff9c94!important}.plain,.no{border-color:#565d68!important}}`
	sansFont = `-apple-system,BlinkMacSystemFont,'Segoe UI',Inter,Roboto,'PingFang SC','Microsoft YaHei',sans-serif`
	codeCSS  = `font-family:ui-monospace,Menlo,Consolas,monospace;font-size:13px;line-height:1.5;tab-size:4;`
	mutedCSS = `color:#5b6470;font-size:13px;`
)

// html lays the blocks out for a phone. Whatever is not markup passes through html.EscapeString.
func (l *letter) html() string {
	var out strings.Builder
	fmt.Fprintf(&out, `<!DOCTYPE html>
<html lang="%s"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="color-scheme" content="light dark"><meta name="format-detection" content="telephone=no,date=no,address=no">
<style>%s</style></head><body style="margin:0">
<div class="page" dir="ltr" style="max-width:640px;margin:0 auto;padding:16px;background:#ffffff;color:#1b1f24;font-family:%s;font-size:15px;line-height:1.45;word-wrap:break-word">
`, l.Say("language.tag"), darkSheet, sansFont)
	for _, block := range l.blocks {
		out.WriteString(l.blockHTML(block) + "\n")
	}
	out.WriteString("</div></body></html>\n")
	return out.String()
}

func (l *letter) blockHTML(block block) string {
	text := html.EscapeString(l.margin.guard(block.text))
	switch block.style {
	case styleHeading:
		return `<p style="margin:0 0 10px;font-size:20px;line-height:1.3"><b>` + text + `</b></p>`
	case styleProse:
		return `<p style="margin:0 0 12px">` + text + `</p>`
	case styleWarning:
		return `<p class="warning" style="margin:0 0 12px;padding:8px 10px;border-radius:6px;background:#fff3cd;color:#5c4400;font-size:14px"><b>` + text + `</b></p>`
	case styleSmall:
		return `<p class="muted" style="margin:0 0 8px;` + mutedCSS + `">` + text + `</p>`
	case styleChoices:
		return l.buttons(block.choices)
	}
	if text != "" {
		text = `<p class="muted" style="margin:0 0 3px;` + mutedCSS + `">` + text + "</p>\n"
	}
	return text + l.linesHTML(block)
}

func (l *letter) linesHTML(block block) string {
	frame, phoneColumns := `class="box" style="margin:0 0 12px;padding:8px 6px;border-radius:6px;background:#f3f4f6;`+codeCSS+`"`, 40
	switch block.style {
	case styleTitle:
		frame, phoneColumns = `style="margin:0 0 10px;font-size:20px;line-height:1.3;font-weight:bold"`, 32
	case styleQuote:
		frame, phoneColumns = `style="margin:0 0 12px"`, 44
	case styleFacts:
		frame, phoneColumns = `class="muted" style="margin:14px 0 8px;`+mutedCSS+`"`, 50
	}
	var out strings.Builder
	out.WriteString("<div " + frame + ">\n")
	for i := range block.lines {
		out.WriteString(l.lineHTML(block, i, phoneColumns) + "\n")
	}
	return out.String() + "</div>"
}

// lineHTML lets a line wrap to fit the screen, hanging beside its bar. If a client that turns the
// HTML back into text could then begin a line with an allow word, the line is wrapped here instead.
func (l *letter) lineHTML(block block, i, phoneColumns int) string {
	style, line := block.style, block.lines[i]
	rows, css := bar+line, "white-space:pre-wrap"
	if columns(rows) > textColumns && l.margin.holdsAllowWord(line) {
		rows = strings.Join(barred(line, phoneColumns), "\n")
	} else {
		css += ";padding-left:2ch;text-indent:-2ch"
	}
	content := strings.ReplaceAll(html.EscapeString(rows), "\n", "<br>")
	if style != styleCode && style != styleDiff {
		return `<div style="` + css + `">` + content + "</div>"
	}
	// In a client without CSS, pre keeps the indentation, and wrap keeps a line's end on the screen. The override
	// lays code out in the order of its bytes, so that right-to-left letters cannot move what stands beside them.
	css += ";margin:0;font:inherit;unicode-bidi:bidi-override"
	attributes := `style="`
	if style == styleDiff {
		switch display.ChangeAt(block.lines, i) {
		case display.Added:
			attributes = `class="added" style="background:#d8f5df;`
		case display.Removed:
			attributes = `class="removed" style="background:#ffe0de;`
		case display.Heading:
			attributes = `class="heading" style="color:#2456b3;`
		}
	}
	return `<pre wrap="" ` + attributes + css + `">` + content + "</pre>"
}

// buttons are mailto links, because scanners follow http links. Each is a table, which Outlook pads and colours.
func (l *letter) buttons(choices []choice) string {
	var out strings.Builder
	out.WriteString(`<div style="margin:16px 0 12px">`)
	for _, choice := range choices {
		cell, colour := `style="border:1px solid #c4cad3;border-radius:8px"`, "#1b1f24"
		switch choice.tone {
		case "yes":
			cell, colour = `style="background:#17753c;border:1px solid #17753c;border-radius:8px"`, "#ffffff"
		case "no":
			colour = "#b3261e"
		}
		fmt.Fprintf(&out, `
<table role="presentation" width="100%%" cellspacing="0" cellpadding="0" style="margin:0 0 8px;border-collapse:separate"><tr><td class="%[1]s" align="center" height="44" %[2]s><a class="%[1]s" href="%[3]s" style="display:block;padding:11px;font-size:16px;font-weight:bold;text-decoration:none;color:%[4]s">%[5]s</a></td></tr></table>`,
			choice.tone, cell, html.EscapeString(l.mailto(choice.word)), colour, html.EscapeString(l.margin.guard(l.reply(choice.word))))
	}
	return out.String() + "</div>"
}

// mailto fills in a reply. RFC 6068 has no "+" for a space.
func (l *letter) mailto(word string) string {
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	return "mailto:" + strings.ReplaceAll(escape(l.cfg.Mail.Address), "%40", "@") + "?subject=" + escape("Re: "+l.subject()) + "&body=" + escape(word)
}
