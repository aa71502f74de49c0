// Package cause attaches a code to an error, so that it can be worded in any language.
package cause

import (
	"errors"
	"fmt"
)

// Error is an error with a code. Its message stays that of Err, in English, for the log.
type Error struct {
	Finding
	Err error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Errorf is [fmt.Errorf] with a code and its argument.
func Errorf(code, text, format string, args ...any) error {
	return &Error{Finding{code, text}, fmt.Errorf(format, args...)}
}

// Of returns the outermost code in err's chain, or none.
func Of(err error) Finding {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Finding
	}
	return Finding{}
}

// Finding is a phrase as data, for a catalogue to word. The zero value is none.
type Finding struct {
	// Code is such as "doubt.hidden" or "automatic.header".
	Code string
	// Text is the code's argument, if it has one: a name, or the words of a server or of the operating system.
	Text string
}
