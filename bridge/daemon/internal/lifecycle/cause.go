package lifecycle

import "github.com/mayi/mayi/store"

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

// EntryCause is the detail of an audit entry as a cause, or nil if it has none.
func EntryCause(entry store.Entry) *store.Cause {
	if entry.Cause == nil && entry.Detail != "" {
		return store.Prose(entry.Detail)
	}
	return entry.Cause
}

// Shorten cuts text to at most limit characters, and marks the cut. It masks nothing, and so is for what goes
// to the agent, and for names. Text that people will read is cut by [display.Shorten].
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
