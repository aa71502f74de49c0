package programs

import "strings"

// Word is an argument after quote removal, with a mark for each part that only running it would tell.
type Word string

// The marks are those of the shell reader, so its words convert as they are.
const (
	Unknown  = "\x00" // an expansion within one word
	Unknowns = "\x01" // an expansion that may become several words
	AnyRun   = "\x02" // an unquoted *, or a bracket expression
	AnyOne   = "\x03" // an unquoted ?
)

func (w Word) literal() bool {
	return !strings.ContainsAny(string(w), Unknown+Unknowns+AnyRun+AnyOne)
}
