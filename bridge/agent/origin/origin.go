// Package origin adds to a request what only the agent's machine knows: the daemon may be on another.
package origin

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/mayi/mayi/bridge/agent/internal/links"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// Describe fills in the home folder, the links along the request's paths, the secret files that it would print, the branch, the commit and the CI run, where the request has none.
func Describe(request wire.Request) wire.Request {
	if request.Home == "" {
		request.Home, _ = os.UserHomeDir() // without one, "~" is a folder of which nothing is known
	}
	if request.Links == nil {
		if request.Root != "" && workTree(request.Root) == request.Root { // a project within a larger repository has no twins
			request.Worktrees = GitOf(request.Root).Worktrees()
		}
		places := grants.PlacesOf(request)
		request = withLinks(request, places.Named)
		request.Exposes = exposed(places)
		for _, checkout := range places.Checkouts {
			if _, err := os.Lstat(checkout.Path); err == nil && GitOf(filepath.Dir(checkout.Path)).commitOf(checkout.Name) == "" {
				request.Adds = append(request.Adds, wire.AddedEffects{At: checkout.At, Effects: []string{"irreversible"}})
			}
		}
	}
	run := ciRun()
	request.Actor, request.Commit = cmp.Or(request.Actor, label(run.actor)), cmp.Or(request.Commit, label(run.commit))
	request.Link = cmp.Or(request.Link, run.link)
	request.Branch = cmp.Or(request.Branch, label(GitOf(cmp.Or(request.Cwd, request.Root)).Branch()), label(run.branch))
	request.Head = cmp.Or(request.Head, GitOf(cmp.Or(request.Root, request.Cwd)).Head())
	return request
}

// label drops what the daemon would refuse: context must never cost a request its answer.
func label(text string) string {
	if len(text) > wire.MaxLabel {
		return ""
	}
	return text
}

func withLinks(request wire.Request, named []string) wire.Request {
	if request.Command == "" && len(request.Paths) == 0 && request.Root == "" {
		return request
	}
	var finder links.Finder
	for _, path := range append([]string{request.Root, request.Home, request.Cwd}, request.Paths...) {
		if filepath.IsAbs(path) {
			finder.Follow(path)
		} else if path != "" && filepath.IsAbs(request.Cwd) {
			finder.Follow(request.Cwd + "/" + path)
		}
	}
	if request.Command != "" && filepath.IsAbs(request.Cwd) {
		for _, pattern := range named {
			finder.Search(pattern)
		}
	}
	if finder.Overwhelmed || len(finder.Found) > wire.MaxPaths {
		request.Opaque = true // any link that is left out might lead anywhere
		return request
	}
	request.Links = finder.Found
	return request
}

// Root is the Git work tree that holds a folder, or else the folder itself. A home folder that is kept in Git does not count.
func Root(folder string) string {
	if top := workTree(folder); top != "" && !isHome(top) {
		return top
	}
	return folder
}

// isHome compares folders and not their names, since $HOME may end in a slash or lead through a link.
func isHome(dir string) bool {
	name, _ := os.UserHomeDir()
	home, _ := os.Stat(name) // what is not there is the same as nothing
	info, _ := os.Stat(dir)
	return os.SameFile(home, info)
}

func workTree(folder string) string {
	for dir := folder; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil && !isShared(dir) {
			return dir
		}
	}
	return ""
}

// isShared reports a folder such as /tmp, in which anyone can make a .git. Codex's sandbox does so while a command runs.
func isShared(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&os.ModeSticky != 0
}
