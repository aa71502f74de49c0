package origin

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
)

// Git is where a work tree keeps its repository. Its methods read files and start no program, since every call
// pays for them. For a folder outside Git it is the zero value, and they find nothing.
type Git struct {
	// own has the work tree's HEAD, and common what all work trees share.
	own, common string
}

// GitOf finds the repository that holds a folder.
func GitOf(folder string) Git {
	top := workTree(folder)
	if top == "" {
		return Git{}
	}
	own := filepath.Join(top, ".git")
	if linked, isLinked := strings.CutPrefix(readFile(top, ".git"), "gitdir: "); isLinked {
		own = from(top, linked)
	}
	return Git{own, from(own, cmp.Or(readFile(own, "commondir"), "."))}
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Branch is the one that is checked out.
func (g Git) Branch() string {
	name, onBranch := strings.CutPrefix(readFile(g.own, "HEAD"), "ref: refs/heads/")
	if !onBranch || name == ".invalid" { // the latter stands in HEAD when refs are kept in a table
		return ""
	}
	return name
}

// NoCommit is the Head of a branch that has no commit yet.
const NoCommit = "0000000000000000000000000000000000000000"

// Head is the commit that is checked out.
func (g Git) Head() string {
	head := readFile(g.own, "HEAD")
	if branch := g.Branch(); branch != "" {
		head = cmp.Or(g.commitOf(branch), NoCommit)
	}
	if !IsCommitID(head) {
		return ""
	}
	return head
}

// commitOf is empty if there is no such branch.
func (g Git) commitOf(branch string) string {
	if loose := readFile(g.common, "refs/heads/"+branch); loose != "" {
		return loose
	}
	before, _, packed := strings.Cut(readFile(g.common, "packed-refs")+"\n", " refs/heads/"+branch+"\n")
	if !packed {
		return ""
	}
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// Config is the text of the settings of the repository, and of the user with that home.
func (g Git) Config(home string) string {
	return strings.Join([]string{readFile(g.common, "config"), readFile(g.own, "config.worktree"), readFile(home, ".gitconfig"), readFile(home, ".config/git/config")}, "\n")
}

// IsCommitID reports whether text is the whole of a SHA-1 or a SHA-256.
func IsCommitID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// readFile is empty for anything but an ordinary file of a moderate size. Reading a pipe would hang.
func readFile(dir, name string) string {
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); dir == "" || err != nil || !info.Mode().IsRegular() || info.Size() > 16<<20 {
		return ""
	}
	text, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text))
}

// Worktrees lists the repository's work trees, if it has several. Each must point back to it, since a folder may have been used again.
func (g Git) Worktrees() (folders []string) {
	if g.common == "" {
		return nil
	}
	linked, _ := os.ReadDir(filepath.Join(g.common, "worktrees")) // most repositories have none
	if len(linked) == 0 {
		return nil
	}
	pointers := []string{g.common}
	for _, entry := range linked[:min(len(linked), wire.MaxWorktrees-1)] {
		dir := filepath.Join(g.common, "worktrees", entry.Name())
		pointers = append(pointers, from(dir, readFile(dir, "gitdir")))
	}
	common, _ := os.Stat(g.common)
	for _, pointer := range pointers {
		folder := filepath.Dir(pointer)
		if back, err := os.Stat(GitOf(folder).common); err == nil && filepath.Base(pointer) == ".git" && workTree(folder) == folder && os.SameFile(common, back) {
			folders = append(folders, folder)
		}
	}
	return folders
}
