package programs

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/shell"
)

// Search is how a program chooses among the files beneath a folder. Its lists hold globs.
type Search struct {
	Include, Exclude, ExcludeDirs []Word
	// SkipsHidden leaves out the names that begin with a dot, and SkipsIgnored what Git ignores.
	SkipsHidden, SkipsIgnored bool
	// Silent means that it prints no file's text, but only names or counts.
	Silent bool
}

// AddGlob takes one of ripgrep's, which leaves files and folders out if it begins with "!".
func (s *Search) AddGlob(glob Word) {
	if rest, leavesOut := strings.CutPrefix(string(glob), "!"); leavesOut {
		s.Exclude, s.ExcludeDirs = append(s.Exclude, Word(rest)), append(s.ExcludeDirs, Word(rest))
	} else {
		s.Include = append(s.Include, glob)
	}
}

// readGrep is for grep, rg, ag and git grep. With -l their output is paths.
func readGrep(p *parser) {
	if !p.has("-l") {
		p.Prints, p.Found = Anything, nil
	}
	s := &Search{Silent: p.has("-l", "-L", "-c", "--count", "--count-matches", "-q", "--quiet", "--files-without-match")}
	p.Search = s
	switch p.Path[0] {
	case "rg", "ag":
		unrestricted := len(p.values("-u", "--unrestricted"))
		s.SkipsIgnored = unrestricted == 0 && !p.has("--no-ignore", "--no-ignore-vcs") && (p.Path[0] == "rg" || !p.has("-U", "-a", "-t"))
		s.SkipsHidden = !p.has("--hidden", "-.") && (unrestricted == 0 || unrestricted == 1 && p.Path[0] == "rg")
		for _, glob := range p.values("-g") {
			s.AddGlob(glob)
			if !glob.HasPrefix("!") { // ripgrep takes whatever such a glob matches
				s.SkipsHidden, s.SkipsIgnored = false, false
			}
		}
		for _, kind := range p.values("-t") {
			if kind != "" && !kind.Is("all", "sh", "config", "yaml", "tf", "terraform") { // those go by several names, of which some are secret
				s.Include = append(s.Include, "*."+kind)
			}
		}
	case "git":
		s.SkipsIgnored = true
		p.readPathspecs()
	default:
		s.Include, s.Exclude, s.ExcludeDirs = p.values("--include"), p.values("--exclude"), p.values("--exclude-dir")
	}
}

// readPathspecs moves the operands of git grep that are globs from its files to its search.
func (p *parser) readPathspecs() {
	namesFolder := false
	for _, file := range p.Files {
		spec := strings.NewReplacer(":(exclude)", "!", ":!", "!", ":^", "!").Replace(string(file.Path))
		if strings.ContainsAny(spec, "!*?") {
			p.Search.AddGlob(Word(spec))
		} else {
			namesFolder = true
		}
	}
	if !namesFolder {
		p.use(ReadTree, ".")
		if p.Prints == Paths {
			p.Found = []Word{"./" + Deep + "/" + shell.AnyRun}
		}
	}
}

// readAg notes that -A, -B and -C take the next word only if it is a number. Any other may be an option, or the pattern.
func readAg(p *parser) {
	if slices.ContainsFunc(p.values("-A", "-B", "-C"), func(w Word) bool { return strings.Trim(string(w), "0123456789") != "" }) {
		p.unknown()
		p.use(ReadTree, p.Operands...)
	}
	readGrep(p)
}

func readDiff(p *parser) {
	excluded := p.values("-x", "--exclude")
	p.Search = &Search{Exclude: excluded, ExcludeDirs: excluded, Silent: p.has("-q", "--brief")}
}

// Takes reports whether the search reads a file of that name.
func (s Search) Takes(name string) bool {
	isWhole := func(glob Word) bool {
		return strings.HasSuffix(glob.String(), "*") && strings.Contains(string(glob), "/")
	} // src/** takes every name
	return (s.Include == nil || matchesName(s.Include, name) || slices.ContainsFunc(s.Include, isWhole)) && !matchesName(s.Exclude, name) && (!s.SkipsHidden || name[0] != '.')
}

// Enters reports whether the search goes into a folder of that name.
func (s Search) Enters(name string) bool {
	return !matchesName(s.ExcludeDirs, name) && (!s.SkipsHidden || name[0] != '.')
}

// matchesName goes by the last name in each glob that says anything, so that dist/** is the folder dist.
func matchesName(globs []Word, name string) bool {
	return slices.ContainsFunc(globs, func(glob Word) bool {
		return slices.ContainsFunc(shell.Alternatives(glob.String()), func(one Word) bool {
			names := strings.FieldsFunc(one.String(), func(r rune) bool { return r == '/' })
			for len(names) > 1 && strings.Trim(names[len(names)-1], "*") == "" {
				names = names[:len(names)-1]
			}
			return len(names) > 0 && shell.Glob(names[len(names)-1], name)
		})
	})
}
