package files

import (
	"path"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/grants/internal/shell/survey"
)

const (
	// maxDirs bounds the folders that a relative name is tried against.
	maxDirs = 64
	// maxBytes bounds the paths collected for one request, and with them the cost of matching.
	maxBytes = 2 << 20
)

// Suspects are the places that a request might touch, for deny and ask rules. Case is ignored, as some file systems do.
type Suspects struct {
	places []place
	seen   map[string]bool
	bytes  int
	unread bool
}

// root is what the first name of a place is in.
type root int

const (
	top root = iota
	home
	anywhere
)

type place struct {
	root      root
	names     []string
	certainty survey.Match
	// lost is set if the folder that it starts in is not known.
	lost bool
}

// Suspect collects a request's paths, and those found in its command. Relative names are tried in cwd and
// in each of dirs. lostDir says that the command may also be in a folder that is not known.
func Suspect(paths []shell.Word, cwd string, found *survey.Survey, dirs []shell.Word, lostDir bool) *Suspects {
	s := &Suspects{seen: map[string]bool{}}
	from := []string{fold(shell.Literal(cwd))}
	for _, name := range paths {
		s.add(strings.TrimPrefix(fold(name), "file://"), from, survey.Yes)
	}
	s.unread = s.unread || found.Unread != ""
	for _, dir := range dirs {
		from = append(from, fold(dir))
	}
	for _, dir := range found.Dirs {
		// The survey also sees a cd behind a wrapper that the effects do not follow.
		to := resolve(fold(dir), from[0])
		if dir == "-" {
			to = shell.Unknown
		}
		if !slices.Contains(from, to) {
			from = append(from, to)
		}
		if len(from) > maxDirs {
			s.unread = true
			return s
		}
	}
	if lostDir || len(found.Dirs) > 1 && len(dirs) == 0 {
		from = append(from, shell.Unknown)
	}
	for _, word := range found.Named {
		s.addWord(fold(word), from, survey.Yes)
	}
	for _, word := range found.Mentioned {
		s.addWord(fold(word), from, survey.Maybe)
	}
	return s
}

func fold(w shell.Word) string { return strings.ToLower(Portable(string(w))) }

// addWord also adds the paths within a word, as in --key=FILE, -fFILE, @FILE and HEAD:FILE.
func (s *Suspects) addWord(word string, dirs []string, certainty survey.Match) {
	const maxOptionLetters = 6
	if !strings.HasPrefix(word, "-") || strings.Contains(word, "/") {
		s.add(word, dirs, certainty)
	}
	if strings.ContainsAny(word, "=:@,") && !strings.HasPrefix(word, "http") {
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("=:@,", r) }) {
			s.add(part, dirs, certainty)
		}
	}
	if len(word) > 2 && word[0] == '-' && word[1] != '-' {
		for i := 2; i < min(len(word), maxOptionLetters) && word[i-1] != '/'; i++ {
			s.add(word[i:], dirs, survey.Maybe)
		}
	}
}

func (s *Suspects) add(name string, dirs []string, certainty survey.Match) {
	for _, dir := range dirs {
		if name == "" || s.bytes > maxBytes {
			s.unread = s.unread || name != ""
			return
		}
		full := shell.Word(resolve(name, dir))
		s.bytes += len(full) + 64
		if !full.OpensWithExpansion() {
			s.addPlace(string(full), certainty, false)
		}
		// An expansion may hold slashes, so what follows it may be anywhere.
		if rest, expanded := full.AfterExpansion(); expanded {
			s.addPlace("./"+string(rest), certainty, true)
		}
	}
}

// resolve returns a relative name if dir is not known.
func resolve(name, dir string) string {
	if isAbsolute(name) || dir == "" || strings.HasPrefix(name, "~") || shell.Word(name).OpensWithExpansion() {
		return name
	}
	return dir + "/" + name
}

