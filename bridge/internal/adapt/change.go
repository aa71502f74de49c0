package adapt

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
)

// Verb is what happens to a file, as a summary says it.
type Verb string

// The things that can happen to a file.
const (
	Create    Verb = "Create"
	Overwrite Verb = "Overwrite"
	Edit      Verb = "Edit"
	Delete    Verb = "Delete"
)

// Change is what a tool would do to one file.
type Change struct {
	Verb Verb
	// Path and MoveTo, if the file is also renamed, are absolute.
	Path, MoveTo string
	// Hunks is a unified diff without its header. It may be empty.
	Hunks string
	// Text is what would be written. It is shown when there are no hunks, or no room for them.
	Text string
}

// Added is a file that a patch adds.
func Added(path, text string) Change {
	return Change{Verb: adding(path), Path: path, Hunks: hunks("", text), Text: text}
}

// adding is what "add" comes to: Codex replaces a file that is already there.
func adding(path string) Verb {
	if exists(path) {
		return Overwrite
	}
	return Create
}

// Deleted is the removal of a file that holds text.
func Deleted(path, text string) Change {
	return Change{Verb: Delete, Path: path, Hunks: hunks(text, "")}
}

// Patched is an edit that a host has already described by hunks.
func Patched(path, moveTo, diff string) Change {
	return Change{Verb: Edit, Path: path, MoveTo: moveTo, Hunks: diff, Text: newSide(diff)}
}

// FileChanges asks to make one or more changes. Notes go into the detail.
func FileChanges(cwd string, changes []Change, notes ...string) wire.Request {
	return showChanges(cwd, changes, unified(changes), notes)
}

// showChanges shows a diff if there is room. A diff can be several times the
// size of its file, so failing that it shows only the new text, and says so.
func showChanges(cwd string, changes []Change, diff string, notes []string) wire.Request {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
		if change.MoveTo != "" {
			paths = append(paths, change.MoveTo)
		}
	}
	request := wire.Request{Summary: summarize(cwd, changes), Kind: wire.KindFileChange, Cwd: cwd, Paths: withLinkTargets(cwd, paths), Content: diff}
	if fits(request) {
		return Explain(request, notes...)
	}
	if request.Content = newText(changes); len(changes) > 1 || changes[0].Verb != Create {
		notes = append(notes, "The diff is too long to show. This is the new text only; what it replaces or deletes is left out.")
	} else if passesForDiff(request.Content) {
		notes = append(notes, "This is the new file's own text, not a diff.")
	}
	if !fits(request) {
		request.Content = pictured(request.Content)
		notes = append(notes, "Control characters are shown as symbols, such as ␀.")
	}
	return Explain(request, notes...)
}

func summarize(cwd string, changes []Change) string {
	if len(changes) == 1 {
		return changes[0].describe(cwd)
	}
	var each []string
	for _, change := range changes {
		each = append(each, strings.ToLower(string(change.Verb))+" "+relative(cwd, change.Path))
	}
	return fmt.Sprintf("Change %d files: %s", len(changes), Headline(strings.Join(each, ", ")))
}

func (c Change) describe(cwd string) string {
	text := string(c.Verb) + " " + Headline(relative(cwd, c.Path))
	if c.MoveTo != "" {
		text += " and move it to " + Headline(relative(cwd, c.MoveTo))
	}
	return text
}

// unified is one diff of all the changes. A lone new file reads better as it is.
func unified(changes []Change) string {
	if only := changes[0]; len(changes) == 1 && (only.Verb == Create || only.Hunks == "") {
		if !passesForDiff(only.Text) {
			return only.Text
		}
		only.Hunks = hunks("", only.Text)
		changes = []Change{only}
	}
	var out strings.Builder
	for _, change := range changes {
		from, to := change.Path, cmp.Or(change.MoveTo, change.Path)
		switch change.Verb {
		case Create:
			from = "/dev/null"
		case Delete:
			to = "/dev/null"
		}
		fmt.Fprintf(&out, "--- %s\n+++ %s\n%s", label(from), label(to), endLine(change.Hunks))
	}
	return out.String()
}

// passesForDiff reports whether a file's own text could be taken for a diff, and its "-" lines for ones that go away.
func passesForDiff(text string) bool {
	return strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "*** ") || strings.Contains("\n"+text, "\n@@")
}

func newText(changes []Change) string {
	if len(changes) == 1 {
		return changes[0].Text
	}
	var out strings.Builder
	for _, change := range changes {
		fmt.Fprintf(&out, "=== %s %s\n%s", change.Verb, label(cmp.Or(change.MoveTo, change.Path)), endLine(change.Text))
	}
	return out.String()
}

// label keeps a path on one line.
func label(path string) string { return strings.ReplaceAll(path, "\n", `\n`) }

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
