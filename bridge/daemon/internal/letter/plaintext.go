package letter

import (
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/text"
)

// plainText lays the blocks out as plain text.
func (l *letter) plainText() string {
	var paragraphs []string
	for _, block := range l.blocks {
		var rows []string
		label := block.text
		if label != "" && block.lines != nil {
			label = l.With("language.label", text.Args{Text: label})
		}
		rows = append(rows, l.margin.prose(label)...)
		for _, line := range block.lines {
			rows = append(rows, barred(line, textColumns)...)
		}
		for _, choice := range block.choices {
			if choice.effect != "" {
				rows = append(rows, l.margin.prose(l.With("letter.choice", text.Args{Who: choice.label, Text: choice.effect}))...)
			}
		}
		if len(rows) > 0 {
			paragraphs = append(paragraphs, strings.Join(rows, "\n"))
		}
	}
	body := strings.Join(paragraphs, "\n\n")
	return body + "\n\n" + strings.Join(l.margin.prose(l.smallPrint(body)), "\n") + "\n"
}
