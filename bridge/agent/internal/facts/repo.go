package facts

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants"
)

// repo is a private stand-in for a repository. It is a temporary Git folder that borrows the objects and the work tree, and
// has copies of the refs and the index. It has none of the repository's settings, hooks, grafts or replacements, and none of the
// user's. So whatever those name cannot run, or change what is shown. The steps before a push can be played through in it, too.
type repo struct {
	git
	// real is git with the repository's own settings.
	real     git
	top      string
	scratch  string
	settings settings
	// refs holds a commit or a tag under each full name, and targets where each symbolic ref points.
	refs, targets map[string]string
	// branch is the full name of the one that is checked out. If none is, detached is the commit.
	branch, detached string
	// drafts holds the parents of each commit that exists only here.
	drafts map[string][]string
	// filesDiffer is set once a step was played that would have changed the files, which are not copied.
	filesDiffer bool
}

// movesGit finds the variables with which git would use another repository, or other settings.
var movesGit = pattern(`^(GIT_(DIR|WORK_TREE|COMMON_DIR|NAMESPACE|INDEX_FILE|OBJECT_DIRECTORY|CONFIG\w*)|HOME|XDG_CONFIG_HOME)=`)

// repoOf returns the repository on which a step of git's works.
func (c *collector) repoOf(step grants.Step) (*repo, error) {
	if has(step, "--git-dir", "--work-tree", "--config-env", "--namespace") ||
		slices.ContainsFunc(step.Variables, func(variable grants.Word) bool { return movesGit().MatchString(string(variable)) }) {
		return nil, errUnknown
	}
	return c.repoAt(step.Dir)
}

var errNoRepo = errors.New("it is in no work tree")

func (c *collector) repoAt(dir string) (*repo, error) {
	if r := c.repos[dir]; r != nil {
		return r, nil
	}
	real, err := findGit(c.ctx, dir, c.request.Root)
	if err != nil {
		return nil, err
	}
	found, err := real.output("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
	places := strings.Split(found, "\n")
	if err != nil || len(places) != 3 {
		return nil, cmp.Or(c.ctx.Err(), errNoRepo)
	}
	top, own, common := filepath.Clean(places[0]), places[1], places[2]
	if !filepath.IsAbs(common) {
		common = dir + string(filepath.Separator) + common
	}
	if c.repos[top] == nil {
		r := &repo{real: real, top: top, settings: settings{}, drafts: map[string][]string{}}
		if err := r.load(); err != nil {
			return nil, err
		}
		if err := r.layOut(own, common, c.request.Home); err != nil {
			r.close()
			return nil, err
		}
		c.repos[top] = r
	}
	c.repos[dir] = c.repos[top]
	return c.repos[top], nil
}

func (r *repo) load() error {
	entries, err := r.real.entries("config", "--list", "-z")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		r.settings.add(entry, "\n")
	}
	if r.refs, r.targets, err = r.real.refs(); err != nil {
		return err
	}
	maps.DeleteFunc(r.refs, func(name, _ string) bool { return strings.HasPrefix(name, "refs/replace/") })
	if r.branch, err = r.real.output("symbolic-ref", "-q", "HEAD"); err != nil {
		r.detached, err = r.real.output("rev-parse", "--verify", "HEAD")
	}
	return err
}

// borrowed are the settings that say how files compare. None names a program.
var borrowed = []string{"filemode", "symlinks", "ignorecase", "autocrlf", "eol", "precomposeunicode", "trustctime", "checkstat", "sparsecheckout", "sparsecheckoutcone"}

// ownSettings bound git's memory, and have it believe no summary of the history.
const ownSettings = `quotepath = false
commitgraph = false
multipackindex = false
bigfilethreshold = 1m
packedgitwindowsize = 4m
packedgitlimit = 16m
deltabasecachelimit = 16m
fsync = none
compression = 0
`

