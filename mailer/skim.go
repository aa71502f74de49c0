package mailer

import (
	"github.com/mayi/mayi/mailer/internal/mimetree"
	"github.com/mayi/mayi/mailer/internal/searchable"
)

// Skim returns the From and at least the Searchable that [Read] would, without the
// far dearer search for typed text. If it cannot promise that, ok is false.
func Skim(raw []byte) (from []string, text string, ok bool) {
	message, err := mimetree.Parse(raw)
	if err != nil {
		return nil, "", false
	}
	for _, address := range message.Header.From() {
		from = append(from, address.Address)
	}
	content := searchable.Content(message, true) // it may be a report, which is searched more widely
	return from, searchable.Threading(message.Header) + content, len(content) < searchable.MaxBytes
}
