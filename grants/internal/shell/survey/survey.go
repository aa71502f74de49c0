// Package survey is the suspicious reading of a command line, to which deny and ask rules are held.
// It shares the parser, the words and the table with package effects, but not the walk: that one calls
// whatever it cannot follow run, where this one must look inside, and may trust no variable's value.
package survey

import (
	"github.com/mayi/mayi/grants/internal/shell"

	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// maxWork bounds the words and commands that one survey collects, and with them the cost of matching it.
const maxWork = 50_000

// Survey is everything that a script might run or name.
type Survey struct {
	Commands []Command
	// Named has each word that might be a path, and Mentioned those found in other languages' code.
	Named, Mentioned []shell.Word
	// Dirs are the folders that it changes to, in order.
	Dirs []shell.Word
	// Unread says why part of the script could not be examined; that part might run or name anything.
	Unread shell.Fault

	text string
}

// Of looks through substitutions, functions, wrappers and nested shells.
func Of(script *shell.Script) *Survey {
	v := surveyor{script: script, parsed: map[string]bool{}, skimmed: map[string]bool{}}
	if !strings.Contains(script.Source(), "HOME=") {
		v.home = func(part syntax.WordPart) (shell.Word, bool) { return "~", shell.VariableName(part) == "HOME" }
	}
	v.text = script.Source()
	v.source(v.text)
	return &v.Survey
}

// OfForeign looks for commands and paths in the text of another shell, such as PowerShell.
func OfForeign(text string) *Survey {
	v := surveyor{script: shell.New(text), skimmed: map[string]bool{}}
	v.text = text
	v.skim(strings.ReplaceAll(strings.ReplaceAll(text, `\`, "/"), "`", ""), Yes)
	return &v.Survey
}

type surveyor struct {
	Survey
	script      *shell.Script
	home        shell.Values
	depth, work int
	// Several ways may lead to one text. Each is surveyed once, or the work would double with every wrapper.
	parsed, skimmed map[string]bool
}

// spend reports whether there is room for n more units of work.
func (v *surveyor) spend(n int) bool {
	v.work += n
	switch {
	case v.work > maxWork:
		v.Unread = shell.TooLong
	case v.depth > shell.MaxDepth:
		v.Unread = shell.TooDeep
	default:
		return true
	}
	return false
}

func (v *surveyor) source(source string) {
	if !v.spend(1+len(source)/64) || v.parsed[source] {
		return
	}
	v.parsed[source] = true
	tree, fault := v.script.Parse(source)
	if fault != "" {
		v.Unread = fault
		v.skim(source, Yes)
		return
	}
	if shell.JoinsLinesOddly(source) {
		v.skim(source, Maybe)
		v.skim(strings.ReplaceAll(source, "\\\n", ""), Maybe)
	}
	v.depth++
	defer func() { v.depth-- }()
	programs := map[*syntax.Word]bool{}
	syntax.Walk(tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			v.statement(node)
		case *syntax.CallExpr:
			if len(node.Args) > 0 {
				programs[node.Args[0]] = true
			}
		case *syntax.Assign:
			if node.Value != nil {
				v.skim(string(shell.ReadWord(node.Value, v.home)), Maybe) // PAGER='rm x'
			}
		case *syntax.Redirect:
			programs[node.Hdoc] = true
		case *syntax.Word:
			v.name(node, programs[node])
		}
		return v.work <= maxWork
	})
}

// name notes a word as a possible path. A program is one only if it is given by a path outside the system's folders.
func (v *surveyor) name(word *syntax.Word, isProgram bool) {
	for _, w := range shell.ReadWords(word, v.home) {
		dir, _ := path.Split(string(w))
		skip := w == shell.DevNull || isProgram && (dir == "" || shell.IsSystemDir(dir) || strings.Contains(string(w), "\n"))
		if !skip && v.spend(1+len(w)/64) {
			v.Named = append(v.Named, w)
		}
	}
}

func (v *surveyor) statement(s *syntax.Stmt) {
	var words []shell.Word
	var args []*syntax.Word
	switch command := s.Cmd.(type) {
	case *syntax.CallExpr:
		words = v.words(command.Args)
		args = command.Args
	case *syntax.DeclClause:
		words = []shell.Word{shell.Word(command.Variant.Value)}
		for _, arg := range command.Args {
			if arg.Name != nil {
				words = append(words, shell.Word(arg.Name.Value))
			} else if arg.Value != nil {
				words = append(words, shell.ReadWord(arg.Value, v.home))
			}
		}
	}
	v.run(words, v.inputOf(s))
	v.afterRedirections(s, args)
}

func (v *surveyor) words(args []*syntax.Word) (words []shell.Word) {
	for i := 0; i < len(args) && len(words) <= maxWork; i++ {
		words = append(words, shell.ReadWords(args[i], v.home)...)
	}
	return words
}

// afterRedirections covers two readings that real shells have and the parser lacks:
// to dash &> ends a command, and to bash ">&-rm" is ">&- rm".
func (v *surveyor) afterRedirections(s *syntax.Stmt, args []*syntax.Word) {
	for _, redirect := range s.Redirs {
		switch redirect.Op {
		case syntax.RdrAll, syntax.AppAll:
			if i := slices.IndexFunc(args, func(arg *syntax.Word) bool { return arg.Pos().After(redirect.Pos()) }); i > 0 && v.spend(len(args)) {
				v.run(v.words(args[i:]), input{})
			}
		case syntax.DplIn, syntax.DplOut:
			if shell.ReadWord(redirect.Word, nil).IsOption() {
				v.Unread = shell.NotShell
			}
		}
	}
}

// input is what a command reads.
type input struct {
	// redirected is unset for a pipe or an inherited input.
	redirected bool
	// text is that of a here-document or here-string.
	text shell.Word
}

func (v *surveyor) inputOf(s *syntax.Stmt) (in input) {
	for _, redirect := range s.Redirs {
		switch {
		case redirect.N != nil && redirect.N.Value != "0":
		case redirect.Op == syntax.WordHdoc:
			in = input{true, shell.ReadWord(redirect.Word, v.home)}
		case redirect.Hdoc != nil:
			in = input{true, v.document(redirect)}
		case redirect.Op == syntax.RdrIn:
			in = input{redirected: isScriptFile(shell.ReadWord(redirect.Word, v.home))}
		}
	}
	return in
}

func (v *surveyor) document(redirect *syntax.Redirect) shell.Word {
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return shell.Word(strings.ReplaceAll(redirect.Hdoc.Lit(), shell.CarriageReturn, ""))
	}
	return shell.ReadWord(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: redirect.Hdoc.Parts}}}, v.home)
}

