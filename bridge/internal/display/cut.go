package display

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/internal/credential"
)

// headlineLength suits a mail's subject.
const headlineLength = 100

// Every cut of an agent's text is made here, after its credentials are out: a piece of one is not recognised later.

// Headline is the start of text, on one line and without credentials. An ellipsis marks a cut.
func Headline(text string) string {
	text = Excerpt(strings.TrimSpace(text), headlineLength)
	if line, _, several := strings.Cut(text, "\n"); several {
		return strings.TrimSpace(line) + " …"
	}
	return text
}

// Excerpt is the first length characters of text, without credentials. An ellipsis marks a cut.
func Excerpt(text string, length int) string {
	// What lies far beyond the cut says nothing of what comes before it.
	read := startOf(text, length+4<<10)
	redacted := credential.Redact(read)
	if start := startOf(redacted, length); len(start) < len(redacted) || len(read) < len(text) {
		return start + " …"
	}
	return redacted
}

// Shorten is Excerpt for a text that is longer than length, and leaves any other as it is.
func Shorten(text string, length int) string {
	if utf8.RuneCountInString(text) <= length {
		return text
	}
	return Excerpt(text, length)
}

// Ends is text with its middle left out, if it has more than twice length characters. It then has no credentials either.
func Ends(text string, length int) string {
	if utf8.RuneCountInString(text) <= 2*length {
		return text
	}
	runes := []rune(credential.Redact(text))
	if len(runes) <= 2*length {
		return string(runes)
	}
	end := string(runes[len(runes)-length:])
	if _, lines, found := strings.Cut(end, "\n"); found && len(lines) > len(end)/2 {
		end = lines
	}
	return startOf(string(runes), length) + "\n\n…\n\n" + end
}

// LastLines is the last count lines of text. If that is not all, it has no credentials.
func LastLines(text string, count int) string {
	if strings.Count(text, "\n") < count {
		return text
	}
	lines := strings.Split(credential.Redact(text), "\n")
	return "…\n" + strings.Join(lines[len(lines)-count:], "\n")
}

// startOf cuts between words if that loses little.
func startOf(text string, length int) string {
	if len(text) <= length {
		return text
	}
	runes := []rune(text[:min(len(text), (length+1)*utf8.UTFMax)])
	if len(runes) <= length {
		return text
	}
	start := string(runes[:length])
	if space := strings.LastIndexFunc(start, unicode.IsSpace); space > len(start)/2 {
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