func (s *Suspects) addPlace(name string, certainty survey.Match, lost bool) {
	if s.seen[name] {
		return
	}
	s.seen[name] = certainty == survey.Yes
	p := place{root: anywhere, certainty: certainty, lost: lost}
	if isAbsolute(name) {
		p.root = top
	} else if strings.HasPrefix(name, "~") {
		_, name, _ = strings.Cut(name, "/")
		p.root = home
	}
	for p.names = segments(path.Clean(name)); len(p.names) > 0 && p.names[0] == ".."; p.names = p.names[1:] {
		p.root = anywhere
	}
	s.places = append(s.places, p)
	if len(p.names) > 3 && p.names[0] == "proc" && (p.names[2] == "root" || p.names[2] == "cwd") {
		s.places = append(s.places, place{root: anywhere, names: p.names[3:], certainty: certainty})
	}
}

// Touch reports whether any of the places is within pattern. A relative pattern, or
// one under ~, matches at any depth, and one that ends in a plain name takes in what is below it.
func (s *Suspects) Touch(pattern string) survey.Match {
	pattern = strings.TrimPrefix(strings.ToLower(pattern), "~/")
	if HasDrive(pattern) {
		pattern = Portable(pattern)
	}
	globs := segments(pattern)
	if len(globs) == 0 || strings.HasSuffix(pattern, "/") || !strings.ContainsAny(globs[len(globs)-1], "*?[") {
		globs = append(globs, "**")
	}
	if !isAbsolute(pattern) && globs[0] != "**" {
		globs = slices.Insert(globs, 0, "**")
	}
	best := survey.No
	if s.unread {
		best = survey.Maybe
	}
	for _, p := range s.places {
		best = max(best, min(p.certainty, p.touches(globs)))
		if best == survey.Yes {
			break
		}
	}
	return best
}

func (p place) touches(globs []string) survey.Match {
	if globs[0] == "**" {
		best := p.meets(globs, 1)
		// In a folder that is not known, gh/hosts.yml may be the end of .config/gh/**.
		for i := 2; p.lost && i < len(globs) && strings.Trim(globs[i], "*") != ""; i++ {
			best = max(best, min(survey.Maybe, p.meets(globs[i:], 0)))
		}
		return best
	}
	if p.root == top {
		return p.meets(globs, -1)
	}
	// The start of the path is not known, so it is tried against each tail of the pattern.
	best := survey.No
	for i, first := range globs {
		switch {
		case p.root == home && isHome(globs[:i]):
			best = max(best, p.meets(globs[i:], -1))
		case strings.Trim(first, "*") == "" || p.root == home && i == 0:
		case p.root == home && first[0] == '.':
			best = max(best, p.meets(globs[i:], 0))
		default:
			best = max(best, min(survey.Maybe, p.meets(globs[i:], 0)))
		}
	}
	return best
}

func isHome(names []string) bool {
	n := len(names)
	return n == 1 && names[0] == "root" || (n == 2 || n == 3) && (names[n-2] == "home" || names[n-2] == "users")
}

// meets is Maybe if it takes the shell's wildcards to reach the pattern. The glob at
// anchor is all that ties a floating pattern down, so * or *.go alone does not meet it.
func (p place) meets(globs []string, anchor int) survey.Match {
	if matches(globs, p.names, func(_ int, pattern, name string) bool { return glob(pattern, name) }) {
		return survey.Yes
	}
	wild := slices.ContainsFunc(p.names, func(name string) bool { return !shell.Word(name).Known() })
	if wild && matches(globs, p.names, func(position int, pattern, name string) bool {
		word := shell.Word(name)
		if glob(pattern, name) {
			return true
		}
		shown := word.String()
		vague := strings.Trim(shown, "*") == "" || strings.HasPrefix(shown, "*.")
		hidden := pattern[0] == '.' && name[0] != '.' && !word.OpensWithExpansion()
		return word.Could(pattern) && !hidden && (!vague || position != anchor)
	}) {
		return survey.Maybe
	}
	return survey.No
}
