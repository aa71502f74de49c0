// Package shell parses a command line, and reads its words.
//
// Package effects follows the parsed script, and says what each part does; all that approves rests on that.
// Package survey lists whatever the same script might run or name, for the rules that hold a call back.
package shell

import (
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

// Fault is why a script is not read. It is empty if it was.
type Fault string

// The faults, as the catalogues name them under rule_doubt.
const (
	TooLong     Fault = "too_long"
	TooDeep     Fault = "too_deep"
	HasControls Fault = "control_characters"
	NotShell    Fault = "not_shell"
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

// Parse reads the script, or one that is nested in it.
func (s *Script) Parse(source string) (*syntax.File, Fault) {
	if tree, ok := s.trees[source]; ok {
		return tree, ""
	}
	s.parsed += len(source)
	if len(source) > MaxLength || s.parsed > maxParsed {
		return nil, TooLong
	}
	if strings.ContainsFunc(source, IsMark) || strings.Contains(source, CarriageReturn) {
		return nil, HasControls
	}
	// The parser takes a carriage return for a space and shells do not, so it would see a comment in "ls\r#; rm x".
	tree, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(source, "\r", CarriageReturn)), "")
	if err != nil {
		return nil, NotShell
	}
	if s.trees == nil {
		s.trees = map[string]*syntax.File{}
	}
	s.trees[source] = tree
	return tree, ""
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
