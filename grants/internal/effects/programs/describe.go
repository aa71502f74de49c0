package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/shell"
)

// Describe says what the simple command does. words[0] is the program.
func Describe(words []Word) Call {
	call := describe(words, 0)
	if slices.ContainsFunc(words[1:], isRehearsal) {
		call.Name = "" // a yes to trying something out must not cover doing it
	}
	return call
}

// isRehearsal reports an option with which programs commonly do nothing for real.
func isRehearsal(word Word) bool {
	name, _, _ := strings.Cut(strings.ToLower(string(word)), "=")
	return strings.Contains(name, "dry") && word.IsOption() ||
		Word(name).Is("dry_run", "-h", "--help", "--version", "--check", "--noop", "--preview", "--plan", "--simulate", "--what-if", "--validate", "--list")
}

func describe(words []Word, depth int) Call {
	dir, name := path.Split(string(words[0]))
	program := lookUp(string(shell.ProgramName(words[0])))
	if program == nil || !words[0].Known() {
		return describeUnlisted(words)
	}
	p := parser{Call: Call{Known: true, Exact: true, Path: []string{program.name}}, command: program, typed: words[0], depth: depth, args: words[1:]}
	p.parse()
	if p.Form == nil {
		p.Form = p.ownWords(words)
	}
	switch {
	case name != strings.ToLower(name):
		p.unknown()
	case dir == "" || shell.IsSystemDir(dir):
	case isProjectTool(dir, name):
		p.Effects |= build
		p.use(Load, Word(dir))
	default: // another program of that name, which may well do what the real one does
		p.unknown()
		p.use(List, words[0])
	}
	if !p.Exact || p.command.Exact || p.has("-n") && Word(program.name).Is("git", "make", "gmake") {
		p.Name = ""
	}
	return p.Call
}

// isProjectTool reports a program that the project's own dependencies or wrappers provide.
func isProjectTool(dir, name string) bool {
	isStub := Word(dir).Is("bin/", "./bin/") && Word(name).Is("rspec", "rubocop", "brakeman", "bundle", "rake", "rails", "phpunit")
	return isStub || name == "gradlew" || name == "mvnw" || slices.ContainsFunc([]string{"/node_modules/.bin/", "/.venv/bin/", "/venv/bin/", "/env/bin/", "/vendor/bin/"},
		func(tools string) bool { return strings.HasSuffix("/"+dir, tools) })
}

func describeUnlisted(words []Word) Call {
	c := Call{Effects: run, Form: words}
	c.use(List, words...)
	if subcommands := leadingNames(words[1:]); len(subcommands) > 0 && words[0].Known() {
		c.Name = shell.Quote(words[:1+len(subcommands)])
	} else if words[0].Known() {
		c.Name = shell.Quote(words[:1]) + " …" // no subcommand, which is not the same as any
	}
	if dir, name := path.Split(string(words[0])); len(words) == 2 && words[1].Is("--help", "--version") && words[0].Known() && isProjectTool(dir, name) {
		c.Effects = build
		c.use(Load, Word(dir))
	}
	return c
}

// leadingNames returns the first words, as long as they could be subcommands.
func leadingNames(words []Word) []Word {
	if end := slices.IndexFunc(words, isNoSubcommand); end >= 0 {
		return words[:end]
	}
	return words
}

// isNoSubcommand reports an option, a number, a file or an expression.
func isNoSubcommand(w Word) bool {
	return w == "" || !unicode.IsLetter(rune(w[0])) || strings.ContainsFunc(string(w), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_:", r)
	})
}

// parser reads a command's words by its entry in the table.
type parser struct {
	Call
	command *command
	// typed is the program's name as it was given.
	typed Word
	depth int
	// args are the words that are left, and all those that follow the last subcommand.
	args, all []Word
	// afterDashes is how many operands came before "--", plus one. It is zero if there was none.
	afterDashes int
	// texts are the words of the options that the table calls text, each by how many words follow it.
	texts []int
}

