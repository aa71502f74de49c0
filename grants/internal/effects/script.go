package effects

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// maxWork bounds the words and path names that one reading handles.
const maxWork = 200_000

// reader follows a script as a shell would, with every way that it could go.
type reader struct {
	Reading
	*machine
	script *shell.Script
	// source is the script being read. If it stands word for word in the call's command, offset is where; else whole is its span.
	source string
	offset int
	whole  *[2]int
	// indexes finds a part again when a loop's body is read once more.
	indexes     map[partKey]int
	depth, work int
	// visited joins every state that the current shell has been in, for break and continue.
	visited state
	// input is what the current command reads, and output what the last one printed.
	input, output stream
	// reads are the files that have been read, and finder is how the last command that printed paths chose them.
	reads  []shell.Word
	finder programs.Search
	// fetchesFar is set once a command fetches from another machine, and listsOnly for a tool that shows only names.
	fetchesFar, listsOnly bool
	// discardsData is set once a confined command says by its name that it empties a database, which may lie in the project.
	discardsData bool
	// steps are kept only with listsSteps.
	steps      []Step
	listsSteps bool
	// branch is the one that is checked out where the call starts. It is lost once the script may have changed that.
	branch shell.Word
	// guesses are the places that use an output which may be empty, and silent those where this reading takes it to be.
	guesses, silent []partKey
}

func newReader(a store.Action, script *shell.Script) *reader {
	r := &reader{machine: newMachine(a), script: script, indexes: map[partKey]int{}, branch: shell.Literal(a.Branch)}
	r.visited = state{dirs: []shell.Word{r.cwd}}
	return r
}

type partKey struct {
	node   syntax.Node
	offset int
}

// stream is what is known of a command's input or output.
type stream struct {
	// words are the possible values of each line or word. It is nil if nothing is known.
	words []shell.Word
	// text is set if words is the one whole text.
	text bool
	// origin is the source that makes it, for a grant that covers only the same input.
	origin string
	// reads are the files that the commands before it in a pipeline read.
	reads []shell.Word
	// file is the one that it is redirected from, or that cat prints.
	file shell.Word
	// unsure is set if some of the words may have gone elsewhere, and mayBeEmpty if there may be none.
	unsure, mayBeEmpty bool
	// isScript is set for the rest of a script that a shell is fed. If a command takes some of it, what is left means something else.
	isScript bool
}

func (r *reader) spend(n int) bool {
	r.work += n
	switch {
	case r.work > maxWork:
		r.Unread = shell.TooLong
	case r.depth > shell.MaxDepth*4:
		r.Unread = shell.TooDeep
	default:
		return true
	}
	return false
}

func (r *reader) textOf(node syntax.Node) string {
	return r.source[min(int(node.Pos().Offset()), len(r.source)):min(int(max(node.End().Offset(), node.Pos().Offset())), len(r.source))]
}

// startOf is the Start of the node's part.
func (r *reader) startOf(node syntax.Node) int {
	if r.whole != nil {
		return r.whole[0]
	}
	return r.offset + int(node.Pos().Offset())
}

// record adds a part, or adds to the one that the same node has given before.
func (r *reader) record(node syntax.Node, part Part) {
	part.Effects = settled(part.Effects)
	key := partKey{node, r.offset}
	if i, again := r.indexes[key]; again {
		earlier := &r.Parts[i]
		same := slices.EqualFunc(earlier.Commands, part.Commands, slices.Equal)
		if !earlier.Reach.SameSubject(part.Reach) {
			earlier.Reach.Kind = ""
		}
		earlier.Elsewhere = earlier.Elsewhere || part.Elsewhere
		if !same {
			earlier.Commands = append(earlier.Commands, part.Commands...)
		}
		earlier.Effects, earlier.Typed, earlier.Files = settled(earlier.Effects|part.Effects), earlier.Typed && same, append(earlier.Files, part.Files...)
		return
	}
	part.Text, part.Start = r.textOf(node), r.startOf(node)
	part.End = part.Start + len(part.Text)
	if r.whole != nil {
		part.End = r.whole[1]
	}
	r.indexes[key] = len(r.Parts)
	r.Parts = append(r.Parts, part)
}

