package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/sandbox"
	"github.com/mayi/mayi/bridge/agent/origin"
)

// tiers is in rising order. The empty tier is the key's own.
var tiers = []string{"plan", "workspace", "full", ""}

// Setup is how an agent is run in a folder. All of it is chosen on the runner's machine.
type Setup struct {
	Dir   string `json:"dir"`
	Agent string `json:"agent"`
	// Args follow the driver's own. Program is the first word of the two together, as an absolute path.
	Program string   `json:"program"`
	Args    []string `json:"args"`
	Tier    string   `json:"tier"`
	// A TimeoutSeconds of zero is the longest that the daemon allows.
	TimeoutSeconds   int  `json:"timeout_seconds"`
	ParkAfterSeconds int  `json:"park_after_seconds"`
	Worktree         bool `json:"worktree"`
	NoGoal           bool `json:"no_goal"`
	// NoSandbox turns confinement off. Sandbox says what it lets through, beyond what it does for any project.
	NoSandbox bool            `json:"no_sandbox"`
	Sandbox   sandbox.Options `json:"sandbox"`
}

// Resolve checks a setup as a person gave it. It makes the folder absolute, and finds the agent on this process's PATH.
func (s Setup) Resolve(ctx context.Context) (_ Setup, err error) {
	if !slices.Contains(tiers, s.Tier) {
		return s, fmt.Errorf("the tier must be plan, workspace or full, not %q", s.Tier)
	}
	s.Dir, err = filepath.Abs(s.Dir)
	if err == nil {
		err = checkFolder(s.Dir)
	}
	if err == nil {
		s.Dir, err = filepath.EvalSymlinks(s.Dir) // as the agent will see it
	}
	if err == nil && s.Worktree {
		err = checkRepository(ctx, s.Dir)
	}
	if err == nil {
		s.Sandbox, err = resolveSandbox(s.Sandbox)
	}
	if err != nil {
		return s, err
	}
	return s.withProgram()
}

func (s Setup) withProgram() (Setup, error) {
	if s.Agent == "" {
		installed := Installed()
		if len(installed) == 0 {
			return s, errors.New("no agent is installed: none of claude, codex, gemini, copilot and opencode is on the PATH. To try without one, run 'mayi demo --serve'")
		}
		s.Agent = installed[0]
	}
	d, err := driverNamed(s.Agent)
	if err != nil || d.BuiltIn {
		return s, err
	}
	for _, arg := range s.Args {
		if flag, _, _ := strings.Cut(arg, "="); slices.Contains(d.Reserved, flag) {
			return s, fmt.Errorf("%s cannot be passed to %s: mayi could then not hold or gate the run", flag, d.Title)
		}
	}
	command := slices.Concat(d.Command, s.Args)
	if len(command) == 0 {
		return s, fmt.Errorf("--agent %s needs the agent's whole command, after --", s.Agent)
	}
	s.Program, err = exec.LookPath(command[0])
	if err != nil {
		return s, fmt.Errorf("the agent %s is not installed: %w", command[0], errors.Unwrap(err))
	}
	s.Program, err = filepath.Abs(s.Program)
	return s, err
}

// checkFolder refuses what is no project. All of an agent's folder counts as its own to edit.
func checkFolder(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("the folder %s does not exist", dir)
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is not a folder", dir)
	}
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home) // without one, the root is still refused
	for _, wide := range []string{home, filepath.VolumeName(dir) + string(filepath.Separator)} {
		for last := ""; wide != last && filepath.IsAbs(wide); last, wide = wide, filepath.Dir(wide) {
			if other, err := os.Stat(wide); err == nil && os.SameFile(info, other) {
				return fmt.Errorf("%s is your home folder or lies above it, so the agent could edit all that you have. Go to a project's folder", dir)
			}
		}
	}
	return nil
}

// projectName is what mail calls the project in dir.
func projectName(dir string) string { return filepath.Base(origin.Root(dir)) }

func (s Setup) parkAfter() time.Duration { return time.Duration(s.ParkAfterSeconds) * time.Second }

// lowerTier takes a tier that it does not know for the lowest.
func lowerTier(a, b string) string {
	return tiers[max(0, min(slices.Index(tiers, a), slices.Index(tiers, b)))]
}
