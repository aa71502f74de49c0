package display

import (
	"slices"
	"strings"
	"unicode"
)

// The words with which agents open a report before they say what happened.
var (
	fillers = strings.Fields("done all set ok okay good great perfect excellent sure success successfully complete completed finished ready summary overview result results " +
		"report status update plan final task work changes change made everything that this it here is are s a the of what i ve have has been did now")
	chineseFillers = strings.Fields("完成 搞定 总结 摘要 结果 计划 任务 工作 全部 已经 以下 如下 改动 修改 好 已 了 的 是 都 我")
)

// Title is the headline of Markdown: its first words that say something, or else its first words.
func Title(markdown string) string {
	const linesRead = 10
	var lines []string
	for line := range strings.Lines(Excerpt(markdown, 2_000)) {
		line = strings.TrimSpace(strings.ReplaceAll(strings.TrimLeft(line, "#>-*= \t"), "**", ""))
		if line != "" && !strings.HasPrefix(line, "```") && len(lines) < linesRead {
			lines = append(lines, strings.ReplaceAll(line, "`", "")) // between backticks a password would pass for a command
		}
	}
	for _, line := range lines {
		if !SaysNothing(line) {
			return Headline(withoutOpening(line))
		}
	}
	return Headline(strings.Join(lines[:min(len(lines), 1)], ""))
}

// withoutOpening drops the likes of "Done!" from the start of a line.
func withoutOpening(line string) string {
	for _, end := range []string{". ", "! ", ": ", " — ", " - ", "。", "！", "："} {
		if opening, rest, found := strings.Cut(line, end); found && SaysNothing(opening) {
			return withoutOpening(strings.TrimSpace(rest))
		}
	}
	return line
}

// SaysNothing reports whether text is no more than "Done" or "Here is a summary".
func SaysNothing(text string) bool {
	for _, filler := range chineseFillers {
		text = strings.ReplaceAll(text, filler, " ")
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(fillers, word) })
}