// note records a piece of syntax that has an effect of its own.
func (r *reader) note(node syntax.Node, effects config.EffectSet) {
	r.Plain.spoilt = true
	r.record(node, Part{Effects: effects})
}

// nested reads a script that stands in the node, in the given state.
func (r *reader) nested(source string, within syntax.Node, s state) state {
	outer, offset, whole := r.source, r.offset, r.whole
	defer func() { r.source, r.offset, r.whole = outer, offset, whole }()
	if within != nil && whole == nil {
		text, start := r.textOf(within), offset+int(within.Pos().Offset())
		if at := strings.Index(text, source); at >= 0 {
			r.offset = start + at
		} else {
			r.offset, r.whole = start, &[2]int{start, start + len(text)}
		}
	}
	r.source = source
	tree, fault := r.script.Parse(source)
	if fault != "" {
		r.Unread, r.Plain.spoilt = fault, true
		return s
	}
	r.Plain.unless(len(tree.Stmts) > 0 && isPlainSource(source))
	if joinsOddly(source) || strings.Contains(source, "\r") { // shells differ on what follows either
		r.note(tree, run)
	}
	return r.statements(tree.Stmts, s).either()
}

// joinsOddly reports a backslash and newline in the middle of a word, or on a line with a comment or a here-document.
func joinsOddly(source string) bool {
	for line := range strings.Lines(source) {
		if strings.HasSuffix(line, "\\\n") && (!strings.HasSuffix(line, " \\\n") || strings.Contains(" "+line, " #") || strings.Contains(line, "<<")) {
			return true
		}
	}
	return false
}

func (r *reader) statements(list []*syntax.Stmt, s state) ending {
	r.input.unsure = true // they share it, and a substitution does not even get the redirections of its command
	end := always(s)
	for _, statement := range list {
		end = r.statement(statement, end.either())
	}
	if len(list) != 1 {
		r.output = stream{}
	}
	return end
}

// subshell reads commands whose changes of folder and variables end with them.
func (r *reader) subshell(read func()) {
	visited := r.visited
	read()
	r.visited = visited
}

func (r *reader) statement(st *syntax.Stmt, s state) (end ending) {
	r.depth++
	defer func(input stream) { r.depth, r.input = r.depth-1, input }(r.input)
	if st == nil || !r.spend(1+len(s.variables)/8) {
		return always(s)
	}
	upstream, first := r.input.reads, len(r.reads)
	for _, redirect := range st.Redirs {
		if emptied := r.redirect(redirect, st, s); emptied != "" {
			defer func() {
				if r.emptiesInput(emptied, s.dirs, upstream) || r.emptiesInput(emptied, s.dirs, r.reads[first:]) || r.emptiesWork(emptied, s.dirs) {
					r.note(redirect, irreversible)
				}
			}()
		}
	}
	r.output = stream{}
	switch st.Cmd.(type) {
	case *syntax.CallExpr, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.IfClause:
		r.Plain.unless(!st.Coprocess)
	default:
		r.Plain.spoilt = true
	}
	diverted := slices.ContainsFunc(st.Redirs, r.diverts)
	defer func() { r.output.unsure = r.output.unsure || diverted }()
	if st.Background || st.Coprocess {
		r.subshell(func() { r.command(st.Cmd, s) })
		return always(s)
	}
	end = r.command(st.Cmd, s)
	if diverted && !r.listsSteps && !end.failed.or(s).equal(end.failed) {
		r.note(st, run) // what follows counts on a change that may not be made
	}
	r.visited = r.visited.or(end.either())
	if st.Negated {
		return always(end.either())
	}
	return end
}