func (p *parser) parse() {
	p.all = p.args
	for len(p.args) > 0 && p.command.Reader != "find" && p.command.Reader != "test" {
		if len(p.all) == 1 && p.asksAboutItself(p.args[0]) {
			p.Effects, p.Name = p.Effects|read, strings.Join(p.Path, " ")+" "+string(p.args[0])
			return
		}
		switch word := p.next(); {
		case len(p.Path) == 1 && p.Path[0] == "cargo" && word.Known() && word.HasPrefix("+") && !strings.Contains(string(word), "/"): // only chooses a toolchain
		case word == "--":
			p.afterDashes = len(p.Operands) + 1
			p.takeRest()
		case word.IsOption():
			left, known := len(p.args), len(p.Options)
			p.option(word)
			for ; left >= len(p.args) && !slices.ContainsFunc(p.Options[known:], p.matters); left-- {
				p.texts = append(p.texts, left)
			}
		default:
			p.operand(word)
		}
	}
	p.conclude()
	if p.Path[0] == "git" {
		p.checkGitSettings()
	}
}

// matters is false for an option that only words or shows what is done, such as a title.
func (p *parser) matters(o Option) bool {
	found := p.command.option(o.Name)
	return found == nil || !slices.Contains(found.meanings, "text")
}

func (p *parser) ownWords(words []Word) (own []Word) {
	for i, word := range words {
		left := len(words) - 1 - i
		if i > 0 && len(p.Commands) == 1 && left < len(p.Commands[0]) && word == p.Commands[0][0] {
			break
		}
		if _, isText := slices.BinarySearchFunc(p.texts, left, func(a, b int) int { return b - a }); !isText {
			own = append(own, word)
		}
	}
	for _, option := range p.Options {
		if !p.matters(option) && Word(p.command.name).Is("edit", "update") { // which text it replaces does matter
			own = append(own, Word(option.Name))
		}
	}
	return own
}

// asksAboutItself reports the option with which a program only prints its help or its version.
func (p *parser) asksAboutItself(word Word) bool {
	program := Word(strings.Join(p.Path, " "))
	return word.Is("--help", "--version") || word == "-h" && slices.Contains(ownHelp, p.Path[0]) || word == "-v" && program.Is("npm", "pnpm", "yarn", "bun", "node", "mvn", "mvnw", "gradle", "gradlew") ||
		program == "brew" && word.Is("--prefix", "--cellar", "--repository") || program == "rustc" && word == "-vV" || program == "cargo" && word == "--list" ||
		word == "-V" && program.Is("python", "pip", "cargo", "rustc", "uv", "ruff", "poetry", "rustup")
}

// again reads the command as another spelling of it.
func (p *parser) again(words []Word) {
	if p.depth >= shell.MaxDepth {
		p.unknown()
		return
	}
	dirs, exact := p.Dirs, p.Exact || p.Path[0] == "tar"
	p.Call = describe(words, p.depth+1)
	p.Dirs, p.Form = append(dirs, p.Dirs...), nil
	if !exact {
		p.unknown()
	}
}

func (p *parser) next() Word {
	word := p.args[0]
	p.args = p.args[1:]
	return word
}

func (p *parser) takeRest() { p.Operands, p.args = append(p.Operands, p.args...), nil }

func (p *parser) operand(word Word) {
	// After an unknown option, the operands so far may have been its value.
	if child := p.command.children[string(word)]; child != nil && (len(p.Operands) == 0 || !p.Exact) {
		p.command, p.Path, p.all, p.Operands = child, append(p.Path, child.name), p.args, nil
		return
	}
	if word.OpensWithExpansion() || word.Splits() {
		p.mayBeOption()
	}
	p.Operands = append(p.Operands, word)
	// What follows the start of another command is that command's.
	if roles := strings.Fields(p.command.Operands); len(p.Operands) == len(roles) && Word(roles[len(roles)-1]).Is("command", "rest") {
		p.takeRest()
	}
}

// mayBeOption takes a word that could be any option at its worst.
func (p *parser) mayBeOption() {
	if !p.command.tolerates("-") {
		p.unknown()
	}
	p.Effects |= p.command.optionEffects("-")
}

func (p *parser) option(word Word) {
	text, value, attached := strings.Cut(string(word), "=")
	if word.Splits() || Word(text).Expands() && (word.HasPrefix("--") || p.command.option(text[:min(2, len(text))]) == nil) {
		p.mayBeOption()
	}
	if found := p.command.option(text); found != nil && (len(text) > 2 || !attached) {
		p.apply(found, Word(value), attached)
		return
	}
	if _, isOutput := outputUse(text); isOutput && p.command.Open && !attached && len(p.args) > 0 && !p.args[0].IsOption() {
		value = string(p.next())
	}
	if word.HasPrefix("--") || lookUp(p.Path[0]).Whole || p.command.tolerates(text) && !p.command.tolerates("-") {
		p.unlisted(text, Word(value))
		return
	}
	for i := 1; i < len(word); i++ {
		name := "-" + string(word[i:i+1])
		found := p.command.option(name)
		switch {
		case found == nil && unicode.IsDigit(rune(word[i])) && p.command.option("-#") != nil:
		case found == nil && p.command.Open && strings.Contains(string(word[i:]), "/"): // a path, as in -I/srv
			p.unlisted(name, word[i+1:])
			return
		case found == nil:
			p.unlisted(name, "")
		case found.value != "" && i+1 < len(word):
			p.apply(found, Word(strings.TrimPrefix(string(word[i+1:]), "=")), true)
			return
		default:
			p.apply(found, "", false)
		}
	}
}

