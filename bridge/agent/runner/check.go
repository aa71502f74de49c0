package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
)

// Fault is something that would keep a task from running, or work from being found.
type Fault struct {
	Problem, Fix string
	// Minor is set if nothing fails for it.
	Minor bool
}

// Check looks at the runner's files, whether or not it is running. It also counts what depends on the runner.
func (h Home) Check(ctx context.Context) (sessions, projects int, faults []Fault) {
	listed, err := h.Projects()
	if err != nil {
		faults = append(faults, Fault{Problem: err.Error(), Fix: "Delete the file, and add the projects again."})
	}
	for _, p := range listed {
		err := checkFolder(p.Dir)
		if err == nil {
			err = checkRepository(ctx, p.Dir)
		}
		if err == nil && p.Program != "" {
			_, err = exec.LookPath(p.Program)
		}
		if err != nil {
			faults = append(faults, Fault{Problem: fmt.Sprintf("the project %s cannot take a task: %v", p.Name, err), Fix: "Run 'mayi projects add' for it again, or remove it."})
		}
	}
	records, err := h.records()
	if err != nil {
		faults = append(faults, Fault{Problem: err.Error(), Fix: "Delete that session's folder. Its worktree and branch stay."})
	}
	trees, _ := os.ReadDir(h.Work) // there may be none yet
	for _, tree := range trees {
		if tree.IsDir() && !slices.ContainsFunc(records, func(s record) bool { return safeName(s.ID) == tree.Name() }) {
			faults = append(faults, Fault{
				Problem: filepath.Join(h.Work, tree.Name()) + " is left of a session that has ended, and holds work that is not committed",
				Fix:     "Commit or discard it, then run 'git worktree remove' on it, and delete the folder.", Minor: true,
			})
		}
	}
	return len(records), len(listed), faults
}

// Probe returns the version that an installed agent gives of itself. It starts no conversation.
func Probe(ctx context.Context, agent string) (string, error) {
	d, err := driverNamed(agent)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, d.Command[0], "--version")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return "", fmt.Errorf("%w: %s", err, display.Headline(string(exit.Stderr)))
	}
	return display.Headline(string(out)), err
}
