package lifecycle

import "github.com/mayi/mayi/store"

// Prose is a cause that is known only in words: another program's, or those of a record from format 1.
func Prose(words string) *store.Cause { return &store.Cause{Code: "cause.prose", Text: words} }

// orProse returns the cause or, for a record that was stored without one, its words. It is nil if there is neither.
func orProse(cause *store.Cause, words string) *store.Cause {
	if cause == nil && words != "" {
		return Prose(words)
	}
	return cause
}

// listOf is a Because with one cause, or with none for nil.
func listOf(cause *store.Cause) []store.Cause {
	if cause == nil {
		return nil
	}
	return []store.Cause{*cause}
}

// followedBy adds a sentence to the end of a cause.
func followedBy(cause, last store.Cause) store.Cause {
	if cause.Then != nil {
		last = followedBy(*cause.Then, last)
	}
	cause.Then = &last
	return cause
}

// InboxCause is why the inbox cannot be read, or nil.
func InboxCause(health store.MailHealth) *store.Cause {
	return orProse(health.InboxCause, health.InboxError)
}

// SendCause is why mail does not go out, or nil.
func SendCause(health store.MailHealth) *store.Cause {
	return orProse(health.SendCause, health.SendError)
}

// EntryCause is the detail of an audit entry as a cause, or nil if it has none.
func EntryCause(entry store.Entry) *store.Cause { return orProse(entry.Cause, entry.Detail) }

// Shorten cuts text to at most limit characters, and marks the cut.
func Shorten(text string, limit int) string {
	count := 0
	for i := range text {
		if count == limit {
			return text[:i] + " […]"
		}
		count++
	}
	return text
}