func (p *parser) unlisted(name string, value Word) {
	p.Options = append(p.Options, Option{name, value})
	if value != "" {
		p.use(List, value)
	}
	if p.command.Open {
		p.passesOn([]Word{Word(name) + "=" + value})
	} else if !p.command.tolerates(name) {
		p.unknown()
	}
	// Many programs take the start of a long option for all of it.
	for full, found := range p.command.options {
		if len(name) > 2 && strings.HasPrefix(full, name) && len(found.meanings) > 0 {
			p.unknown()
			p.Effects |= p.command.optionEffects(full)
			if slices.Contains(found.meanings, "script") {
				p.take("script", value)
			}
		}
	}
}

func (p *parser) apply(found *option, value Word, attached bool) {
	if found.value == "=" && !attached && len(p.args) > 0 {
		value = p.next()
		if value.Splits() {
			p.mayBeOption()
		}
	}
	if !slices.ContainsFunc(found.meanings, func(meaning string) bool { return Word(meaning).IsOption() }) {
		p.Options = append(p.Options, Option{found.name, value})
	}
	for _, meaning := range found.meanings {
		switch {
		case Word(meaning).IsOption(): // it is short for others
			p.apply(p.command.option(meaning), "", true)
		case meaning == "last":
			p.takeRest()
		case isEffect(meaning):
			p.Effects |= config.SetOf(meaning)
			p.Exact = p.Exact && meaning != "run"
		default:
			p.take(meaning, value)
		}
	}
}

// take gives an operand, or an option's value, its role.
func (p *parser) take(role string, word Word) {
	switch file, isFile := fileRoles[role]; {
	case isFile:
		file.Path = word
		p.Files = append(p.Files, file)
	case role == "dir":
		p.Dirs = append(p.Dirs, word)
	case role == "script":
		p.Scripts = append(p.Scripts, word)
	case role == "pattern":
		if !word.HasPrefix("!") && !word.HasPrefix(":") { // those leave files out
			p.use(List, shell.Wild(word))
		}
	case role == "variable":
		p.Variables = append(p.Variables, string(word))
	case role == "text" || role == "rest":
		if strings.ContainsAny(string(word), shell.AnyRun+shell.AnyOne) { // the shell makes files' names of it
			p.use(List, word)
		}
	default: // "none"
		p.unknown()
		p.use(List, word)
	}
}

func (p *parser) conclude() {
	c := p.command
	does, operands := c.Does, c.Operands
	for _, variant := range c.When {
		if p.meets(variant.Has) {
			does, operands = cmp.Or(variant.Does, does), cmp.Or(variant.Operands, operands)
			break
		}
	}
	p.Name = shell.Quote(p.typedPath())
	if does == "" && operands == "" && c.Reader == "" { // a group of subcommands, and this is none of them
		p.unlistedSubcommand()
		return
	}
	p.Effects |= config.SetOf(strings.Fields(does)...)
	if p.Effects.Has(config.EffectRun) {
		p.Name = ""
	}
	p.SwitchesBranch = c.Switches && p.Effects != read
	p.assign(strings.Fields(cmp.Or(operands, "name...")))
	p.Prints = c.Prints
	if c.Prints == Paths {
		p.Found = p.foundInFiles()
	}
	if c.Reader != "" {
		readers[c.Reader](p)
	}
}

func (p *parser) unlistedSubcommand() {
	if p.asksForHelp() {
		p.Effects, p.Exact, p.Name = read, true, p.Name+" help"
		return
	}
	p.Effects |= run
	p.use(List, p.Operands...)
	if names := leadingNames(p.Operands); len(names) > 0 {
		p.Name += " " + shell.Quote(names)
	} else if len(p.Operands) > 0 || len(p.command.children) > 0 {
		p.Name = ""
	}
}

