package programs

import (
	"github.com/mayi/mayi/grants/internal/shell"

	"path"
	"slices"
	"strings"
)

// inertSettings are the keys for git -c that name no program, file or place.
var inertSettings = strings.Fields(`COLOR.* USER.NAME USER.EMAIL CORE.QUOTEPATH CORE.AUTOCRLF CORE.ABBREV ADVICE.* INIT.DEFAULTBRANCH DIFF.RENAMES DIFF.NOPREFIX
	LOG.DATE PULL.REBASE REBASE.AUTOSTASH MERGE.CONFLICTSTYLE`)

// checkGitSettings holds for every subcommand, since -c comes before it.
func (p *parser) checkGitSettings() {
	for _, setting := range p.values("--set") {
		key, value, _ := strings.Cut(string(setting), "=")
		harmless := Word(key).Known() && among(inertSettings, key) ||
			Word(key).Is("core.pager", "core.editor", "sequence.editor", "commit.gpgsign") && Word(value).Is("", "cat", "true", "false", ":")
		if !harmless {
			p.Effects |= control
			p.unknown()
		}
	}
}

// readGitShow finds the file in REVISION:PATH, and the options after which the output is paths or hashes.
func readGitShow(p *parser) {
	for _, word := range slices.Concat(p.Operands, p.values("-L")) {
		if i := strings.LastIndex(string(word), ":"); i >= 0 {
			p.use(Read, word[i+1:])
		}
	}
	switch {
	case p.Path[1] == "diff" && p.has("--name-only"):
		p.Prints, p.Found, p.Search = Paths, []Word{"./" + Deep + "/" + shell.AnyRun}, &Search{SkipsIgnored: true, Silent: true}
	case slices.ContainsFunc(p.values("--format"), func(w Word) bool { return w.Is("%H", "%h", "format:%H", "format:%h") }):
		p.Prints = Names
	}
}

// readGitCheckout tells a switch of branches from the discarding of changes. Git goes by
// what exists; here, whatever could be a path is taken for one.
func readGitCheckout(p *parser) {
	switch {
	case p.has("-b", "-B", "--orphan") && p.afterDashes == 0:
	case p.afterDashes > 0 && len(p.Operands) >= p.afterDashes, len(p.Operands) > 1, len(p.Operands) == 1 && mayBePath(p.Operands[0]):
		p.Effects |= irreversible
	case len(p.Operands) == 1 && p.Operands[0].Known() && p.afterDashes == 0:
		p.MayRestore = p.Operands[0]
	}
}

var commonFolders = strings.Fields(`src lib app cmd pkg internal test tests docs scripts public packages config Makefile Dockerfile LICENSE README Gemfile
	frontend backend server client web api apps crates migrations components assets static templates examples tools vendor spec gradlew mvnw`)

func mayBePath(word Word) bool {
	if word == SomeName {
		return false
	}
	name := string(word)
	first, _, _ := strings.Cut(name, "/")
	isVersion := strings.Trim(path.Ext(name), ".0123456789x") == "" || strings.ContainsAny(path.Ext(name), "-~^")
	return !word.Known() || strings.ContainsAny(name, "*?[:") || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") ||
		strings.HasSuffix(name, "/") || !isVersion || slices.Contains(commonFolders, first) && (first == name || !Word(first).Is("docs", "test"))
}

// readGitPush knows that +REF forces, and :REF deletes.
func readGitPush(p *parser) {
	for _, word := range p.Operands {
		switch {
		case word.HasPrefix("+"):
			p.apply(p.command.option("--force"), "", true)
		case word.HasPrefix(":"):
			p.apply(p.command.option("--delete"), "", true)
		}
	}
	if len(p.Operands) > 0 && strings.ContainsAny(string(p.Operands[0]), ":/") { // an address, and no remote of the project's
		p.Name = ""
	}
	p.checkRemotes()
	p.Form = p.pushForm()
}

// pushForm names the remote, and each branch as it is called there.
func (p *parser) pushForm() []Word {
	form := p.typedPath()
	for _, option := range p.Options {
		if p.matters(option) && !Word(option.Name).Is("-C", "-P") {
			form = append(form, Word(strings.TrimSuffix(option.Name+"="+string(option.Value), "=")))
		}
	}
	for i, word := range p.Operands {
		switch target := word[strings.LastIndex(string(word), ":")+1:]; {
		case i == 0:
			form = append(form, word)
		case word.Is("HEAD", "@"):
			form = append(form, CurrentBranch)
		default:
			form = append(form, Word(strings.TrimPrefix(string(target), "refs/heads/")))
		}
	}
	if len(p.Operands) < 2 {
		form = append(form, UpstreamBranch)
	}
	return form
}

// readGitFetch notes a refspec that writes a local branch.
func readGitFetch(p *parser) {
	for _, word := range p.Operands[min(1, len(p.Operands)):] {
		if strings.Contains(string(word), ":") {
			p.Effects |= edit
			if word.HasPrefix("+") || p.has("-f") {
				p.Effects |= irreversible
			}
		}
	}
	p.checkRemotes()
}

// checkRemotes notes an address such as ext::COMMAND, which names a program.
func (p *parser) checkRemotes() {
	if slices.ContainsFunc(p.Operands, func(w Word) bool { return strings.Contains(string(w), "::") }) {
		p.unknown()
	}
}

func readGitClone(p *parser) {
	target := Word(".")
	if len(p.Operands) > 1 {
		target = p.Operands[1]
	}
	if len(p.Operands) > 2 { // gh hands them to Git
		p.unknown()
	}
	p.use(WriteTree, target)
	p.checkRemotes()
}

// readGitConfig tells reading a setting from changing one.
func readGitConfig(p *parser) {
	reads := p.has("--get", "-l") || len(p.Operands) == 1 && !p.has("--unset") && strings.Contains(string(p.Operands[0]), ".") && p.Operands[0].Known() ||
		len(p.Operands) > 0 && p.Operands[0].Is("get", "list")
	if reads && !p.has("--unset") {
		p.Effects |= read
		if slices.ContainsFunc(p.Operands, func(w Word) bool { return SecretVariable(string(w)) }) {
			p.Effects |= secret
		}
	} else if len(p.Operands) == 2 && p.Operands[0].Is("user.name", "user.email") && len(p.Options) == len(p.values("--local", "-C")) {
		p.Effects |= edit
	} else {
		p.Effects |= control
	}
}

func readGitFiles(p *parser) {
	p.Search = &Search{SkipsIgnored: !p.has("-o", "--others") || p.has("--exclude-standard")}
	p.Prints, p.Found = Paths, []Word{"./" + Deep + "/" + shell.AnyRun}
	if len(p.Operands) > 0 {
		p.Found = nil
	}
	for _, spec := range p.Operands {
		p.Found = append(p.Found, shell.Wild(spec), shell.Wild(spec)+"/"+Deep+"/"+shell.AnyRun)
	}
}

// readGitStash takes a word before any "--" for a subcommand that is not known.
func readGitStash(p *parser) {
	if len(p.Operands) > 0 && p.afterDashes != 1 {
		p.unknown()
	}
}
