// Package shell reads a command line in the two ways that rules need.
//
// To approve, it must be certain: Plain lists the commands only if the text can
// do nothing else. To refuse, it must be suspicious: Survey lists whatever the
// text might run or name. Each errs towards asking a person.
package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxLength is the longest argument that Linux passes to sh -c.
	maxLength = 128 << 10
	// maxDepth bounds wrappers and shells within each other.
	maxDepth = 16
	// maxParsed bounds the bytes parsed for one script, nested ones included.
	maxParsed = 4 * maxLength
)

var (
	errTooLong  = errors.New("is too long to check")
	errTooDeep  = errors.New("is nested too deeply to check")
	errControl  = errors.New("has control characters")
	errNotShell = errors.New("does not parse as shell")
)

// Script is a command line. It is parsed on first use, and is not safe for concurrent use.
type Script struct {
	source string
	trees  map[string]*syntax.File
	parsed int
	plain  *Plain
	survey *Survey
}

// New does no work yet.
func New(source string) *Script { return &Script{source: source} }

func (s *Script) parse(source string) (*syntax.File, error) {
	if tree, ok := s.trees[source]; ok {
		return tree, nil
	}
	if s.parsed += len(source); len(source) > maxLength || s.parsed > maxParsed {
		return nil, errTooLong
	}
	if strings.ContainsFunc(source, isMark) {
		return nil, errControl
	}
	// The parser takes a carriage return for a space and shells do not, so it would see a comment in "ls\r#; rm x".
	tree, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(source, "\r", carriageReturn)), "")
	if err != nil {
		return nil, errNotShell
	}
	if s.trees == nil {
		s.trees = map[string]*syntax.File{}
	}
	s.trees[source] = tree
	return tree, nil
}

const carriageReturn = "␍"
