package programs

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/shell"
)

var (
	// conventional are the words with which the name of a task for testing, building, linting or formatting begins.
	conventional = strings.Fields(`test tests spec unit e2e integration lint linter eslint prettier stylelint ruff mypy clippy spotless ktlint checkstyle detekt
		build compile assemble bundle all check checks verify validate vet typecheck type types tsc fmt format formatting fix style tidy
		coverage cover cov bench benchmark ci generate gen codegen classes jar package precommit vitest jest pytest jacoco help
		biome oxlint knip tsgo pyright typegen typechecks pretest doctest shellcheck markdownlint actionlint spellcheck`)
	// telling are words that, anywhere in a task's name, say that it does more.
	telling = strings.Fields(`deploy publish release push upload ship migrate migration migrations seed reset drop destroy delete remove purge wipe nuke prune
		install uninstall sync promote rollout rollback apply provision live remote staging docker image send notify commit tag merge and then db key keys secret secrets load stress
		redeploy predeploy deployment unpublish reseed resetdb dropdb truncate teardown erase bump terraform`)
)

// isConventional reads names such as test, lint:fix, type-check, testDebugUnitTest and :app:build.
func isConventional(task Word) bool {
	if !task.Known() {
		return false
	}
	name := string(task)
	if strings.HasPrefix(name, ":") { // Gradle puts the project first
		name = name[strings.LastIndex(name, ":")+1:]
	}
	words := wordsOfName(name)
	if len(words) > 1 && words[0] == "fix" && !slices.Contains(conventional, words[1]) {
		return false // fix:lint, but not fix_orders
	}
	if n := len(words); (n == 2 || n == 3 && strings.Contains(name, ":"+words[1]+":")) && Word(words[1]).Is("test", "lint", "build", "typecheck", "fmt", "check", "format", "compile") && !NamesLiveSystem(task) {
		words[0], words[1] = words[1], words[0] // docs:build
	}
	forProduction := NamesLiveSystem(Word(strings.Join(words, " ")))
	return task.Is("docs", "doc", "db:generate", "prisma:generate", "pre-commit", "pre-push", "commit-msg") || len(words) > 0 && slices.Contains(conventional, words[0]) && (!forProduction || words[0] == "build") &&
		!slices.ContainsFunc(words, func(word string) bool { return slices.Contains(telling, word) })
}

