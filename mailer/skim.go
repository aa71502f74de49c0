package mailer

import "github.com/mayi/mayi/mailer/internal/mimetree"

// Skim returns the From and at least the Searchable that [Read] would, without the
// far dearer search for typed text. If it cannot promise that, ok is false.
func Skim(raw []byte) (from []string, searchable string, ok bool) {
	message, err := mimetree.Parse(raw)
	if err != nil {
		return nil, "", false
	}
	for _, address := range message.Header.From() {
		from = append(from, address.Address)
	}
	content := contentOf(message, true) // it may be a report, which is searched more widely
	return from, threadingOf(message.Header) + content, len(content) < maxSearchable
}
