package facts

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mayi/mayi/grants"
)

// standing is what Git has of a file.
type standing int

const (
	committed standing = iota
	changed
	notTracked
	ignored
	outsideGit
)

var lossCodes = [...]string{changed: "fact.loses_changed", notTracked: "fact.loses_untracked", ignored: "fact.loses_ignored", outsideGit: "fact.loses_files"}

// loss adds up the files that a step would destroy.
type loss struct {
	kinds [outsideGit + 1]struct {
		count int
		bytes int64
		names []string
	}
	repositories, stashes []string
	// commits are those that would be on no branch any more.
	commits []span
	// seal leaves out the sizes of ignored files, since logs grow all the time.
	seal string
	// unsure is set if an earlier step may add to it.
	unsure bool
}

func (l *loss) add(kind standing, name string, size int64) {
	sum := &l.kinds[kind]
	sum.count, sum.bytes = sum.count+1, sum.bytes+size
	if kind != committed && len(sum.names) < maxLines {
		sum.names = append(sum.names, name+"  "+humanize.Bytes(uint64(max(size, 0))))
	}
	if kind == ignored {
		size = 0
	}
	if kind != committed {
		l.seal = digest(l.seal, name, size)
	}
}

// showLoss takes the error that ended the count. If that is only the lack of time, what was counted is shown.
func (c *collector) showLoss(l *loss, step grants.Step, err error) error {
	if err != nil && c.ctx.Err() == nil {
		return err
	}
	lost := len(l.repositories)+len(l.commits)+len(l.stashes) > 0
	if len(l.stashes) > 0 {
		c.add(warning(counted("fact.loses_stashes", "", len(l.stashes), l.stashes)))
	}
	for _, top := range l.repositories {
		c.add(warning(say("fact.loses_repository", top)))
	}
	for _, left := range l.commits {
		c.add(warning(counted("fact.leaves_commits", "", left.count, left.lines)))
	}
	for kind, sum := range l.kinds {
		if standing(kind) != committed && sum.count > 0 {
			fact := counted(lossCodes[kind], "", sum.count, sum.names)
			fact.Bytes, fact.Warning = sum.bytes, standing(kind) != ignored
			c.add(fact)
			lost = true
		}
	}
	switch {
	case err != nil && !lost:
		return err
	case err != nil:
		c.add(warning(say("fact.loses_more", "")))
		return nil //nolint:nilerr // Only the time ran out.
	case !lost && l.unsure:
		return errUnknown
	case !lost:
		c.add(say("fact.loses_nothing", step.Text))
	}
	c.mark("loss", step.Text, l.seal, l.repositories, l.stashes)
	return nil
}

func removalsOf(step grants.Step) []grants.Word {
	switch {
	case is(step, "git worktree remove"):
		return step.Changes
	case is(step, "git rm") && !has(step, "-f"): // it refuses to lose a change
		return nil
	}
	return step.Removes
}

func (c *collector) removal(step grants.Step) error {
	var l loss
	var paths []string
	for _, word := range removalsOf(step) {
		if word.Expands() || word.HasPrefix("/~") { // the latter is a home that is not known
			return errUnknown
		}
		pattern := filepath.ToSlash(string(word))
		volume := filepath.VolumeName(pattern)
		paths = append(paths, c.expand(volume+"/", strings.Split(pattern[len(volume):], "/"), false)...)
		l.unsure = c.warnOfEarlier(changesFile(filepath.Clean(pattern))) || l.unsure
		if is(step, "find") || strings.Contains(pattern, grants.AnyFolders) {
			c.add(say("fact.may_remove_less", ""))
		}
	}
	return c.showLoss(&l, step, c.countRemoved(&l, paths, is(step, "git rm")))
}

// expand returns the paths beneath dir that the names match. Only their last name may be a link.
// A shell's wildcard passes over hidden files, unlike that of find, which comes after AnyFolders.
func (c *collector) expand(dir string, names []string, hiddenToo bool) (paths []string) {
	if len(names) == 0 || c.ctx.Err() != nil {
		return []string{dir}
	}
	dir, err := filepath.EvalSymlinks(dir)
	name := grants.Word(names[0])
	switch {
	case err != nil:
		return nil
	case name.Known():
		return c.expand(filepath.Join(dir, names[0]), names[1:], hiddenToo)
	case name == grants.AnyFolders:
		paths = c.expand(dir, names[1:], true)
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed cannot be matched
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case name == grants.AnyFolders && entry.IsDir():
			paths = append(paths, c.expand(path, names, true)...)
		case name != grants.AnyFolders && name.Could(entry.Name()) && (hiddenToo || name.HasPrefix(".") || !strings.HasPrefix(entry.Name(), ".")):
			paths = append(paths, c.expand(path, names[1:], hiddenToo)...)
		}
	}
	return paths
}