// run notes a simple command, and whatever that would run in turn.
func (v *surveyor) run(words []shell.Word, in input) {
	if len(words) == 0 || !v.spend(len(words)) {
		return
	}
	command := newCommand(words)
	v.Commands = append(v.Commands, command)
	if command.program == "mayi-admin" { // the package's wrapper
		v.run(slices.Concat([]shell.Word{"mayi"}, command.args), in)
	}
	v.noteDirs(command)
	v.depth++
	v.unwrap(command, in)
	v.depth--
}

func (v *surveyor) noteDirs(c Command) {
	changes := c.program.Is("cd", "pushd")
	if changes && len(c.args) == 0 {
		v.Dirs = append(v.Dirs, "~")
	}
	for i, arg := range c.args {
		if changes && !arg.IsOption() || i > 0 && c.args[i-1].Is("-C", "--chdir") {
			v.Dirs = append(v.Dirs, arg)
		}
	}
}

// evaluate surveys a word that a shell will read as a script.
func (v *surveyor) evaluate(script shell.Word) {
	if script.Expands() {
		v.runsAnything()
	}
	v.source(strings.NewReplacer(shell.Unknown, "${x}", shell.Unknowns, "${x}", shell.AnyRun, "*", shell.AnyOne, "?").Replace(string(script)))
}

// runsAnything notes a command of which nothing is known.
func (v *surveyor) runsAnything() {
	v.Commands = append(v.Commands, Command{program: shell.Unknowns, certainty: Maybe})
}

// skim looks for commands and paths in text that is not shell, or not valid shell, by taking any word for a program.
func (v *surveyor) skim(text string, certainty Match) {
	if len(text) > shell.MaxLength {
		text, v.Unread = text[:shell.MaxLength], shell.TooLong
	}
	if v.skimmed[text] || !v.spend(1+len(text)/64) {
		return
	}
	v.skimmed[text] = true
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n;&|", r) }) {
		var words []shell.Word
		for field := range strings.FieldsFuncSeq(line, endsSkimmedWord) {
			words = append(words, shell.Word(field))
		}
		if !v.spend(len(words)) {
			return
		}
		for i, word := range words {
			v.Commands = append(v.Commands, Command{program: shell.ProgramName(word), args: words[i+1:], certainty: certainty})
		}
		if certainty == Yes {
			v.Named = append(v.Named, words...)
		} else {
			v.Mentioned = append(v.Mentioned, words...)
		}
	}
}

func endsSkimmedWord(r rune) bool {
	return shell.IsMark(r) || unicode.IsSpace(r) || strings.ContainsRune("'\"`()[]{}<>,!\\", r)
}
