package lifecycle

import (
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Files is what becomes of a mail's attachments.
type Files struct {
	// Passed go to the agent.
	Passed []wire.Attachment
	// LeftOut, unless nil, tells their sender of the others.
	LeftOut *store.Cause
	// Note names them all to the agent.
	Note string
}

// FilesOf sorts a mail's attachments. Only a runner can give the agent any.
func FilesOf(all []mailer.File, underRunner bool, word func(store.Cause) string) (files Files) {
	var passed, leftOut, notes []string
	for _, file := range all {
		if underRunner && file.Data != nil {
			passed, files.Passed = append(passed, file.Name), append(files.Passed, wire.Attachment{Name: file.Name, Data: file.Data})
		} else {
			leftOut = append(leftOut, file.Name)
		}
	}
	list := func(names []string) string { return Shorten(strings.Join(names, ", "), 1_000) }
	if passed != nil {
		notes = append(notes, word(store.Cause{Code: "reason.files_attached", Text: list(passed)}))
	}
	if leftOut != nil {
		notes = append(notes, word(store.Cause{Code: "reason.files_left_out", Text: list(leftOut)}))
		files.LeftOut = &store.Cause{Code: "ignored.files", Text: list(leftOut), Total: mailer.MaxFiles >> 20}
	}
	files.Note = strings.Join(notes, "\n")
	return files
}

// After returns text with the Note below it.
func (f Files) After(text string) string {
	if text == "" || f.Note == "" {
		return text + f.Note
	}
	return text + "\n\n" + f.Note
}

// passOn returns words that are about to take effect with the given files named, and sends those on their way.
// It also notes what their writer must be told is missing.
func (t *Transition) passOn(words string, all []mailer.File) string {
	files := FilesOf(all, t.Request.Runner != "", t.world.Word)
	t.Attachments, t.lost = files.Passed, files.LeftOut
	if tooLong(words) {
		t.lost = &store.Cause{Code: "ignored.end_cut", Total: MaxNote}
	}
	return files.After(Shorten(words, MaxNote))
}
