package letter

import (
	"strings"

	"github.com/mayi/mayi/bridge/internal/text"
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
			rows = append(rows, l.margin.prose(l.With("letter.choice", text.Args{Who: l.reply(choice.word), Text: choice.effect}))...)
		}
		paragraphs = append(paragraphs, strings.Join(rows, "\n"))
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

// reply names an answer without beginning with it.
func (l *letter) reply(word string) string {
	return l.With("letter.button", text.Args{Text: word})
}
