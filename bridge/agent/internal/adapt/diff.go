package adapt

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// maxCompared bounds a file that is read to make a diff, and maxLines the lines of both sides that are compared.
	maxCompared = 4 << 20
	maxLines    = 200_000
	// compareWithin bounds the search for the shortest diff. After it, the diff is right but longer.
	compareWithin = 300 * time.Millisecond
)

// Write is the change that gives a file this text, compared with what it holds now.
func Write(cwd, path, text string) Change {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return Change{Verb: Create, Path: path, Text: text}
	}
	current, err := readText(cwd, path)
	change := Change{Verb: Overwrite, Path: path, Text: text, secret: errors.Is(err, errSecret)}
	if err == nil {
		change.Hunks = hunks(current, text)
	}
	return change
}

// edit shows a replacement among the lines around it, at every place that it
// could apply. Where the file does not have the old text, or is not read, it compares the two texts alone.
func edit(tool, cwd, path, before, after string) Change {
	current, err := readText(cwd, path)
	change := Change{Verb: Edit, Path: path, Text: after, secret: errors.Is(err, errSecret)}
	// Claude Code takes the line's end along with deleted text, which can join two lines.
	if tool == "Edit" && before != "" && after == "" && !strings.HasSuffix(before, "\n") && strings.Contains(current, before+"\n") {
		before += "\n"
	}
	change.Fragment = fragment(before, after)
	if before != "" {
		change.Places = strings.Count(current, before)
	}
	if change.Places == 0 {
		change.Hunks = change.Fragment
	} else if change.Places*len(after) <= maxCompared {
		change.Hunks = hunks(current, strings.ReplaceAll(current, before, after))
	}
	return change
}

func fragment(before, after string) string {
	if before != "" && after != "" {
		return hunks(before+"\n", after+"\n") // the end of a fragment is not the end of the file
	}
	return hunks(before, after)
}

var errSecret = errors.New("a secret file")

func readText(cwd, path string) (string, error) {
	if isSecret(cwd, path) {
		return "", errSecret
	}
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

// hunks compares two texts line by line. It is empty if they are the same, or have too many lines to compare.
func hunks(before, after string) string {
	start, from, to := changedLines(before, after)
	if strings.Count(from, "\n")+strings.Count(to, "\n") > maxLines {
		return ""
	}
	// go-udiff's own search gives up after a hundred changes, and shows all that lies between the rest as changed.
	differ := diffmatchpatch.New()
	differ.DiffTimeout = compareWithin
	left, right, lines := differ.DiffLinesToRunes(from, to)
	var edits []udiff.Edit
	at := 0
	for _, piece := range differ.DiffCharsToLines(differ.DiffMainRunes(left, right, false), lines) {
		switch piece.Type {
		case diffmatchpatch.DiffInsert:
			edits = append(edits, udiff.Edit{Start: at, End: at, New: piece.Text})
			continue
		case diffmatchpatch.DiffDelete:
			edits = append(edits, udiff.Edit{Start: at, End: at + len(piece.Text)})
		}
		at += len(piece.Text)
	}
	diff, _ := udiff.ToUnifiedDiff("a", "b", from, edits, udiff.DefaultContextLines) // the edits are in order, and within the text
	above := strings.Count(before[:start], "\n")
	for _, hunk := range diff.Hunks {
		hunk.FromLine, hunk.ToLine = hunk.FromLine+above, hunk.ToLine+above
	}
	return strings.TrimPrefix(diff.String(), "--- a\n+++ b\n")
}

// changedLines leaves out the lines with which both texts begin and end, but for a diff's context, so that a small change to a huge file can be shown.
func changedLines(before, after string) (start int, from, to string) {
	for line := range strings.Lines(before) {
		if !strings.HasSuffix(line, "\n") || !strings.HasPrefix(after[start:], line) {
			break
		}
		start += len(line)
	}
	from, to = before[start:], after[start:]
	same := 0
	for same < min(len(from), len(to)) && from[len(from)-1-same] == to[len(to)-1-same] {
		same++
	}
	_, end, _ := strings.Cut(from[len(from)-same:], "\n")
	for range udiff.DefaultContextLines {
		start = strings.LastIndexByte(before[:max(start-1, 0)], '\n') + 1
		_, end, _ = strings.Cut(end, "\n")
	}
	return start, strings.TrimSuffix(before[start:], end), strings.TrimSuffix(after[start:], end)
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
