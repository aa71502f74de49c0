package display

import (
	"bytes"
	"encoding/json"
	"iter"
	"regexp"
	"strings"
	"sync"
)

// Detail returns a request's detail for reading: a string as it is, other JSON indented.
// The result is still the agent's text.
func Detail(detail json.RawMessage) string {
	var text string
	if len(detail) == 0 || json.Unmarshal(detail, &text) == nil {
		return text
	}
	// Indenting costs the square of the depth, so what is nested very deeply stays as it came.
	const deepest = 200
	var indented bytes.Buffer
	if bytes.Count(detail, []byte("["))+bytes.Count(detail, []byte("{")) > deepest || json.Indent(&indented, detail, "", "  ") != nil {
		return string(detail)
	}
	// Go's encoder writes these three as escapes, which would disguise a shell command.
	return strings.NewReplacer(`\\`, `\\`, `\u0026`, "&", `\u003c`, "<", `\u003e`, ">").Replace(indented.String())
}

// Lines splits text at its line breaks. A final break opens no further line.
func Lines(text string) []string {
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// Change is the part that a line plays in a diff.
type Change string

// A line of context, or of something that is no diff, has the zero Change.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Heading Change = "heading"
)

// diffStart matches how a diff or a patch in Codex's format begins, or a file's header with its first hunk further down.
var diffStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A(@@( -\d|\r?\n)|\*\*\* Begin Patch|--- .*\n\+\+\+ )|\n--- .*\n\+\+\+ .*\n@@ -\d`)
})

// IsDiff reports whether content is a unified diff or a patch in Codex's format.
func IsDiff(content string) bool {
	const preamble = 16 << 10
	return diffStart().MatchString(content[:min(len(content), preamble)])
}

// ChangeAt classifies a line of a diff. It only chooses a colour: the line keeps its sign.
func ChangeAt(lines []string, i int) Change {
	begins := func(at int, prefix string) bool {
		return at >= 0 && at < len(lines) && strings.HasPrefix(lines[at], prefix)
	}
	// A file's header is a pair. Alone, "--- x" is the removal of "-- x", a comment in SQL.
	header := func(at int) bool { return begins(at, "--- ") && begins(at+1, "+++ ") }
	switch {
	case header(i) || header(i-1) || begins(i, "@@") || begins(i, "*** ") || begins(i, "diff "):
		return Heading
	case begins(i, "+"):
		return Added
	case begins(i, "-"):
		return Removed
	}
	return ""
}

// Find splits a line of a result of Text, and says of each piece whether it is the first line of one of the parts.
func Find(shown string, parts []string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for _, part := range parts {
			first, _, _ := strings.Cut(part, "\n")
			before, after, found := strings.Cut(shown, Text(first))
			if !found || first == "" {
				continue
			}
			if !yield(before, false) || !yield(shown[len(before):len(shown)-len(after)], true) {
				return
			}
			shown = after
		}
		yield(shown, false)
	}
}
