package programs

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mayi/mayi/grants/internal/shell"
)

// readCopy finds where cp, mv, ln and install write. The last operand may be a file or a folder.
func readCopy(p *parser) {
	sources, target := p.Operands, Word(".")
	if folders := p.values("-t"); len(folders) > 0 {
		target = folders[len(folders)-1]
	} else if len(sources) > 1 {
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	use, written := Read, Write
	switch {
	case p.Path[0] == "mv" && target.HasPrefix("/dev/"):
		use = RemoveTree
	case p.Path[0] == "mv":
		use, written = Move, WriteTree
	case p.Path[0] == "ln" || p.has("-s", "-l"):
		use = Move // whatever is later written through the link goes there
	case p.has("-r"):
		use, written = ReadTree, WriteTree
	}
	for _, source := range sources {
		if p.has("-s") && !source.HasPrefix("/") && !source.HasPrefix("~") { // it is seen from the link's folder
			p.use(use, Word(path.Dir(string(target)))+"/"+source)
		} else {
			p.use(use, source)
		}
		if p.Path[0] == "mv" && (target == "/tmp" || target.HasPrefix("/tmp/")) { // which does not keep it
			p.use(Remove, source)
		}
		within := File{Path: target + "/" + Word(path.Base(string(source))), Use: written}
		within.Keeps = len(path.Ext(string(target))) > 1 // the target is then a file, and no folder
		p.Files = append(p.Files, within)
	}
	if !target.Is(".", "..") && !strings.HasSuffix(string(target), "/") && !p.has("-t") {
		p.use(written, target)
	}
}

var (
	findValued = strings.Fields(`-type -xtype -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -size -newer -newermt -anewer -cnewer -user -group
		-uid -gid -perm -links -inum -samefile -regex -iregex -regextype -lname -fstype -printf -path -ipath -wholename -name -iname`)
	findFlags = strings.Fields(`( ) ! , -not -a -and -o -or -print -print0 -ls -prune -quit -empty -true -false -depth -xdev -mount -daystart -readable
		-writable -executable -nouser -nogroup -P -E -x -s`)
)

// readFind works out what find may find: beneath its starting points, the names that its tests leave.
func readFind(p *parser) {
	var starts, names []Word
	for len(p.args) > 0 && !p.args[0].IsOption() && !p.args[0].Is("(", "!") {
		starts = append(starts, p.next())
	}
	if starts == nil {
		starts = []Word{"."}
	}
	p.touch(List, starts...)
	p.Search = new(Search)
	// A name narrows the result only if every way through the expression passes one.
	narrows, previous := true, Word("")
	found := func() (paths []Word) {
		if !narrows || names == nil {
			names = append(names, shell.AnyRun)
		}
		for _, start := range starts {
			for _, name := range names {
				paths = append(paths, start+"/"+Deep+"/"+name)
			}
		}
		return paths
	}
	for p.Prints = Paths; len(p.args) > 0 && len(starts)*len(names) < 256; {
		word := p.next()
		switch {
		case word.Is("-name", "-iname") && len(p.args) > 0 && !previous.Is("!", "-not") && !p.args[0].Splits():
			names = append(names, shell.Wild(p.next()))
		case word.Is("-o", "-or", ","):
			narrows = narrows && names != nil && len(p.args) > 0 && p.args[0].Is("-name", "-iname")
		case word == "(":
			narrows = narrows && !previous.Is("!", "-not")
		case word.Is(findValued...) && len(p.args) > 0 && !p.args[0].Splits():
			if value := p.next(); word == "-printf" {
				p.Prints = Anything
			} else if previous.Is("!", "-not") && word.Is("-name", "-iname") && !slices.Contains(p.all, "-o") {
				p.Search.Exclude = append(p.Search.Exclude, value)
			} else if strings.HasSuffix(string(word), "path") && !previous.Is("!", "-not") && !slices.Contains(p.args, "-prune") {
				p.use(List, shell.Wild(value))
			}
		case word == "-delete":
			p.use(RemoveTree, found()...)
		case word.Is("-exec", "-execdir", "-ok", "-okdir"):
			p.Prints = Anything
			p.findRuns(found(), word != "-exec")
		case word.Is("-fprint", "-fprint0", "-fls", "-fprintf") && len(p.args) > 0:
			p.use(Write, p.next())
		case !word.Is(findFlags...):
			p.unknown()
		}
		previous = word
	}
	if len(p.args) > 0 || slices.ContainsFunc(starts, Word.Expands) {
		p.unknown()
	}
	p.Found = found()
}

func (p *parser) findRuns(found []Word, elsewhere bool) {
	var words []Word
	for len(p.args) > 0 {
		word := p.next()
		if word == ";" || word == "+" && len(words) > 0 && words[len(words)-1] == "{}" {
			break
		}
		words = append(words, word)
	}
	if len(words) == 0 || elsewhere {
		p.unknown()
	}
	if len(words) > 0 {
		p.Commands = append(p.Commands, Feed(words, "{}", found)...)
	}
}

// Feed returns a command for each of the values, which takes the place of the placeholder.
func Feed(words []Word, placeholder Word, values []Word) (commands [][]Word) {
	for _, value := range values {
		fed := make([]Word, len(words))
		for i, word := range words {
			fed[i] = Word(strings.ReplaceAll(string(word), string(placeholder), string(value)))
		}
		commands = append(commands, fed)
	}
	return commands
}

// readFd finds the command that fd runs on what it finds, which may be any file.
func readFd(p *parser) {
	at := slices.IndexFunc(p.all, func(w Word) bool { return w.Is("-x", "-X", "--exec", "--exec-batch") })
	if at < 0 || at == len(p.all)-1 {
		return
	}
	command := p.all[at+1:]
	if !strings.Contains(string(shell.Join(command)), "{}") {
		command = slices.Concat(command, []Word{"{}"})
	}
	p.Commands = Feed(command, "{}", []Word{"./" + Deep + "/" + shell.AnyRun})
}

// sedCommand is one command that neither writes, reads nor runs anything: an address, then
// s or y with the delimiter / | # , : @ ! % or ~, a letter that stands alone, or a, i or c with its text.
var sedCommand = sync.OnceValue(func() *regexp.Regexp {
	// Versions of sed differ on whether a delimiter ends a bracket expression, so none may stand in one.
	pattern := func(d string) string {
		return `(?:[^\\\n\[` + d + `]|\\.|\[\^?\]?(?:\[:\w+:\]|[^\]\[\n` + d + `])*\])*`
	}
	address := `(?:[0-9\x02]+(?:~\d+)?|[+~]\d+|\$|/` + pattern("/") + `/[IM]?)`
	commands := []string{`[pdnNPDhHgGxlz={}]`, `[qQ]\d*`, `[aic](?:[^\\\n]|\\(?s:.))*`}
	for _, d := range []string{"/", `\|`, "#", ",", ":", "@", "!", "%", "~"} {
		commands = append(commands, `[sy]`+d+pattern(d)+d+`(?:[^\\\n`+d+`]|\\(?s:.))*`+d+`[gpiImM0-9]*[ \t]*(?:[;\n}]|$)`)
	}
	return regexp.MustCompile(`^[\s;]*(?:` + address + `(?:\s*,\s*` + address + `)?)?\s*!?\s*(?:` + strings.Join(commands, "|") + `)[\s;]*`)
})

func readSed(p *parser) {
	scripts, files := p.values("-e"), p.Operands
	if p.has("-i") && len(files) > 0 && files[0] == "" { // the suffix that BSD's -i takes
		files = files[1:]
	}
	if scripts == nil && !p.has("-f") && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	for _, script := range scripts {
		for rest := string(script); rest != ""; {
			command := sedCommand().FindString(rest)
			if command == "" || script.Expands() {
				p.unknown()
				break
			}
			rest = rest[len(command):]
		}
	}
	p.use(Read, files...)
	if p.has("-i") {
		p.use(Write, files...)
	}
	if strings.ContainsAny(string(shell.Join(p.values("-i"))), "/*") { // the backup then goes elsewhere
		p.unknown()
	}
}

// perlSubstitutions is a program of nothing but s/// or its like with |, # or !, without the flag e.
var perlSubstitutions = sync.OnceValue(func() *regexp.Regexp {
	var forms []string
	for _, d := range []string{"/", `\|`, "#", "!"} {
		forms = append(forms, `s`+d+`(?:(?:[^\\`+d+`]|\\(?s:.))*`+d+`){2}`)
	}
	return regexp.MustCompile(`^(?:\s*(?:` + strings.Join(forms, "|") + `)[gimsx]*\s*(?:;\s*|$))+$`)
})

// perlRuns finds what runs code within a pattern or a replacement: a block, or the subscript of a variable.
var perlRuns = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\([?*]+\{|(?:^|[^\\])(?:\\\\)*[$@][^\s\\/]*[{\[]|\\[NpP]\{`)
})

// readPerl knows Perl as a stand-in for sed.
func readPerl(p *parser) {
	scripts := p.values("-e")
	opensOddly := func(file Word) bool { return strings.ContainsAny(string(file), "|<>") } // -p opens a name such as "x|" as a command
	switch {
	case len(scripts) == 0 && len(p.Operands) > 0:
		p.runsFile(p.Operands)
	case len(scripts) != 1 || !p.has("-p") || !scripts[0].Known() || !perlSubstitutions().MatchString(string(scripts[0])) || perlRuns().MatchString(string(scripts[0])) ||
		slices.ContainsFunc(p.Operands, opensOddly) || strings.ContainsAny(string(shell.Join(p.values("-i"))), "/*"):
		p.unknown()
		p.use(List, slices.Concat(wordsOfCode(scripts), p.Operands)...)
	case p.has("-i"):
		p.use(Read, p.Operands...)
		p.use(Write, p.Operands...)
	default:
		p.use(Read, p.Operands...)
	}
}

// awkActs finds what lets an awk program run a command, or open a file: a pipe, or > after print.
var (
	awkActs = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`system|getline|ARGV|@|\\\n|print[^;}]*(?:>|["/#](?s:.*)>)|(?:^|[^|])\|(?:[^|]|$)`)
	})
	awkString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`) })
	// awkBlurs finds a pattern or a comment that may hold a quotation mark, after which its strings cannot be told.
	awkBlurs   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/.*".*/|#.*"`) })
	awkPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*!?/[^/\\\["]*/`) })
)

func readAwk(p *parser) {
	if len(p.Operands) == 0 {
		return
	}
	program := p.Operands[0]
	code := awkPattern().ReplaceAllString(string(program), "")
	if !awkBlurs().MatchString(code) {
		code = awkString().ReplaceAllString(code, "0")
	}
	if !program.Known() || awkActs().MatchString(code) {
		p.unknown()
	}
	if strings.Contains(string(program), "ENVIRON") {
		p.Effects |= secret
	}
}

var jqEnvironment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$ENV|(?:^|[^.\w"])(?:str)?env\b`) })

// readJq notes a filter that prints the environment, or loads other files.
func readJq(p *parser) {
	for _, word := range p.Operands {
		if !word.HasPrefix(".env") && jqEnvironment().MatchString(string(word)) {
			p.Effects |= secret
		}
		if strings.Contains(string(word), "load(") || strings.Contains(string(word), "load_") || strings.Contains(string(word), "system") {
			p.unknown()
		}
	}
}

func readTar(p *parser) {
	if len(p.all) > 0 && !p.all[0].IsOption() && p.all[0].Known() { // the old form, as in tar xzf
		p.again(slices.Concat([]Word{"tar", "-" + p.all[0]}, p.all[1:]))
		return
	}
	archives, folders := p.values("-f"), p.values("-C")
	if len(folders) > 1 || strings.Contains(string(shell.Join(archives)), ":") { // host:file is fetched with rsh
		p.unknown()
	}
	folder := append(folders, ".")[0]
	switch {
	case p.has("-x"):
		p.use(Read, archives...)
		p.use(WriteTree, folder)
	case p.has("-c"):
		p.use(Write, archives...)
		for _, name := range p.Operands {
			p.use(ReadTree, name, folder+"/"+name)
		}
	case p.has("-t"):
		p.use(Read, archives...)
	default:
		p.unknown()
	}
}

// readChmod notes a mode that lets a program run as its owner.
func readChmod(p *parser) {
	files := p.Operands
	if !p.has("-x") && len(files) > 0 { // -x and the like are modes themselves
		mode := files[0]
		if strings.Contains(string(mode), "s") || len(mode) > 3 && strings.ContainsAny(string(mode[len(mode)-4:len(mode)-3]), "234567") || !mode.Known() {
			p.Effects |= control
		}
		files = files[1:]
	}
	if p.has("-R") {
		p.touch(WriteTree, files...)
	} else {
		p.touch(Write, files...)
	}
}

func readTee(p *parser) { p.Empties = !p.has("-a") }

func readDd(p *parser) {
	for _, word := range p.Operands {
		switch name, value, _ := strings.Cut(string(word), "="); {
		case name == "if":
			p.use(Read, Word(value))
		case name == "of":
			p.use(Write, Word(value))
		case !Word(name).Known():
			p.unknown()
		}
	}
}

// readList knows what ls prints, if that is only names: the matches of a wildcard, or those in one folder.
func readList(p *parser) {
	if p.Path[0] != "ls" || len(p.Operands) > 1 || slices.ContainsFunc(p.Options, func(o Option) bool { return !Word(o.Name).Is("-1", "-t", "-r", "-S", "-d") }) {
		return
	}
	p.Search = new(Search)
	switch operand := append(p.Operands, ".")[0]; {
	case operand.Expands():
	case p.has("-d") || !operand.Known() && path.Ext(string(operand)) != "":
		p.Prints, p.Found = Paths, []Word{operand}
	case strings.HasSuffix(string(operand), "/") && operand.Known() || operand == ".":
		p.Prints, p.Found = Paths, []Word{shell.AnyRun}
	}
}

// TempName is what mktemp prints.
const TempName Word = "/tmp/tmp.made-by-mktemp"

func readMktemp(p *parser) {
	made := TempName
	if folders := p.values("-p"); len(folders) > 0 {
		made = folders[len(folders)-1] + "/" + append(p.Operands, "tmp.XXXXXX")[0]
	} else if len(p.Operands) > 0 && !p.has("-t") {
		made = p.Operands[0]
	}
	p.use(Write, made)
	p.Prints, p.Found = Paths, []Word{made}
}

// readRsync tells a copy to another machine from one on this.
func readRsync(p *parser) {
	for i, word := range p.Operands {
		remote, last := strings.Contains(string(word), ":"), i == len(p.Operands)-1
		switch {
		case remote && last:
			p.Effects |= publish
		case last:
			p.use(WriteTree, word)
		case !remote:
			p.use(ReadTree, word)
		}
	}
}