// ownHelp are the programs that answer -h, and --help after any subcommand, by themselves. Others, such as cargo and pdm, may hand it to a script.
var ownHelp = strings.Fields(`git gh glab docker podman kubectl oc helm terraform tofu go uv pip poetry ruff biome brew conda rustup playwright pre-commit prek fly wrangler vercel prisma`)

// asksForHelp reports words such as "discussion list --help", "help run" or "version", and nothing else after the program.
func (p *parser) asksForHelp() bool {
	names := leadingNames(p.all)
	rest := shell.Join(p.all[len(names):])
	return len(names) > 0 && p.Effects&^run == 0 && len(p.Options) == len(p.all)-len(names) && slices.Contains(ownHelp, p.Path[0]) &&
		(rest == "--help" || rest == "" && (names[0] == "help" || len(names) == 1 && names[0] == "version"))
}

// meets reads a condition such as "-d|-r +*". Each word must hold: it lists options, or else is a glob for some operand.
func (p *parser) meets(condition string) bool {
	for need := range strings.FieldsSeq(condition) {
		matches := func(operand Word) bool { return need[0] != '-' && shell.Glob(need, string(operand)) }
		if !p.has(strings.Split(need, "|")...) && !slices.ContainsFunc(p.Operands, matches) {
			return false
		}
	}
	return true
}

// assign gives the operands their roles. The role that ends in "..." takes all that the others leave.
func (p *parser) assign(roles []string) {
	left := p.Operands
	for i, role := range roles {
		role, repeats := strings.CutSuffix(role, "...")
		count := min(1, len(left))
		switch {
		case role == "command":
			if len(left) > 0 {
				p.Commands = append(p.Commands, left)
			}
			// One of the wrapper's own words may turn out to be several, of which the second is then the command.
			if own := p.all[:max(len(p.all)-len(left), 0)]; slices.ContainsFunc(own, func(w Word) bool { return strings.ContainsAny(string(w), shell.AnyRun+shell.AnyOne) }) {
				p.unknown()
			}
			return
		case repeats || role == "rest":
			count = max(len(left)-len(roles[i+1:]), 0)
		}
		if count == 0 && repeats && p.command.Here {
			p.take(role, ".")
		}
		for _, word := range left[:count] {
			p.take(role, word)
		}
		left = left[count:]
	}
	for _, word := range left {
		p.take("none", word)
	}
}

// foundInFiles is for a command that prints the paths of files beneath those that it is given.
func (p *parser) foundInFiles() (found []Word) {
	for _, file := range p.Files {
		found = append(found, file.Path, file.Path+"/"+Deep+"/"+shell.AnyRun)
	}
	if found == nil {
		return []Word{"./" + Deep + "/" + shell.AnyRun}
	}
	return found
}

// readers hold what a table cannot say. Each runs after the entry's own fields have been applied.
var readers map[string]func(*parser)

func init() {
	readers = map[string]func(*parser){
		"copy": readCopy, "find": readFind, "grep": readGrep, "ag": readAg, "sed": readSed, "awk": readAwk, "tar": readTar, "chmod": readChmod, "dd": readDd, "jq": readJq,
		"test": readTest, "printf": readPrintf, "printenv": readPrintenv, "env": readEnv, "xargs": readXargs, "shell": readShell, "source": readSource,
		"git show": readGitShow, "git checkout": readGitCheckout, "git push": readGitPush, "git fetch": readGitFetch, "git config": readGitConfig,
		"git clone": readGitClone, "api": readAPI, "curl": readCurl, "cloud": readCloud, "kubectl get": readKubectlGet,
		"tasks": readTasks, "script": readPackageScript, "tool": readTool, "interpreter": readInterpreter, "packages": readPackages,
		"date": readDate, "mktemp": readMktemp, "set": readSet, "rsync": readRsync, "wget": readWget, "container": readContainer,
		"git ls-files": readGitFiles, "git stash": readGitStash, "go": readGo, "program": readProgram, "workspace": readWorkspace,
		"tox": readTox, "pytest": readPytest, "filter": readFilter, "environment": readEnvironment, "version": readVersion, "compose": readCompose,
		"cargo": readCargo, "targets": readTargets, "joined": readJoined, "list": readList, "perl": readPerl, "fd": readFd, "kill": readKill, "sql": readSQL, "update": readUpdate, "go get": readGoGet, "mise exec": readMiseExec, "diff": readDiff, "tee": readTee,
	}
}
