package adapt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

// Verb is what happens to a file. It is the code of the summary that says so.
type Verb string

// The things that can happen to a file.
const (
	Create    Verb = "summary.create"
	Overwrite Verb = "summary.overwrite"
	Edit      Verb = "summary.edit"
	Delete    Verb = "summary.delete"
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
	// Fragment compares the old and the new text of a replacement alone. The old one stands at Places places in the file.
	Fragment string
	Places   int
	// secret is set if the file was not read, or is not shown, because it is a secret one.
	secret bool
	// quotesFile marks hunks that a host made from the file, and which so hold more than the agent sent.
	quotesFile bool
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
	return Change{Verb: Delete, Path: path, Hunks: hunks(text, ""), quotesFile: true}
}

// Compared is a change that a host has described by the text before and after. A nil before means a new file.
func Compared(cwd, path string, before *string, after string) Change {
	if before == nil || *before == "" {
		return Write(cwd, path, after)
	}
	return Change{Verb: Edit, Path: path, Hunks: hunks(*before, after), Text: after, quotesFile: true}
}

// Patched is an edit that a host has already described by hunks.
func Patched(path, moveTo, diff string) Change {
	return Change{Verb: Edit, Path: path, MoveTo: moveTo, Hunks: diff, Text: newSide(diff), quotesFile: true}
}

// FileChanges asks to make one or more changes.
func FileChanges(cwd string, changes []Change) wire.Request {
	changes = slices.Clone(changes)
	var withheld []string
	for i, change := range changes {
		if change.quotesFile && isSecret(cwd, change.Path) {
			added := addedLines(change.Hunks)
			changes[i].Hunks, changes[i].Text, changes[i].secret = added, newSide(added), true
		}
		if changes[i].secret {
			withheld = append(withheld, relative(cwd, change.Path))
		}
	}
	request := showChanges(cwd, changes, unified(changes))
	if len(withheld) > 0 {
		request = Note(request, "fact.secret_file", strings.Join(withheld, ", "))
	}
	return request
}

// showChanges shows a diff if there is room. A diff can be several times the
// size of its file, so failing that it shows only the new text, and says so.
func showChanges(cwd string, changes []Change, diff string) wire.Request {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
		if change.MoveTo != "" {
			paths = append(paths, change.MoveTo)
		}
	}
	request := wire.Request{Phrase: summarize(changes), Kind: wire.KindFileChange, Cwd: cwd, Paths: withLinkTargets(cwd, paths), Content: diff}
	only := changes[0]
	uncompared := len(changes) == 1 && only.Places > 0 && only.Hunks == "" && only.Fragment != ""
	if fits(request) && !uncompared {
		return request
	}
	if len(changes) == 1 && only.Fragment != "" {
		only.Hunks = only.Fragment
		request.Content = unified([]Change{only})
		if fits(request) {
			request.Facts = []wire.Fact{{Phrase: wire.Phrase{Code: "fact.two_texts_only", Count: only.Places}}}
			return request
		}
	}
	request.Content = newText(changes)
	if len(changes) > 1 || changes[0].Verb != Create {
		request = Warn(request, "fact.new_text_only", "")
	} else if display.IsDiff(request.Content) {
		request = Warn(request, "fact.not_a_diff", "")
	}
	if !fits(request) {
		request.Content = pictured(request.Content)
		request = Note(request, "fact.control_symbols", "")
	}
	return request
}

// maxListed is more files than a summary has room for.
const maxListed = 20

func summarize(changes []Change) *wire.Phrase {
	only := wire.Phrase{Code: string(changes[0].Verb), Text: changes[0].Path}
	switch {
	case len(changes) == 1 && changes[0].MoveTo != "":
		return &wire.Phrase{Code: "summary.change_and_move", Text: changes[0].MoveTo, Items: []wire.Phrase{only}}
	case len(changes) == 1:
		return &only
	}
	inList := map[Verb]string{Create: "summary.item_create", Overwrite: "summary.item_overwrite", Edit: "summary.item_edit", Delete: "summary.item_delete"}
	all := &wire.Phrase{Code: "summary.change_files", Count: len(changes)}
	for _, change := range changes[:min(len(changes), maxListed)] {
		all.Items = append(all.Items, wire.Phrase{Code: inList[change.Verb], Text: change.Path})
	}
	return all
}

// sides are the names of the file before and after the change, as a diff's header gives them.
func (c Change) sides() (from, to string) {
	from, to = c.Path, cmp.Or(c.MoveTo, c.Path)
	switch c.Verb {
	case Create:
		from = "/dev/null"
	case Delete:
		to = "/dev/null"
	}
	return label(from), label(to)
}

// unified is one diff of all the changes. A lone new file reads better as it is.
func unified(changes []Change) string {
	if only := changes[0]; len(changes) == 1 && (only.Verb == Create || only.Hunks == "") {
		if !display.IsDiff(only.Text) {
			return only.Text
		}
		only.Hunks = hunks("", only.Text)
		changes = []Change{only}
	}
	var out strings.Builder
	for _, change := range changes {
		from, to := change.sides()
		fmt.Fprintf(&out, "--- %s\n+++ %s\n%s", from, to, endLine(change.Hunks))
	}
	return out.String()
}

func newText(changes []Change) string {
	if len(changes) == 1 {
		return changes[0].Text
	}
	var out strings.Builder
	for _, change := range changes {
		from, to := change.sides()
		fmt.Fprintf(&out, "=== %s → %s\n%s", from, to, endLine(change.Text))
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
