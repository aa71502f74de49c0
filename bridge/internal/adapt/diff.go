package adapt

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// maxCompared bounds a file that is read to make a diff.
const maxCompared = 4 << 20

// Write is the change that gives a file this text, compared with what it holds now.
func Write(path, text string) Change {
	current, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Change{Verb: Create, Path: path, Text: text}
	}
	change := Change{Verb: Overwrite, Path: path, Text: text}
	if err == nil {
		change.Hunks = hunks(current, text)
	}
	return change
}

// edit shows a replacement among the lines around it, at every place that it
// could apply. Where the file does not have the old text, it compares the two texts alone.
func edit(tool, path, before, after string) Change {
	change := Change{Verb: Edit, Path: path, Text: after}
	current, _ := readText(path)
	// Claude Code takes the line's end along with deleted text, which can join two lines.
	if tool == "Edit" && before != "" && after == "" && !strings.HasSuffix(before, "\n") && strings.Contains(current, before+"\n") {
		before += "\n"
	}
	if places := strings.Count(current, before); before != "" && places > 0 && places*len(after) <= maxCompared {
		before, after = current, strings.ReplaceAll(current, before, after)
	} else if before != "" && after != "" {
		before, after = before+"\n", after+"\n" // the end of a fragment is not the end of the file
	}
	change.Hunks = hunks(before, after)
	return change
}

func readText(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxCompared { // reading a pipe would hang
		return "", errors.New("not an ordinary file")
	}
	text, err := os.ReadFile(path)
	if err == nil && !utf8.Valid(text) {
		return "", errors.New("not text")
	}
	return string(text), err
}

func hunks(before, after string) string {
	return strings.TrimPrefix(udiff.Unified("a", "b", before, after), "--- a\n+++ b\n")
}

// newSide is the text that hunks leave behind, with "…" for the lines between them.
func newSide(hunks string) string {
	var out strings.Builder
	for line := range strings.Lines(hunks) {
		switch {
		case line[0] == '+' || line[0] == ' ':
			out.WriteString(line[1:])
		case strings.HasPrefix(line, "@@"):
			if out.Len() > 0 {
				out.WriteString("…\n")
			}
		case line[0] != '-' && !strings.HasPrefix(line, `\ No newline`):
			out.WriteString(line)
		}
	}
	// Hunks end every line, even a last one that the file leaves open.
	return strings.TrimSuffix(out.String(), "\n")
}
