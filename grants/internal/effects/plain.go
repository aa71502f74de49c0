package effects

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/grants/internal/shell"
)

// Plain is a script that runs known words and does nothing else: it has no expansion, wildcard, assignment,
// loop, function or writing redirection. Rules without effects approve only such a script.
type Plain struct {
	// Commands are its simple commands, with sh -c unwrapped. There are none if the script is not plain.
	Commands [][]shell.Word
	// Inputs are the files that it redirects input from.
	Inputs []string

	spoilt bool
}

// unless records that the script is not plain, unless the condition holds.
func (p *Plain) unless(condition bool) { p.spoilt = p.spoilt || !condition }

func isPlainSource(source string) bool {
	return !shell.JoinsLinesOddly(source) && !strings.ContainsFunc(source, func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' })
}

// isPlainWord reports a word in which no shell finds anything to expand. That rules out braces, a tilde and zsh's =program too.
func isPlainWord(word *syntax.Word) bool {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			if part.Dollar {
				return false
			}
		case *syntax.DblQuoted:
			if part.Dollar {
				return false
			}
		}
	}
	unquoted := text.String()
	_, braced, _ := strings.Cut(unquoted, "{")
	return shell.ReadWord(word, nil).Known() && !strings.Contains(braced, ",") && !strings.Contains(braced, "..") &&
		!strings.HasPrefix(unquoted, "~") && !strings.Contains(unquoted, "=~") && !strings.Contains(unquoted, ":~") &&
		(!strings.HasPrefix(unquoted, "=") || strings.Trim(unquoted, "=") == "")
}

// addCommand takes a simple command that has been read. before is what held before any script within it was.
func (p *Plain) addCommand(before Plain, c *syntax.CallExpr, words []shell.Word, d deed) {
	if !d.handsOver || !onlyHandsOver(words) {
		*p = before // a rule for a wrapper covers whatever that runs
		p.Commands = append(p.Commands, words)
	}
	mayAssign := words[0].Is("printf", "test", "[") && (d.effects&run != 0 || slices.ContainsFunc(words, func(w shell.Word) bool {
		return w.HasPrefix("-v") || w == "-R" || strings.Contains(string(w), "%n")
	}))
	p.unless(len(c.Assigns) == 0 && !mayAssign && !slices.ContainsFunc(c.Args, func(arg *syntax.Word) bool { return !isPlainWord(arg) }))
}

// onlyHandsOver reports a system shell that is given harmless options, a script, and no arguments for it.
func onlyHandsOver(words []shell.Word) bool {
	dir, name := path.Split(string(words[0]))
	if len(words) < 3 || !shell.Word(name).Is("sh", "bash", "dash", "zsh", "ksh", "ash") || dir != "" && !shell.IsSystemDir(dir) {
		return false
	}
	options, script := strings.ReplaceAll(string(shell.Join(words[1:len(words)-1])), "o pipefail", "e"), words[len(words)-1]
	return !script.HasPrefix("-") && !script.HasPrefix("+") && !slices.ContainsFunc(strings.Split(options, " "), func(option string) bool {
		return (!shell.Word(option).IsOption() || strings.Trim(option[1:], "celux") != "") && !shell.Word(option).Is("--login", "--norc", "--noprofile")
	})
}

// addRedirection takes one whose target has been read.
func (p *Plain) addRedirection(redirect *syntax.Redirect, target shell.Word) {
	p.unless(isPlainWord(redirect.Word))
	switch redirect.Op {
	case syntax.RdrIn:
		p.Inputs = append(p.Inputs, string(target))
		p.unless(target == shell.DevNull || !strings.HasPrefix(path.Clean(string(target)), "/dev/")) // bash dials /dev/tcp/HOST/PORT
	case syntax.Hdoc, syntax.DashHdoc:
		isQuoted := redirect.Word.Lit() != string(target)
		p.unless(syntax.ValidName(string(target)) && (isQuoted || redirect.Hdoc == nil || !strings.ContainsAny(redirect.Hdoc.Lit(), "$`\\")))
	case syntax.DplIn, syntax.DplOut:
		p.unless(redirect.Word.Lit() == string(target))
	case syntax.RdrOut, syntax.AppOut, syntax.RdrAll:
		p.unless(target == shell.DevNull)
	default:
		p.unless(redirect.Op == syntax.WordHdoc)
	}
}
