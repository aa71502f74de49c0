package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mayi/mayi/bridge/agent/internal/git"
	"github.com/mayi/mayi/bridge/agent/origin"
)

func checkRepository(ctx context.Context, dir string) error {
	if _, err := git.Run(ctx, dir, "rev-parse", "--verify", "HEAD:./"); err != nil {
		return fmt.Errorf("a worktree needs a Git repository in which %s is committed: %w", dir, err)
	}
	return checkFolder(origin.Root(dir))
}

// worktree is a checkout and a branch that belong to one session.
type worktree struct{ repository, path, branch string }

func (h Home) worktreeOf(s *record) worktree {
	return worktree{origin.Root(s.Dir), h.workFile(s.ID, filepath.Join("tree", safeName(s.Project))), "mayi/" + safeName(s.ID)}
}

// create checks out the repository's HEAD, and returns the folder that corresponds to dir.
// It first clears what a crash has left of an earlier try, in which no agent has worked yet.
func (w worktree) create(ctx context.Context, dir string) (string, error) {
	if err := checkRepository(ctx, dir); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(w.path), 0o700); err != nil {
		return "", err
	}
	_, _ = git.Run(ctx, w.repository, "worktree", "remove", "--force", "--force", w.path) // there is seldom one
	if _, err := git.Run(ctx, w.repository, "worktree", "add", "--quiet", "-B", w.branch, w.path, "HEAD"); err != nil {
		return "", err
	}
	within, err := filepath.Rel(w.repository, dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(filepath.Join(w.path, within))
}

// remove fails, and leaves everything, if work would be lost. The branch stays unless it is merged.
func (w worktree) remove(ctx context.Context) error {
	if _, err := os.Stat(w.path); os.IsNotExist(err) {
		return nil
	}
	if holders, err := git.Run(ctx, w.path, "for-each-ref", "--count=1", "--contains=HEAD", "refs/heads", "refs/remotes", "refs/tags"); err != nil {
		return err
	} else if holders == "" {
		return fmt.Errorf("%s has commits that are on no branch", w.path)
	}
	if _, err := git.Run(ctx, w.repository, "worktree", "remove", w.path); err != nil { // which refuses changed and untracked files
		return err
	}
	_, _ = git.Run(ctx, w.repository, "branch", "--delete", w.branch)
	return nil
}