// wordsOfName parts a name at its signs and its capitals, and gives the words in lower case.
func wordsOfName(name string) []string {
	var spaced strings.Builder
	for i, r := range name {
		if unicode.IsUpper(r) && i > 0 && !unicode.IsUpper(rune(name[i-1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// readTasks is for a runner whose operands are all tasks or settings, as make's are.
func readTasks(p *parser) {
	var tasks []Word
	for _, word := range p.Operands {
		if name, value, isSetting := strings.Cut(string(word), "="); !isSetting {
			if strings.Trim(name, "0123456789"+shell.AnyRun) != "" { // else it is the value of -j
				tasks = append(tasks, word)
			}
		} else if Word(name).Is("TEST", "TESTS", "PKG", "FILE") && isInert(Word(value)) && !strings.Contains(value, " ") {
			p.passesOn([]Word{Word(value)})
		} else if !HarmlessVariable(name, Word(value)) && !IsSwitch(word) || !isInert(Word(value)) {
			p.unknown()
		}
	}
	for _, task := range tasks {
		// In Maven and Gradle these names have fixed meanings. The clean of a Makefile may remove anything.
		fixed := Word(p.Path[0]).Is("mvn", "mvnw", "gradle", "gradlew")
		if Word(p.Path[0]).Is("gradle", "gradlew") && !task.HasPrefix(":") && strings.Contains(string(task), ":") {
			task = ":" + task // a Gradle project's name needs no colon before it
		}
		switch {
		case isConventional(task) || fixed && task.Is("clean", "spotless:apply", "spotlessApply", "dependency:tree", "dependencies", "tasks", "projects"):
			p.Effects |= build
		case fixed && task == "install":
			p.Effects |= build | install
		case fixed && (task == "deploy" || task.HasPrefix("publish") || task.HasPrefix("release:")):
			p.Effects |= publish | run
		default:
			p.Effects |= run
		}
	}
	if tasks == nil {
		p.Effects |= build
		return
	}
	p.Name += " " + shell.Quote(tasks)
	if !shell.Join(tasks).Known() {
		p.Name = ""
	}
}

// isInert reports a word that stays one word of text when a runner pastes it into a command line.
func isInert(word Word) bool {
	return !word.Expands() && !strings.ContainsAny(string(word), ";&|<>`$()\n'\"\\")
}

// readPackageScript is for a runner whose first operand is the task, and the others that task's arguments.
func readPackageScript(p *parser) {
	if len(p.Operands) == 0 {
		if p.Effects == 0 && len(p.all) == 0 && p.Path[0] == "yarn" { // it installs what is declared
			p.Effects = build
		} else if p.Effects == 0 && len(p.Path) == 2 && Word(p.Path[0]).Is("npm", "pnpm", "bun") { // it lists the scripts
			p.Effects = read
		} else if p.Effects == 0 {
			p.unknown()
		}
		return
	}
	task, args := p.Operands[0], p.Operands[1:]
	if p.command.Does == "build" { // the subcommand is the task, as in npm test
		p.passesOn(p.Operands)
		return
	}
	p.Effects &^= build
	switch tool := lookUp(string(task)); {
	case tool != nil && (tool.isDevelopmentTool() || task == "tsx") && Word(p.Path[0]).Is("yarn", "pnpm", "bun"): // these also run a dependency's program
		p.Commands = append(p.Commands, p.Operands)
	case isConventional(targetOf(task, p.Path[0])):
		p.Effects |= build
		p.passesOn(args)
		p.Name += " " + string(task)
	default:
		p.runsFile(p.Operands)
	}
}

func (c *command) isDevelopmentTool() bool {
	return c.Does == "build" || c.children != nil || Word(c.name).Is("cross-env", "rimraf", "del-cli", "shx")
}

// readTargets is for nx run-many, whose -t takes every word up to the next option.
func readTargets(p *parser) {
	targets := strings.FieldsFunc(string(shell.Join(slices.Concat(p.values("-t"), p.Operands))), func(r rune) bool { return r == ',' || r == ' ' })
	if len(targets) == 0 || slices.ContainsFunc(targets, func(target string) bool { return !isConventional(Word(target)) }) {
		p.unknown()
		return
	}
	p.Effects, p.Name = p.Effects|build, p.Name+" "+strings.Join(targets, " ")
}

// targetOf leaves out the project that nx puts before a task, as in web:test.
func targetOf(task Word, runner string) Word {
	if _, target, found := strings.Cut(string(task), ":"); found && runner == "nx" {
		return Word(target)
	}
	return task
}

// readInterpreter is for python, node and the like. What they run is not known, unless it is a module that the table has.
func readInterpreter(p *parser) {
	modules := p.values("-m")
	switch {
	case len(modules) > 0 && programOfModule(modules[0]) != "":
		p.Commands = append(p.Commands, slices.Concat([]Word{programOfModule(modules[0])}, p.Operands))
	case p.Path[0] == "node" && len(p.Operands) > 0 && !p.has("-c") && programOfScript(p.Operands[0]) != "":
		p.Commands = append(p.Commands, slices.Concat([]Word{programOfScript(p.Operands[0])}, p.Operands[1:]))
	case p.Path[0] == "python" && len(p.Operands) == 0 && p.readsData(p.values("-c")):
		p.Effects |= read
	case len(modules) > 0:
		p.runsFile(slices.Concat(modules[:1], p.Operands))
	case p.has("--run") && p.Path[0] == "node":
		p.Commands = append(p.Commands, slices.Concat([]Word{"npm", "run"}, p.values("--run"), p.Operands))
	case len(p.Operands) > 1 && p.Operands[0] == "artisan" && p.Operands[1] == "test":
		p.Effects, p.Name = p.Effects|build, p.Name+" artisan test"
		p.passesOn(p.Operands[2:])
	case p.has("--test", "--check"):
		p.Effects |= build
		p.use(Load, p.Operands...)
	case len(p.Operands) > 1 && strings.HasSuffix(string(p.Operands[0]), "manage.py") && p.Operands[1].Is("test", "check", "makemigrations", "showmigrations"):
		p.Effects |= build
		p.use(Load, p.Operands[0])
		p.passesOn(p.Operands[2:])
		p.Name += " " + shell.Quote(p.Operands[:2])
	case p.Path[0] == "node" && len(p.Options) == 1 && len(p.Operands) == 0 && jsonField().MatchString(string(p.Options[0].Value)) && p.has("-c"):
		p.Effects |= read
		p.use(Read, wordsOfCode(p.values("-c"))[0])
	case p.has("-c") || len(p.Operands) == 0:
		p.unknown()
		p.use(List, wordsOfCode(p.values("-c"))...)
	default:
		p.runsFile(p.Operands)
	}
}

// jsonField is the idiom node -p "require('./package.json').version".
var jsonField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:console\.log|JSON\.stringify|Object\.keys)\()*require\(['"]\./[\w./@-]+\.json['"]\)(?:\??\.\w+)*(?:, ?null, ?\d)?\)*;?$`)
})

// wordsOfCode returns the quoted texts in a program, which may be the names of files.
func wordsOfCode(programs []Word) (words []Word) {
	for i, piece := range strings.Split(strings.ReplaceAll(string(shell.Join(programs)), `"`, "'"), "'") {
		if i%2 == 1 && !Word(piece).Expands() {
			words = append(words, Word(piece))
		}
	}
	return words
}

// readPackages tells installing what the project declares from adding to it.
func readPackages(p *parser) {
	declared := func(w Word) bool { return w == "." || w.HasPrefix(".[") || w.HasPrefix("./") }
	for _, name := range slices.Concat(p.Operands, p.values("-e")) {
		if declared(name) {
			p.use(Load, Word(strings.Split(string(name), "[")[0]))
		} else {
			p.Effects |= install
		}
	}
	if !p.Effects.Has(config.EffectInstall) {
		p.Effects |= build
	}
}

// readGo notes the flags with which the linker or the compiler runs another program.
func readGo(p *parser) {
	for _, flags := range p.values("-ldflags", "-gcflags") {
		if slices.ContainsFunc(strings.Fields(string(flags)), func(flag string) bool {
			return Word(flag).OpensWithExpansion() || Word(flag).IsOption() && !Word(flag[:2]).Is("-s", "-w", "-X", "-N", "-m") && flag != "-l"
		}) {
			p.unknown()
		}
	}
}

// readCargo checks what follows "--", which goes to the tests, the linter or the formatter.
func readCargo(p *parser) {
	if p.afterDashes > 0 {
		p.passesOn(p.Operands[p.afterDashes-1:])
	}
}

// readProgram is for go run and cargo run.
func readProgram(p *parser) {
	if p.Path[0] == "cargo" || len(p.Operands) == 0 {
		p.Effects, p.Name = p.Effects|run, p.Name+" …"
		p.use(List, p.Operands...)
		return
	}
	if strings.Contains(string(p.Operands[0]), "@") {
		p.Effects |= install
	}
	p.runsFile(p.Operands)
}

func readWorkspace(p *parser) {
	p.again(slices.Concat([]Word{"yarn"}, p.Operands[min(1, len(p.Operands)):]))
}

func readTox(p *parser) {
	for name := range strings.FieldsFuncSeq(string(shell.Join(p.values("-e"))), func(r rune) bool { return r == ',' || r == ' ' }) {
		if first, rest, _ := strings.Cut(name, "-"); strings.TrimRight(first, "0123456789.") == "py" {
			name = "test-" + rest // py312-django42
		}
		if !isConventional(Word(name)) {
			p.unknown()
		}
	}
	if len(p.Operands) > 0 && p.afterDashes != 1 {
		p.unknown()
	}
	p.passesOn(p.Operands)
}

// readEnvironment is for uv run and its like. Some of them also run the project's tasks by name.
func readEnvironment(p *parser) {
	if len(p.Commands) == 0 {
		p.unknown()
	} else if p.has("-m") {
		p.Commands[0] = slices.Concat([]Word{"python", "-m"}, p.Operands)
	} else if task := p.Operands[0]; isConventional(task) && !strings.ContainsAny(string(task), "./") && (task == "test" || lookUp(string(task)) == nil) {
		p.Commands, p.Effects, p.Name = nil, p.Effects|build, p.Name+" "+string(task)
		p.passesOn(p.Operands[1:])
	}
}

// readPytest lets -p turn a plugin off, but not load one. To unittest it is a pattern.
// It also notes where --cov-report=TYPE:PLACE writes; after a terminal's type stands a modifier.
func readPytest(p *parser) {
	for _, report := range p.values("--cov-report") {
		kind, place, found := strings.Cut(string(report), ":")
		if !Word(kind).Known() {
			p.unknown()
		} else if found && !strings.HasPrefix(kind, "term") {
			p.use(WriteTree, Word(place))
		}
	}
	for _, setting := range p.values("-o") {
		if !setting.Is("addopts=", "log_cli=true", "log_cli=1") && !setting.HasPrefix("log_cli_level=") && !setting.HasPrefix("asyncio_mode=") {
			p.unknown() // others add options, or name files
		}
	}
	if p.Path[0] != "unittest" && slices.ContainsFunc(p.values("-p"), func(plugin Word) bool { return !plugin.HasPrefix("no:") }) {
		p.unknown()
	}
}

// readUpdate tells an update within the declared range from one to a version that it names.
func readUpdate(p *parser) {
	if slices.ContainsFunc(p.Operands, func(w Word) bool {
		return w.Expands() || strings.ContainsAny(strings.TrimPrefix(string(w), "@"), "@=:")
	}) {
		p.Effects |= install
	}
}

// readGoGet knows that go get of the project's own packages adds nothing that they do not import.
func readGoGet(p *parser) {
	if p.has("-tool") || slices.ContainsFunc(p.Operands, func(w Word) bool { return !w.Is(".", "all") && !w.HasPrefix("./") }) {
		p.Effects |= install
	} else {
		p.Effects |= build
	}
}

// readMiseExec notes the tools that stand before the command, and are installed if they are missing.
func readMiseExec(p *parser) {
	if dashes := slices.Index(p.Operands, "--"); dashes > 0 && p.afterDashes == 0 && len(p.Commands) == 1 {
		p.Effects, p.Commands[0] = p.Effects|install, p.Operands[dashes+1:]
	}
}
