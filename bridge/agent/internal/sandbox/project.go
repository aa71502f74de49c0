package sandbox

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/agent/internal/git"
	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/grants"
)

// neverCreated are guarded even where they are missing, since a host, a shell or a CI service would act on a new one.
// Each costs a placeholder in the project, so the other names with the effect control are guarded only where they exist.
var neverCreated = strings.Fields(`.claude/settings.json .claude/settings.local.json .codex .gemini .mcp.json .envrc .github/workflows`)

// guardProject keeps commands from changing what has the effect control, and returns the secret files to hide.
// Git's index and objects stay writable, or no command could begin with git add.
func (p *Policy) guardProject(ctx context.Context, root string) (secrets []string) {
	found, control := search(root, 4, func(string) bool { return true })
	for _, name := range neverCreated {
		control = append(control, filepath.Join(root, name), filepath.Join(p.dir, name))
	}
	folders, err := git.Run(ctx, root, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir", "--git-path", "hooks")
	if lines := strings.Split(folders, "\n"); err == nil && len(lines) == 3 && exists(filepath.Join(root, ".git")) {
		common, own, hooks := lines[0], lines[1], lines[2]
		p.gitDir, p.Writable = own, append(p.Writable, common, own)
		control = slices.DeleteFunc(control, func(path string) bool { return resolved(path) == resolved(common) })
		control = append(control, hooks, filepath.Join(common, "hooks"))
		for _, pattern := range strings.Fields(`config config.worktree modules worktrees/*/config.worktree worktrees/*/commondir worktrees/*/gitdir`) {
			matches, _ := fs.Glob(os.DirFS(common), pattern)
			for _, match := range matches {
				control = append(control, filepath.Join(common, match))
			}
		}
	}
	p.ReadOnly = append(p.ReadOnly, control...)
	// What Git tracks can be read from its objects, and is mostly a test's fixture.
	tracked, _ := git.Run(ctx, root, append([]string{"--literal-pathspecs", "ls-files", "-z", "--", ".git"}, found...)...)
	return slices.DeleteFunc(found, func(path string) bool {
		return slices.ContainsFunc(strings.Split(tracked, "\x00"), func(file string) bool { return file != "" && holds(path, filepath.Join(root, file)) })
	})
}

// Checkouts are the folders whose settings a host may read for dir: itself, its root and, for a worktree, the main one.
func Checkouts(ctx context.Context, dir string) []string {
	folders := []string{dir, origin.Root(dir)}
	if common, err := git.Run(ctx, dir, "rev-parse", "--path-format=absolute", "--git-common-dir"); err == nil {
		folders = append(folders, filepath.Dir(common))
	}
	return folders
}

// installed folders hold other people's code, and are large.
var installed = strings.Fields(`node_modules vendor .venv venv target .npm .nvm .rustup .pyenv go-build`)

// search finds the paths with the names of credentials and of control, down to some depth.
// It enters the folders at the top that enter chooses.
func search(top string, depth int, enter func(folder string) bool) (credentials, control []string) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		within, _ := filepath.Rel(top, path)
		if err != nil || within == "." {
			return nil //nolint:nilerr // What cannot be listed cannot be read inside either.
		}
		names := strings.Split(filepath.ToSlash(within), "/")
		// A folder named .env is a Python environment.
		isCredential := grants.NamesCredentials(within) && !exists(filepath.Join(path, "pyvenv.cfg")) && !onlyNamesRegistry(path)
		switch {
		case isCredential:
			credentials = append(credentials, path)
		case grants.NamesControl(within):
			control = append(control, path)
		}
		if entry.IsDir() && (grants.NamesCredentials(within) || entry.Name() == ".git" || len(names) == depth || !enter(names[0]) || slices.Contains(installed, entry.Name())) {
			return filepath.SkipDir
		}
		return nil
	})
	return credentials, outermost(control)
}

// onlyNamesRegistry reports an .npmrc without a login. Hiding it would have npm fetch from the wrong registry.
func onlyNamesRegistry(path string) bool {
	if info, err := os.Stat(path); filepath.Base(path) != ".npmrc" || err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, err := os.ReadFile(path)
	return err == nil && !npmLogin().Match(text)
}

var npmLogin = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)_auth|_password|key *=|://[^/\s]*@`)
})