// layOut makes the stand-in. own is the Git folder of the work tree, and common that of the repository.
func (r *repo) layOut(own, common, home string) (err error) {
	if r.scratch, err = os.MkdirTemp("", "mayi-facts-"); err != nil {
		return err
	}
	config := "[core]\nrepositoryformatversion = 1\n" + ownSettings
	for _, key := range borrowed {
		if value := r.settings.get("core." + key); value != "" && strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz01") == "" {
			config += key + " = " + value + "\n"
		}
	}
	if r.settings.get("extensions.objectformat") == "sha256" {
		config += "[extensions]\nobjectformat = sha256\n"
	}
	err = errors.Join(
		r.write("config", config), r.write("objects/info/alternates", filepath.Join(common, "objects")+"\n"), r.write("refs/.keep", ""),
		r.write("info/attributes", "* !diff !filter !merge\n"), // or "-diff" would hide a file's text
		r.copy(filepath.Join(common, "shallow"), "shallow"), r.copy(filepath.Join(own, "index"), "index"),
		r.copy(filepath.Join(common, "logs", "refs", "stash"), "logs/refs/stash"),
		r.copy(filepath.Join(common, "info", "exclude"), "info/exclude"), r.copy(r.usersIgnores(home), ".config/git/ignore"), r.saveRefs(),
	)
	shared, _ := filepath.Glob(filepath.Join(own, "sharedindex.*")) // the pattern is sound
	for _, part := range shared {
		err = errors.Join(err, r.copy(part, filepath.Base(part)))
	}
	const date = "@4102444800 +0000" // a draft is the same commit each time, and is younger than its parents
	r.git = r.real.in(r.top)
	r.env = []string{
		"GIT_DIR=" + r.scratch, "GIT_WORK_TREE=" + r.top, "HOME=" + r.scratch, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C",
		"GIT_AUTHOR_NAME=-", "GIT_AUTHOR_EMAIL=-", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_NAME=mayi", "GIT_COMMITTER_EMAIL=-", "GIT_COMMITTER_DATE=" + date,
	}
	return err
}

func (r *repo) usersIgnores(home string) string {
	file := r.settings.get("core.excludesfile")
	if below, inHome := strings.CutPrefix(file, "~/"); inHome {
		file = filepath.Join(home, below)
	}
	if file == "" || grants.IsSecretFile(file, r.top, home) {
		return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	}
	return file
}

func (r *repo) create(name string) (*os.File, error) {
	path := filepath.Join(r.scratch, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.Create(path)
}

func (r *repo) write(name, text string) error {
	file, err := r.create(name)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// copy does nothing unless from is an ordinary file. It keeps the time, by which git knows which entries of an index to distrust.
func (r *repo) copy(from, name string) error {
	info, err := os.Stat(from)
	if err != nil || !info.Mode().IsRegular() {
		return nil // each of these files may be missing
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := r.create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close(), os.Chtimes(file.Name(), info.ModTime(), info.ModTime()))
}

func (r *repo) saveRefs() error {
	var packed strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.refs)) {
		fmt.Fprintf(&packed, "%s %s\n", r.refs[name], name)
	}
	return errors.Join(r.write("packed-refs", packed.String()), r.write("HEAD", cmp.Or(r.detached, "ref: "+r.branch)+"\n"))
}

func (r *repo) close() { _ = os.RemoveAll(r.scratch) } // it is in the temporary folder

// head is empty on a branch that has no commit yet.
func (r *repo) head() string { return cmp.Or(r.detached, r.refs[r.branch]) }

func (r *repo) branchName() string { return strings.TrimPrefix(r.branch, branches) }

const (
	branches = "refs/heads/"
	tags     = "refs/tags/"
)

// fullName finds a ref by Git's rules for a short name. It is empty if there is none.
func fullName(refs map[string]string, name string) string {
	for _, prefix := range []string{"", "refs/", tags, branches, "refs/remotes/"} {
		if refs[prefix+name] != "" {
			return prefix + name
		}
	}
	return ""
}

// resolve returns the object that a revision names.
func (r *repo) resolve(revision string) (string, error) {
	if id := r.refs[fullName(r.refs, revision)]; id != "" {
		return id, nil
	}
	return r.output("rev-parse", "--verify", "-q", "--end-of-options", revision)
}

// with returns the settings as a step's -c options make them.
func (s settings) with(step grants.Step) (settings, error) {
	given, err := known(values(step, "--set"))
	s = maps.Clone(s)
	for _, entry := range given {
		if s.add(entry, "="); strings.HasPrefix(strings.ToLower(entry), "include") {
			err = errUnknown
		}
	}
	return s, err
}