// countRemoved adds all that is at the paths, or beneath them.
func (c *collector) countRemoved(l *loss, paths []string, onlyTracked bool) error {
	statuses, last := map[*repo]*status{}, ""
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if last != "" && isBeneath(path, last) {
			continue
		}
		if err := c.countTree(l, path, statuses, onlyTracked); err != nil {
			return err
		}
		last = path
	}
	return c.ctx.Err()
}

func (c *collector) countTree(l *loss, path string, statuses map[*repo]*status, onlyTracked bool) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	holder := filepath.Dir(path)
	if info, err := os.Lstat(path); err == nil && info.IsDir() && isFileIn(path, ".git") {
		holder = path
	}
	r, err := c.repoAt(holder)
	if err == nil && statuses[r] == nil {
		statuses[r], err = r.status(r.top, nil)
	}
	if err != nil && !errors.Is(err, errNoRepo) {
		return err
	}
	return filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || c.ctx.Err() != nil:
			return cmp.Or(c.ctx.Err(), err)
		case entry.IsDir() && entry.Name() == ".git":
			if !onlyTracked {
				l.repositories = append(l.repositories, c.shortPath(file))
			}
			return fs.SkipDir
		case entry.IsDir() || entry.Name() == ".git": // such a file only points to the repository
			return nil
		}
		kind := outsideGit
		if r != nil {
			name, _ := filepath.Rel(r.top, file) // both are absolute
			kind = statuses[r].of(filepath.ToSlash(name))
		}
		if info, err := entry.Info(); err == nil && (!onlyTracked || kind <= changed) {
			l.add(kind, c.shortPath(file), info.Size())
		}
		return nil
	})
}

// status is the standing of a work tree's files. One that it does not name is ignored.
type status struct {
	// files has a folder of which Git knows nothing more, such as another repository, with a slash at its end.
	files map[string]standing
	// unstaged are those of the changed files that differ from the index.
	unstaged []string
}

// status looks at what the pathspecs match from dir, or at all.
func (r *repo) status(dir string, specs []string) (*status, error) {
	s := &status{files: map[string]standing{}}
	if len(specs) == 0 {
		specs = []string{":/"}
	}
	tracked, err := r.in(dir).entries(slices.Concat([]string{"ls-files", "-z", "--full-name", "--stage", "-v", "--"}, specs)...)
	if err != nil {
		return nil, err
	}
	overlooked := ""
	for _, entry := range tracked {
		about, name, _ := strings.Cut(entry, "\t")
		if strings.Contains(about, " 160000 ") { // a submodule
			s.files[name+"/"] = notTracked
		} else if s.files[name] = committed; about[0] != 'H' && about[0] != 'M' && isFileIn(r.top, grants.Word(name)) {
			overlooked += name + "\x00"
		}
	}
	// Git was told to overlook the changes of these files, which would be lost all the same.
	for _, option := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		if overlooked == "" {
			break
		} else if _, err := r.feed(overlooked, "update-index", option, "-z", "--stdin"); err != nil {
			return nil, err
		}
	}
	entries, err := r.in(dir).entries(slices.Concat([]string{"status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all", "--"}, specs)...)
	for _, entry := range entries {
		name := entry[min(3, len(entry)):]
		if s.files[name] = changed; entry[0] == '?' {
			s.files[name] = notTracked
		} else if entry[1] != ' ' {
			s.unstaged = append(s.unstaged, name)
		}
	}
	return s, err
}

func (s *status) of(name string) standing {
	if kind, found := s.files[name]; found {
		return kind
	}
	for i := range name {
		if name[i] == '/' && s.files[name[:i+1]] == notTracked {
			return notTracked
		}
	}
	return ignored
}

func (s *status) changed() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.files)), func(name string) bool { return s.files[name] != changed })
}