// diverts reports a redirection that may take a command's output away, or fail and so keep it from running.
func (r *reader) diverts(redirect *syntax.Redirect) bool {
	return redirect.Hdoc == nil && redirect.Op != syntax.WordHdoc && !shell.Word(r.textOf(redirect)).Is("2>/dev/null", "2> /dev/null", "2>&1")
}

func (r *reader) command(command syntax.Command, s state) ending {
	switch c := command.(type) {
	case nil:
		return always(s)
	case *syntax.CallExpr:
		return r.call(c, s)
	case *syntax.DeclClause:
		return always(r.declare(c, s))
	case *syntax.BinaryCmd:
		return r.binary(c, s)
	case *syntax.Block:
		return r.statements(c.Stmts, s)
	case *syntax.TimeClause:
		return r.statement(c.Stmt, s)
	case *syntax.Subshell:
		r.subshell(func() { r.statements(c.Stmts, s) })
		return always(s)
	}
	defer func() { r.output = stream{} }()
	return always(r.compound(command, s))
}

func (r *reader) compound(command syntax.Command, s state) state {
	switch c := command.(type) {
	case *syntax.IfClause:
		tested := r.statements(c.Cond, s)
		then := r.statements(c.Then, tested.ok).either()
		switch {
		case c.Else != nil:
			return then.or(r.compound(c.Else, tested.failed))
		case len(c.Cond) == 0: // the else
			return then
		}
		return then.or(tested.failed)
	case *syntax.WhileClause:
		return r.loop(s, func(s state) {
			tested := r.statements(c.Cond, s)
			if c.Until {
				tested.ok = tested.failed
			}
			r.statements(c.Do, tested.ok)
		})
	case *syntax.ForClause:
		return r.forLoop(c, s)
	case *syntax.CaseClause:
		r.value(c.Word, s)
		return r.loop(s, func(s state) { // one branch may fall into the next
			for _, item := range c.Items {
				r.words(item.Patterns, s)
				r.statements(item.Stmts, s)
			}
		})
	case *syntax.TestClause:
		r.test(c, s)
		return s
	case *syntax.ArithmCmd:
		r.note(c, read)
		return r.arithmetic(c.X, s)
	case *syntax.FuncDecl: // it may take a program's name, and be called anywhere
		r.note(c, run)
		return r.loop(s, func(s state) { r.statement(c.Body, s) })
	}
	r.note(command, run)
	r.substitutions(command, s)
	return s
}

func (r *reader) binary(c *syntax.BinaryCmd, s state) ending {
	// A long chain leans left, and is not nested in any sense that matters.
	r.depth--
	defer func() { r.depth++ }()
	if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
		first := r.statement(c.X, s)
		printed := r.output
		if c.Op == syntax.AndStmt {
			second := r.statement(c.Y, first.ok)
			r.output = stream{}
			return ending{second.ok, first.failed.or(second.failed)}
		}
		second := r.statement(c.Y, first.failed)
		r.output = stream{}
		if exits(c.Y) {
			r.output = printed
			return always(first.ok)
		}
		return ending{first.ok.or(second.ok), second.failed}
	}
	first := len(r.reads)
	r.subshell(func() { r.statement(c.X, s) })
	r.input = r.output
	r.input.origin, r.input.reads = r.textOf(c.X), r.reads[first:]
	return always(s.or(r.statement(c.Y, s).either())) // zsh runs the last command in the shell itself
}

// exits reports a statement that surely ends the script.
func exits(st *syntax.Stmt) bool {
	call, ok := st.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && len(call.Args) <= 2 && call.Args[0].Lit() == "exit" && !st.Background && len(st.Redirs) == 0
}

// loop reads a body until no state is left that it could start in, and returns those.
func (r *reader) loop(s state, body func(state)) state {
	outer := r.visited
	for r.visited = s; r.spend(1); s = r.visited {
		branch := r.branch
		body(s)
		if len(r.visited.dirs) > len(s.dirs)+2 || slices.Contains(r.visited.dirs, lost) {
			r.visited.dirs = []shell.Word{lost}
		}
		if r.visited.equal(s) && r.branch == branch {
			break
		}
	}
	r.visited = outer.or(s)
	return s
}

