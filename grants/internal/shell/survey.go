package shell

import (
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
	Named, Mentioned []Word
	// Dirs are the folders that it changes to, in order.
	Dirs []Word
	// Unread says why part of the script could not be examined; that part might run or name anything.
	Unread string

	text string
}

// Survey looks through substitutions, functions, wrappers and nested shells.
func (s *Script) Survey() *Survey {
	if s.survey == nil {
		v := surveyor{script: s, trustHome: !strings.Contains(s.source, "HOME="), skimmed: map[string]bool{}}
		v.text = s.source
		v.source(s.source)
		s.survey = &v.Survey
	}
	return s.survey
}

type surveyor struct {
	Survey
	script      *Script
	trustHome   bool
	depth, work int
	skimmed     map[string]bool
}

// spend reports whether there is room for n more units of work.
func (v *surveyor) spend(n int) bool {
	switch v.work += n; {
	case v.work > maxWork:
		v.Unread = errTooLong.Error()
	case v.depth > maxDepth:
		v.Unread = errTooDeep.Error()
	default:
		return true
	}
	return false
}

func (v *surveyor) source(source string) {
	if !v.spend(1 + len(source)/64) {
		return
	}
	tree, err := v.script.parse(source)
	if err != nil {
		v.Unread = err.Error()
		v.skim(source, Yes)
		return
	}
	if joinsLinesOddly(source) {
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
				v.skim(string(readWord(node.Value, v.trustHome)), Maybe) // PAGER='rm x'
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
	for _, w := range readWords(word, v.trustHome) {
		dir, _ := path.Split(string(w))
		skip := w == devNull || isProgram && (dir == "" || isSystemDir(dir) || strings.Contains(string(w), "\n"))
		if !skip && v.spend(1+len(w)/64) {
			v.Named = append(v.Named, w)
		}
	}
}

func (v *surveyor) statement(s *syntax.Stmt) {
	var words []Word
	var args []*syntax.Word
	switch command := s.Cmd.(type) {
	case *syntax.CallExpr:
		words = v.words(command.Args)
		args = command.Args
	case *syntax.DeclClause:
		words = []Word{Word(command.Variant.Value)}
		for _, arg := range command.Args {
			if arg.Name != nil {
				words = append(words, Word(arg.Name.Value))
			} else if arg.Value != nil {
				words = append(words, readWord(arg.Value, v.trustHome))
			}
		}
	}
	v.run(words, v.inputOf(s))
	v.afterRedirections(s, args)
}

func (v *surveyor) words(args []*syntax.Word) (words []Word) {
	for i := 0; i < len(args) && len(words) <= maxWork; i++ {
		words = append(words, readWords(args[i], v.trustHome)...)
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
			if readWord(redirect.Word, false).isOption() {
				v.Unread = errNotShell.Error()
			}
		}
	}
}

// input is what a command reads.
type input struct {
	// redirected is unset for a pipe or an inherited input.
	redirected bool
	// text is that of a here-document or here-string.
	text Word
}

func (v *surveyor) inputOf(s *syntax.Stmt) (in input) {
	for _, redirect := range s.Redirs {
		switch {
		case redirect.N != nil && redirect.N.Value != "0":
		case redirect.Op == syntax.WordHdoc:
			in = input{true, readWord(redirect.Word, v.trustHome)}
		case redirect.Hdoc != nil:
			in = input{true, v.document(redirect)}
		case redirect.Op == syntax.RdrIn:
			in = input{redirected: isScriptFile(readWord(redirect.Word, v.trustHome))}
		}
	}
	return in
}

func (v *surveyor) document(redirect *syntax.Redirect) Word {
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return Word(strings.ReplaceAll(redirect.Hdoc.Lit(), carriageReturn, ""))
	}
	return readWord(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: redirect.Hdoc.Parts}}}, v.trustHome)
}

// run notes a simple command, and whatever that would run in turn.
func (v *surveyor) run(words []Word, in input) {
	if len(words) == 0 || !v.spend(len(words)) {
		return
	}
	command := Command{program: programName(words[0]), args: words[1:], certainty: Yes}
	v.Commands = append(v.Commands, command)
	v.noteDirs(command)
	v.depth++
	v.unwrap(command, in)
	v.depth--
}

func (v *surveyor) noteDirs(c Command) {
	changes := c.program.is("cd", "pushd")
	if changes && len(c.args) == 0 {
		v.Dirs = append(v.Dirs, "~")
	}
	for i, arg := range c.args {
		if changes && !arg.isOption() || i > 0 && c.args[i-1].is("-C", "--chdir") {
			v.Dirs = append(v.Dirs, arg)
		}
	}
}

// evaluate surveys a word that a shell will read as a script.
func (v *surveyor) evaluate(script Word) {
	if _, expanded := script.AfterExpansion(); expanded {
		v.runsAnything()
	}
	v.source(strings.NewReplacer(unknown, "${x}", unknowns, "${x}", anyRun, "*", anyOne, "?").Replace(string(script)))
}

// runsAnything notes a command of which nothing is known.
func (v *surveyor) runsAnything() {
	v.Commands = append(v.Commands, Command{program: unknowns, certainty: Maybe})
}

// skim looks for commands and paths in text that is not shell, or not valid shell, by taking any word for a program.
func (v *surveyor) skim(text string, certainty Match) {
	const window = 12
	text = text[:min(len(text), maxLength)]
	if v.skimmed[text] || !v.spend(1+len(text)/64) {
		return
	}
	v.skimmed[text] = true
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n;&|", r) }) {
		var words []Word
		for field := range strings.FieldsFuncSeq(line, endsSkimmedWord) {
			words = append(words, Word(field))
		}
		if !v.spend(len(words)) {
			return
		}
		for i, word := range words {
			v.Commands = append(v.Commands, Command{program: programName(word), args: words[i+1 : min(len(words), i+window)], certainty: certainty})
		}
		if certainty == Yes {
			v.Named = append(v.Named, words...)
		} else {
			v.Mentioned = append(v.Mentioned, words...)
		}
	}
}

func endsSkimmedWord(r rune) bool {
	return isMark(r) || unicode.IsSpace(r) || strings.ContainsRune("'\"`()[]{}<>,!\\", r)
}
