// Package plain is the strict reading of a command line, on which rules with commands approve.
package plain

import (
	"github.com/mayi/mayi/grants/internal/shell"

	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Plain is a script that runs known words and does nothing else.
type Plain struct {
	// Commands is empty if the script is not plain.
	Commands [][]string
	// Inputs are the files that it redirects input from.
	Inputs []string
}

// Read returns the script's simple commands, with sh -c unwrapped. It returns none if
// there is an expansion, wildcard, assignment, function or writing redirection anywhere.
func Read(script *shell.Script) *Plain {
	reader := plainReader{script: script}
	if !reader.source(script.Source()) {
		return &Plain{}
	}
	return &reader.Plain
}

// plainReader's methods report whether their argument is plain. What they do not know is not.
type plainReader struct {
	Plain
	script *shell.Script
	depth  int
}

func (r *plainReader) source(source string) bool {
	odd := func(c rune) bool {
		return unicode.IsControl(c) && c != '\n' && c != '\t' || string(c) == shell.CarriageReturn
	}
	if r.depth > shell.MaxDepth || len(source) > shell.MaxLength || strings.ContainsFunc(source, odd) || shell.JoinsLinesOddly(source) {
		return false
	}
	tree, err := r.script.Parse(source)
	r.depth++
	defer func() { r.depth-- }()
	return err == nil && len(tree.Stmts) > 0 && r.statements(tree.Stmts)
}

func (r *plainReader) statements(statements []*syntax.Stmt) bool {
	return !slices.ContainsFunc(statements, func(s *syntax.Stmt) bool { return !r.statement(s) })
}

func (r *plainReader) statement(s *syntax.Stmt) bool {
	if s == nil || s.Cmd == nil || s.Coprocess {
		return false
	}
	for _, redirect := range s.Redirs {
		if !r.redirect(redirect, s.Cmd) {
			return false
		}
	}
	switch command := s.Cmd.(type) {
	case *syntax.CallExpr:
		return len(command.Assigns) == 0 && r.call(command.Args)
	case *syntax.BinaryCmd:
		return r.statement(command.X) && r.statement(command.Y)
	case *syntax.Subshell:
		return r.statements(command.Stmts)
	case *syntax.Block:
		return r.statements(command.Stmts)
	case *syntax.IfClause:
		for ; command != nil; command = command.Else {
			if !r.statements(command.Cond) || !r.statements(command.Then) {
				return false
			}
		}
		return true
	}
	return false
}

func (r *plainReader) redirect(redirect *syntax.Redirect, command syntax.Command) bool {
	target, ok := plainWord(redirect.Word)
	// {name}>file assigns to name, and dash reads 10>file as an argument.
	if !ok || redirect.N != nil && len(redirect.N.Value) > 1 {
		return false
	}
	switch redirect.Op {
	case syntax.RdrIn:
		r.Inputs = append(r.Inputs, target)
		return target == shell.DevNull || !strings.HasPrefix(path.Clean(target), "/dev/") // bash dials /dev/tcp/HOST/PORT
	case syntax.WordHdoc:
		return true
	case syntax.Hdoc, syntax.DashHdoc:
		return plainDocument(redirect, target)
	case syntax.DplIn, syntax.DplOut:
		return len(target) == 1 && strings.Contains("012-", target) && redirect.Word.Lit() == target && (target != "-" || redirect.Pos().After(command.End()))
	case syntax.RdrOut, syntax.AppOut:
		return target == shell.DevNull
	case syntax.RdrAll:
		// To dash, "ls &>/dev/null rm x" is two commands.
		return target == shell.DevNull && redirect.Pos().After(command.End())
	}
	return false
}

func plainDocument(redirect *syntax.Redirect, delimiter string) bool {
	if !syntax.ValidName(delimiter) || !redirect.ClosePos.IsValid() {
		return false
	}
	quoted := redirect.Word.Lit() != delimiter
	return redirect.Hdoc == nil || !slices.ContainsFunc(redirect.Hdoc.Parts, func(part syntax.WordPart) bool {
		text, ok := part.(*syntax.Lit)
		return !ok || !quoted && strings.ContainsAny(text.Value, "$`\\")
	})
}

func (r *plainReader) call(args []*syntax.Word) bool {
	words := make([]string, len(args))
	for i, arg := range args {
		var ok bool
		words[i], ok = plainWord(arg)
		if !ok {
			return false
		}
	}
	if len(words) == 0 || namesVariable(words) {
		return false
	}
	if source, ok := plainShellCall(words); ok {
		return r.source(source)
	}
	r.Commands = append(r.Commands, words)
	return true
}

// namesVariable finds builtins that assign, or evaluate a subscript: printf -v PATH x, test -v 'a[$(x)]'.
func namesVariable(words []string) bool {
	return shell.Word(words[0]).Is("printf", "test", "[") && slices.ContainsFunc(words[1:], func(word string) bool {
		return strings.HasPrefix(word, "-v") || word == "-R" || words[0] == "printf" && strings.Contains(word, "%n")
	})
}

func plainWord(word *syntax.Word) (string, bool) {
	var unquoted strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			unquoted.WriteString(part.Value)
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
		case *syntax.DblQuoted:
			if part.Dollar {
				return "", false
			}
		default:
			return "", false
		}
	}
	text := shell.ReadWord(word, nil)
	return string(text), text.Known() && !expandsAsText(unquoted.String())
}

// expandsAsText finds braces, a tilde and zsh's =program in the unquoted characters of a word.
func expandsAsText(unquoted string) bool {
	_, braced, _ := strings.Cut(unquoted, "{")
	return strings.Contains(braced, ",") || strings.Contains(braced, "..") ||
		strings.HasPrefix(unquoted, "~") || strings.Contains(unquoted, "=~") || strings.Contains(unquoted, ":~") ||
		strings.HasPrefix(unquoted, "=") && strings.Trim(unquoted, "=") != ""
}

// plainShellCall returns the script of a system shell that is run with harmless options and no arguments.
func plainShellCall(words []string) (string, bool) {
	dir, name := path.Split(words[0])
	last := len(words) - 1
	if last < 2 || !shell.Word(name).Is("sh", "bash", "dash", "zsh", "ksh", "ash") || dir != "" && !shell.IsSystemDir(dir) {
		return "", false
	}
	hasScript := false
	for i := 1; i < last; i++ {
		option := words[i]
		if strings.HasSuffix(option, "o") && i+1 < last && words[i+1] == "pipefail" {
			option = strings.TrimSuffix(option, "o") + "e"
			i++
		}
		letters, short := strings.CutPrefix(option, "-")
		if short && letters != "" && strings.Trim(letters, "celux") == "" {
			hasScript = hasScript || strings.Contains(letters, "c")
		} else if !shell.Word(option).Is("--login", "--norc", "--noprofile") {
			return "", false
		}
	}
	return words[last], hasScript && strings.IndexAny(words[last], "-+") != 0
}
