package display

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// headlineLength suits a mail's subject.
const headlineLength = 100

// Headline is the start of text, on one line. An ellipsis marks a cut.
func Headline(text string) string {
	text = strings.TrimSpace(text)
	line, _, _ := strings.Cut(text, "\n")
	line = startOf(line, headlineLength)
	if line == text {
		return text
	}
	return strings.TrimSpace(line) + " …"
}

// Shorten keeps the first length characters of text. An ellipsis marks a cut.
func Shorten(text string, length int) string {
	if utf8.RuneCountInString(text) <= length {
		return text
	}
	return startOf(text, length) + " …"
}

// startOf cuts between words if it can.
func startOf(text string, length int) string {
	if utf8.RuneCountInString(text) <= length {
		return text
	}
	start := string([]rune(text[:min(len(text), length*utf8.UTFMax)])[:length])
	if space := strings.LastIndexFunc(start, unicode.IsSpace); space > 0 {
		return start[:space]
	}
	return start
}

// WithoutShell is a command without the shell that Codex puts around each. It suits a headline, beside the whole.
func WithoutShell(command string) string {
	shell, script, _ := strings.Cut(command, " -lc ")
	if !slices.Contains([]string{"/bin/bash", "/bin/zsh", "/bin/sh"}, strings.TrimPrefix(shell, "/usr")) {
		return command
	}
	if inner := strings.Trim(script, "'"); script == "'"+inner+"'" && !strings.Contains(inner, "'") {
		script = inner
	}
	return cmp.Or(script, command)
}