func (r *reader) forLoop(c *syntax.ForClause, s state) state {
	switch loop := c.Loop.(type) {
	case *syntax.CStyleLoop:
		return r.loop(r.arithmetic(loop.Init, s), func(s state) {
			r.visited = r.visited.or(r.arithmetic(loop.Post, r.statements(c.Do, r.arithmetic(loop.Cond, s)).either()))
		})
	case *syntax.WordIter:
		items := r.words(loop.Items, s)
		if !loop.InPos.IsValid() {
			items = []shell.Word{lost}
		}
		if c.Select || programs.SteeringVariable(loop.Name.Value) {
			r.note(loop, run)
		}
		return r.loop(s, func(s state) {
			for _, item := range items {
				r.statements(c.Do, s.with(loop.Name.Value, item))
			}
		})
	}
	return s
}

// redirect returns the file that it truncates, if any.
func (r *reader) redirect(redirect *syntax.Redirect, st *syntax.Stmt, s state) (emptied shell.Word) {
	target := r.value(redirect.Word, s)
	r.Plain.addRedirection(redirect, target)
	// {name}>file assigns, dash reads 10>file as an argument, and to dash "ls &>f rm x" is two commands.
	odd := redirect.N != nil && len(redirect.N.Value) > 1
	toInput := redirect.N == nil || redirect.N.Value == "0"
	use := programs.Write
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		if redirect.Op != syntax.WordHdoc {
			target = r.document(redirect, s)
		}
		if toInput {
			r.input = stream{words: []shell.Word{target}, text: true, origin: string(target)}
		}
		target = ""
	case syntax.RdrIn:
		use = programs.Read
		if toInput {
			r.input = stream{origin: string(target), file: target}
		}
	case syntax.DplIn, syntax.DplOut:
		if redirect.Op == syntax.DplIn {
			r.input = stream{origin: shell.Unknown}
		}
		if target.Is("0", "1", "2") || target == "-" && st.Cmd != nil && redirect.Pos().After(st.Cmd.End()) {
			target = ""
		} else {
			odd = true
		}
	case syntax.RdrAll, syntax.AppAll:
		odd = odd || st.Cmd != nil && !redirect.Pos().After(st.Cmd.End())
	}
	var d deed
	if odd {
		d.effects, r.Plain.spoilt = run, true
	}
	for _, word := range append(r.words([]*syntax.Word{redirect.Word}, s), target) {
		if target != "" {
			r.useFile(&d, programs.File{Path: word, Use: use}, s.dirs)
		}
	}
	if len(d.files) > 0 && use == programs.Write {
		r.addStep(programs.Call{Files: []programs.File{{Path: target, Use: use}}}, nil, redirect, s)
	}
	if d.effects != 0 || len(d.files) > 0 {
		r.record(redirect, Part{Effects: d.effects, Files: d.files, Reach: r.fileReach(d)})
	}
	if use == programs.Write && redirect.Op != syntax.AppOut && redirect.Op != syntax.AppAll {
		return target
	}
	return ""
}

func (r *reader) document(redirect *syntax.Redirect, s state) shell.Word {
	delimiter := redirect.Word.Lit()
	switch {
	case !redirect.ClosePos.IsValid() || !syntax.ValidName(strings.NewReplacer("-", "_", ".", "_").Replace(string(r.value(redirect.Word, s)))):
		r.note(redirect.Word, run) // shells differ on where it ends
		return lost
	case redirect.Hdoc == nil:
		return ""
	case delimiter == "" || strings.Contains(delimiter, `\`):
		return shell.Word(redirect.Hdoc.Lit())
	}
	if strings.Contains(r.textOf(redirect.Hdoc), "\\\n") {
		r.note(redirect.Word, run)
	}
	return r.value(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: redirect.Hdoc.Parts}}}, s)
}
