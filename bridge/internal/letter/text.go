package letter

import "strings"

// text lays the blocks out as plain text.
func (l *letter) text() string {
	var paragraphs []string
	for _, block := range l.blocks {
		var rows []string
		label := block.text
		if label != "" && block.lines != nil {
			label += l.Say(":", "：")
		}
		rows = append(rows, l.margin.prose(label)...)
		for _, line := range block.lines {
			rows = append(rows, barred(line, textColumns)...)
		}
		for _, choice := range block.choices {
			rows = append(rows, l.margin.prose(l.reply(choice.word)+l.Say(" ", "：")+choice.effect)...)
		}
		paragraphs = append(paragraphs, strings.Join(rows, "\n"))
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

// reply names an answer without beginning with it.
func (l *letter) reply(word string) string {
	return l.Say("Reply “"+word+"”", "回复「"+word+"」")
}
