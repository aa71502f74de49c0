package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/mayi/mayi/bridge/agent/runner"
)

// checkRunner looks at what 'mayi start' and tasks by mail depend on.
func (e *exam) checkRunner(ctx context.Context) {
	home, err := runner.FindHome()
	if e.Program == "" || err != nil {
		return
	}
	sessions, projects, faults := home.Check(ctx)
	for _, fault := range faults {
		status := Fail
		if fault.Minor {
			status = Warn
		}
		e.found("runner", status, fault.Problem, fault.Fix)
	}
	agents := runner.Installed()
	switch status, err := home.Status(ctx); {
	case err != nil && sessions+projects == 0:
		e.skip("runner", "it is not in use; 'mayi start' starts it. Agents on the PATH: "+cmp.Or(strings.Join(agents, ", "), "none"))
		return
	case err != nil:
		e.found("runner", Warn, fmt.Sprintf("%v, so replies and tasks by mail wait (sessions: %d, projects: %d)", err, sessions, projects),
			"Run 'mayi runner install', or 'mayi runner' for now.")
	case status.Trouble != "":
		e.found("runner", Fail, fmt.Sprintf("it is out of touch with %s: %s", status.Daemon, status.Trouble),
			"Start the daemon. If its address or the key has changed, run 'mayi runner stop' and start the runner again.")
	case status.Version != e.Version:
		e.found("runner", Warn, fmt.Sprintf("it is still version %s, and this is %s", status.Version, e.Version),
			"Run 'mayi runner stop', and start it again. Reports that wait go on waiting.")
	default:
		e.ok("runner", "in touch with %s (at work: %d, queued: %d, resting: %d, projects: %d)", status.Daemon, status.Working, status.Queued, status.Resting, projects)
	}
	if len(agents) == 0 {
		e.skip("agents", "none that 'mayi start' knows is on the PATH")
	}
	for _, name := range agents {
		if version, err := runner.Probe(ctx, name); err != nil {
			e.found(name, Warn, "'mayi start' could not run it: "+err.Error(), "Run it once by hand, to sign in or to update it.")
		} else {
			e.ok(name, "%s", version)
		}
	}
}
