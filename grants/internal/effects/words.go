package effects

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"
)

// someNumber is a number or a name that a command has printed.
const someNumber = programs.SomeName

func isNumber(w shell.Word) bool {
	return w != "" && strings.Trim(string(w), "0123456789"+shell.AnyRun) == "" && !w.HasPrefix(shell.AnyRun)
}

// words expands arguments, and reads the commands in their substitutions.
func (r *reader) words(args []*syntax.Word, s state) (words []shell.Word) {
	for _, arg := range args {
		if !r.spend(1) {
			return append(words, shell.Unknowns)
		}
		more := shell.ReadWords(arg, r.values(s))
		// To zsh, =ls is that program's path.
		if first, ok := arg.Parts[0].(*syntax.Lit); ok && len(first.Value) > 1 && first.Value[0] == '=' && syntax.ValidName(first.Value[1:]) {
			more = []shell.Word{lost}
		}
		r.spend(len(more) + len(shell.Join(more))/256)
		words = append(words, more...)
	}
	return words
}

// value expands a word that is not split.
func (r *reader) value(word *syntax.Word, s state) shell.Word {
	if word == nil {
		return ""
	}
	return shell.ReadWord(word, r.values(s))
}

func (r *reader) values(s state) shell.Values {
	return func(part syntax.WordPart) (shell.Word, bool) {
		r.Plain.spoilt = true
		if !r.spend(1) {
			return "", false
		}
		switch part := part.(type) {
		case *syntax.ParamExp:
			return r.parameter(part, s)
		case *syntax.CmdSubst:
			printed := r.substitute(part.Stmts, s)
			value, known := printed.word()
			if known && r.isSilent(partKey{part, r.offset}, printed) {
				return "", true
			}
			if part.TempFile || part.ReplyVar || part.Backquotes && strings.Contains(r.textOf(part), `\`) || known && printed.unsure && value != someNumber {
				r.note(part, run)
			}
			return value, known
		case *syntax.ProcSubst:
			r.substitute(part.Stmts, s)
			return "/dev/fd/63", true
		case *syntax.ArithmExp:
			if after := r.arithmetic(part.X, s); !after.equal(s) {
				r.visited = r.visited.or(after)
				r.note(part, run) // it assigns, in the middle of a command
			}
			return someNumber, true
		}
		r.note(part, run) // zsh runs code in a glob's brackets
		return "", false
	}
}

func (r *reader) substitute(list []*syntax.Stmt, s state) stream {
	before := len(r.reads)
	r.subshell(func() { r.statements(list, s) })
	r.reads = r.reads[:before] // it is done before the command around it opens any file
	printed := r.output
	r.output = stream{}
	return printed
}

// word is one word that stands for all that the stream may hold, if there is one.
func (s stream) word() (shell.Word, bool) {
	switch {
	case len(s.words) == 1:
		return shell.Word(strings.TrimRight(string(s.words[0]), "\n")), true
	case len(s.words) == 2 && s.words[1].HasPrefix(string(s.words[0])+"/"): // a path, and what lies beneath it
		return s.words[1], true
	}
	return "", false
}

func (r *reader) parameter(p *syntax.ParamExp, s state) (shell.Word, bool) {
	if p.Param == nil || p.Excl || p.Index != nil && !isAll(p.Index) || p.Slice != nil && !r.isConstant(p.Slice.Offset, p.Slice.Length) ||
		p.Exp != nil && (p.Exp.Op == syntax.OtherParamOps || p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull) {
		r.note(p, run) // each of these evaluates a value, or assigns one
	}
	if p.Param == nil {
		return "", false
	}
	value, isSet := s.variables[p.Param.Value]
	onlyTests := p.Length || p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull)
	// A script's own variable is known by what it was set from. Those in lower case are seldom inherited.
	if name := p.Param.Value; !isSet && !onlyTests && name == strings.ToUpper(name) && programs.SecretVariable(name) {
		r.note(p, secret)
	}
	switch name := shell.VariableName(p); {
	case name == "":
		r.substitutions(p, s)
		return someNumber, p.Length
	case isSet:
		if name == "_" { // each command sets it anew
			r.note(p, run)
		}
		return value, true
	case name == "HOME":
		return join(r.home), true
	case name == "PATH":
		return programs.InheritedPath, true
	case name == "PYTHONPATH":
		return "", true
	case name == "!":
		return programs.OwnJob, true
	case name == "TMPDIR":
		return "/tmp", true
	case name == "PWD" && len(s.dirs) == 1:
		return s.dirs[0], true
	case name == "CLAUDE_PROJECT_DIR" && r.root != nil:
		return join(r.root), true
	default:
		return someNumber, shell.Word(name).Is("?", "$", "#", "RANDOM", "SECONDS", "LINENO")
	}
}

func isAll(index syntax.ArithmExpr) bool {
	word, ok := index.(*syntax.Word)
	return ok && (word.Lit() == "@" || word.Lit() == "*" || isNumber(shell.Word(word.Lit())))
}

func (r *reader) isConstant(expressions ...syntax.ArithmExpr) bool {
	for _, expression := range expressions {
		if expression != nil && strings.Trim(r.textOf(expression), "0123456789- ") != "" {
			return false
		}
	}
	return true
}

// substitutions reads what the words beneath a node would run.
func (r *reader) substitutions(node syntax.Node, s state) {
	r.depth++
	defer func() { r.depth-- }()
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.Word:
			r.value(inner, s)
		case *syntax.Stmt:
			r.subshell(func() { r.statement(inner, s) })
		default:
			return r.spend(1)
		}
		return false
	})
}

// arithmetic checks that each value is a number. Bash evaluates any other text, and runs a[$(this)].
func (r *reader) arithmetic(expression syntax.ArithmExpr, s state) state {
	if expression == nil {
		return s
	}
	assign := func(target syntax.ArithmExpr) {
		if word, ok := target.(*syntax.Word); ok && syntax.ValidName(word.Lit()) && !programs.SteeringVariable(word.Lit()) {
			s = s.with(word.Lit(), someNumber)
		} else {
			r.note(expression, run)
		}
	}
	before := s
	syntax.Walk(expression, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			r.number(node, before)
			return false
		case *syntax.UnaryArithm:
			if node.Op == syntax.Inc || node.Op == syntax.Dec {
				assign(node.X)
			}
		case *syntax.BinaryArithm:
			if op := shell.Word(node.Op.String()); strings.HasSuffix(string(op), "=") && !op.Is("==", "!=", "<=", ">=") {
				assign(node.X)
			}
		}
		return r.spend(1)
	})
	return s
}

func (r *reader) number(word *syntax.Word, s state) {
	value := r.value(word, s)
	if syntax.ValidName(string(value)) {
		value = s.variables[string(value)]
		if value == "" {
			return
		}
	}
	if !isNumber(value) {
		r.note(word, run)
	}
}

func (r *reader) test(clause *syntax.TestClause, s state) {
	var d deed
	syntax.Walk(clause.X, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			r.useFile(&d, programs.File{Path: r.value(node, s), Keeps: true}, s.dirs)
			return false
		case *syntax.UnaryTest:
			if node.Op == syntax.TsVarSet || node.Op == syntax.TsRefVar {
				d.effects |= run
			}
		case *syntax.BinaryTest:
			for _, side := range []syntax.TestExpr{node.X, node.Y} {
				if word, ok := side.(*syntax.Word); ok && shell.Word(node.Op.String()).Is("-eq", "-ne", "-lt", "-le", "-gt", "-ge") {
					r.number(word, s)
				}
			}
		}
		return r.spend(1)
	})
	r.note(clause, d.effects)
}

// assign sets a variable. exported says that the programs which follow get it.
func (r *reader) assign(a *syntax.Assign, exported bool, s state) (after state, harmless bool) {
	if a.Name == nil || a.Index != nil || a.Array != nil || a.Append {
		r.substitutions(a, s)
		if a.Name == nil {
			return s, false
		}
		if exported {
			s = s.exporting(a.Name.Value, lost)
		}
		return s.with(a.Name.Value, lost), !exported && a.Index == nil && !programs.SteeringVariable(a.Name.Value) && !strings.Contains(r.textOf(a), "[")
	}
	value := r.value(a.Value, s)
	if a.Naked {
		value = cmp.Or(s.variables[a.Name.Value], lost)
	}
	// A wildcard stays text until the variable is used without quotes.
	if a.Value != nil && a.Value.Lit() != "" {
		value = shell.Word(value.String())
	}
	harmless = r.isHarmless(a.Name.Value, value) || !exported && !programs.SteeringVariable(a.Name.Value)
	if exported || s.exports(a.Name.Value) {
		s = s.exporting(a.Name.Value, value)
	}
	return s.with(a.Name.Value, value), harmless
}

// isHarmless is programs.HarmlessVariable, which knows the project only as a relative path.
func (r *reader) isHarmless(name string, value shell.Word) bool {
	entries := strings.Split(string(value), ":")
	for i, entry := range entries {
		if path := split(shell.Word(entry)); r.root != nil && strings.HasPrefix(entry, "/") && within(path, r.root) {
			entries[i] = "." + string(join(path[len(r.root):]))
		} else if strings.HasPrefix(entry, "/") && within(path, r.home) {
			entries[i] = "~" + string(join(path[len(r.home):]))
		}
	}
	return programs.HarmlessVariable(name, shell.Word(strings.Join(entries, ":")))
}

func (r *reader) declare(c *syntax.DeclClause, s state) state {
	effects := read
	if len(c.Args) == 0 {
		effects = secret // it prints every variable
	}
	var words []shell.Word
	for _, a := range c.Args {
		var harmless bool
		s, harmless = r.assign(a, c.Variant.Value == "export", s)
		if !harmless || c.Variant.Value != "export" { // the others may fail, or make a later assignment fail
			effects |= run
		}
		if a.Name != nil {
			words = append(words, shell.Word(a.Name.Value)+"="+s.variables[a.Name.Value])
			continue
		}
		words = append(words, lost)
		if strings.Contains(r.textOf(a), "p") || strings.Contains(r.textOf(a), "x") && len(c.Args) == 1 {
			effects |= secret
		}
	}
	words = append([]shell.Word{shell.Word(c.Variant.Value)}, words...)
	r.record(c, Part{Effects: effects, Commands: [][]shell.Word{words}, Reach: exactly(words, "")})
	return s
}
