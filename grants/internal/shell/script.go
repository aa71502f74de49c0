// Package shell parses a command line, and reads its words.
//
// Package effects follows the parsed script, and says what each part does; all that approves rests on that.
// Package survey lists whatever the same script might run or name, for the rules that hold a call back.
package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// MaxLength is the longest argument that Linux passes to sh -c.
	MaxLength = 128 << 10
	// MaxDepth bounds wrappers and shells within each other.
	MaxDepth = 16
	// maxParsed bounds the bytes parsed for one script, nested ones included.
	maxParsed = 4 * MaxLength
)

// The reasons for which a script is not read.
var (
	ErrTooLong  = errors.New("is too long to check")
	ErrTooDeep  = errors.New("is nested too deeply to check")
	ErrControl  = errors.New("has control characters")
	ErrNotShell = errors.New("does not parse as shell")
)

// Script is a command line. It is parsed on first use, and is not safe for concurrent use.
type Script struct {
	source string
	// trees gives a loop's body the same nodes each time that it is read, and each text is counted in parsed once.
	trees  map[string]*syntax.File
	parsed int
}

// New does no work yet.
func New(source string) *Script { return &Script{source: source} }

// Source is the text of the script.
func (s *Script) Source() string { return s.source }

// Parse reads the script, or one that is nested in it. The error is one of those above.
func (s *Script) Parse(source string) (*syntax.File, error) {
	if tree, ok := s.trees[source]; ok {
		return tree, nil
	}
	s.parsed += len(source)
	if len(source) > MaxLength || s.parsed > maxParsed {
		return nil, ErrTooLong
	}
	if strings.ContainsFunc(source, IsMark) || strings.Contains(source, CarriageReturn) {
		return nil, ErrControl
	}
	// The parser takes a carriage return for a space and shells do not, so it would see a comment in "ls\r#; rm x".
	tree, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(source, "\r", CarriageReturn)), "")
	if err != nil {
		return nil, ErrNotShell
	}
	if s.trees == nil {
		s.trees = map[string]*syntax.File{}
	}
	s.trees[source] = tree
	return tree, nil
}

// CarriageReturn stands for that character in a parsed script. It is as long, so offsets stay true.
const CarriageReturn = "\x06"

// DevNull is the one file that may be written without effect.
const DevNull = "/dev/null"

// JoinsLinesOddly reports a backslash and newline where shells and parsers differ on what it joins:
// in the middle of a token, at the end of a comment, or around a here-document.
func JoinsLinesOddly(source string) bool {
	joins := strings.Count(source, "\\\n")
	return joins > 0 && (joins != strings.Count(source, " \\\n") || strings.Contains(source, "#") || strings.Contains(source, "<<"))
}

// IsSystemDir reports whether dir, with its last slash, is where the system keeps its programs.
func IsSystemDir(dir string) bool {
	return Word(dir).Is("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/usr/local/go/bin/")
}
