package driver

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/agent/internal/facts"
	"github.com/mayi/mayi/bridge/agent/internal/sandbox"
	"github.com/mayi/mayi/bridge/wire"
)

// Run is one life of a program, and all that its driver is given for it.
type Run struct {
	// Command is the Driver's, with the user's arguments.
	Command []string
	// Dir is the folder in which the agent works.
	Dir string
	// Resume is the ID of an earlier Agent, or empty for a new conversation.
	Resume string
	// Version is mayi's.
	Version string
	// Life ends when the program may no longer work. Folder is private, holds the driver's files, and is removed then.
	Life   context.Context
	Folder string
	// Sandbox is nil unless the driver is to confine commands.
	Sandbox *sandbox.Policy
	// Commands is told which shell commands ran, and how they ended.
	Commands *facts.Commands

	session *Session
	// end says why Life is over.
	end     context.CancelCauseFunc
	process atomic.Pointer[child.Process]
	// said is the turn's last message.
	said atomic.Pointer[string]
	// asking is read-locked by each request that waits.
	asking sync.RWMutex
}

// heldVariable names a file with the id of the conversation, about which an installed hook then keeps silent.
const heldVariable = "MAYI_HELD"

func (r *Run) environment() []string {
	held := heldVariable + "=" + filepath.Join(r.Folder, "held")
	if r.session.Env == nil {
		return append(os.Environ(), held)
	}
	return append([]string{held}, r.session.Env...) // the last of a name counts
}

// Getenv reads the environment that the program will have.
func (r *Run) Getenv(name string) string {
	for _, variable := range slices.Backward(r.environment()) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// Start runs the program in Dir, with more variables if given. Open calls it once, and never has to end
// the process: the Session does. The driver must read its output to the end.
func (r *Run) Start(command []string, env ...string) (*child.Process, error) {
	process, err := child.Start(context.Background(), child.Command{Name: "agent", Args: command, Dir: r.Dir, Env: slices.Concat(r.environment(), env), Stderr: r.session.Stderr})
	r.process.Store(process)
	return process, err
}

// Tell passes on what the agent does, but not what a host replays on resuming. Calls may overlap.
func (r *Run) Tell(event Event) {
	if event.Kind == Said {
		r.said.Store(&event.Text)
	}
	r.session.Tell(event)
}

// Ask is the gate. It adds the session, root, goal and tier. Only Allowed lets a call run: a parked call is refused
// like any other, with its Reason. If a person says stop, the program is killed before Ask returns.
// A request does not outlive the program that made it.
func (r *Run) Ask(ctx context.Context, request wire.Request) wire.Approval {
	r.asking.RLock()
	defer r.asking.RUnlock()
	if r.Life.Err() != nil {
		return adapt.Refuse("The agent is being ended.")
	}
	r.session.asks.Add(1)
	defer r.session.asks.Add(-1)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.Life, cancel)()
	approval := adapt.Ask(ctx, r.session.Daemon, r.session.Base, r.session.describe(request))
	r.Tell(Event{Decided, adapt.Outcome(request, approval)})
	if r.Sandbox != nil && approval.Allowed && request.Command != "" {
		_ = r.Sandbox.Refresh() // the last list stands
	}
	if approval.Stop {
		r.end(ErrStopped)
		r.kill()
	}
	return approval
}

// Explain says what Ask would do, and asks nobody. Its result is zero if the daemon cannot say.
func (r *Run) Explain(ctx context.Context, request wire.Request) wire.Explanation {
	request, _ = adapt.Prepare(r.session.Base, r.session.describe(request)) // the daemon refuses what that does
	explanation, _ := adapt.Foresee(ctx, r.session.Daemon, request)
	return explanation
}

func (r *Run) kill() {
	if process := r.process.Load(); process != nil {
		process.Kill()
	}
}

func (r *Run) close() {
	r.end(nil)
	r.asking.Lock() // once every request is withdrawn
	process := r.process.Load()
	r.asking.Unlock()
	if process != nil {
		_ = process.Stop() // how it leaves says nothing of its work
	}
	_ = os.RemoveAll(r.Folder) // it holds nothing secret
}
