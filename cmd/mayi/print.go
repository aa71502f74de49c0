package main

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// printable makes text from an agent or a mail safe for a terminal: control and
// invisible characters become escapes. Line breaks and tabs stay.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// oneLine is printable for text that must not start a line or a column of its own.
func oneLine(text string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(printable(text))
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// indented is printable with a margin, so that no later line can pass for one of ours.
func indented(text, margin string) string {
	return strings.ReplaceAll(printable(strings.TrimRight(text, "\n")), "\n", "\n"+margin)
}

// clip shortens text to about limit characters, with a mark.
func clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
