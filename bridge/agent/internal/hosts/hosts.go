// Package hosts describes the agent programs that mayi hooks into, one to a file.
// The hook, install and doctor read these descriptors, and never test a host's name.
package hosts

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/facts"
	"github.com/mayi/mayi/bridge/wire"
)

// all is in the order in which help lists them.
var all = []*Host{&Claude, &Codex, &gemini, &zcode, &Copilot}

// Role is what an event is for.
type Role int

// The zero Role is that of an event that mayi does not answer.
const (
	// BeforeTool fires for every call, and WhenAsked only where the host would ask its user.
	BeforeTool Role = iota + 1
	WhenAsked
	// AfterTool is for a host whose model hears a hook only then.
	AfterTool
	TurnEnd
	// TurnFailure fires in place of TurnEnd when the model's API has failed.
	TurnFailure
	SessionEnd
)

// Gates reports whether the event decides on a tool call.
func (r Role) Gates() bool { return r == BeforeTool || r == WhenAsked }

// Event is a moment at which a host runs hooks.
type Event struct {
	Name string
	Role Role
	// Answer words a verdict for an event about a tool. Nil output means that nothing is printed.
	Answer func(Verdict) *Output
	// CarriesRemark is set if the model hears the remark of a verdict that allows.
	CarriesRemark bool
}

// Host is all that mayi knows of one agent program.
type Host struct {
	// Name is the word on the command line, and Title the one in mail.
	Name, Title string
	Events      []Event
	// Decode reads a hook's input. It may be nil if the fields are Claude Code's.
	Decode func(input []byte, call *Call) error
	// Translate turns a call of the host's own tools into a request. It may be nil if adapt.ToolCall knows them.
	Translate func(Call) (wire.Request, error)
	// ReadOnlyTools read files or search the web, within limits of the host's own. Those that touch nothing at all are listed in grants.
	ReadOnlyTools []string
	// UnhookedTools start work whose calls reach no hook.
	UnhookedTools []string
	// Dialogues has the tools that speak to the user.
	Dialogues map[string]Dialogue
	// Root finds the project's folder. It must not go by anything that the model chooses. If it is nil or finds none, the call's folder decides.
	Root func(Call) string
	// AsksPerFile is set if the host asks again about each file that a call changes, as a diff.
	AsksPerFile bool
	// Sandbox is nil for a host that mayi knows no sandbox of.
	Sandbox *Sandbox
	// LeavesCallsWaiting is set if the model may end its turn while a hook still waits. The call is then dropped.
	LeavesCallsWaiting bool
	// Screen is nil unless mayi can tell, from a hook, what the host's interactive program shows.
	// It returns false if the host runs headless.
	Screen func() (Screen, bool)
	// Prompt returns what the user typed, if a line of the transcript records that. The line has PromptMark.
	Prompt     func(line []byte) string
	PromptMark string
	// NoteCommands takes from a line of the transcript which commands ran, and how they ended.
	NoteCommands func(line []byte, ran *facts.Commands)
	// RepeatsMessages is set if the message at a turn's end begins with those of the turns before.
	RepeatsMessages bool

	Settings Settings
}

// Names lists the hosts.
func Names() []string {
	names := make([]string, len(all))
	for i, host := range all {
		names[i] = host.Name
	}
	return names
}

// Named finds a host.
func Named(name string) (*Host, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return all[i], nil
	}
	return nil, fmt.Errorf("the host %q is none of %s", name, strings.Join(Names(), ", "))
}

// Event returns the host's event of that name, or the zero Event.
func (h *Host) Event(name string) Event {
	return h.find(func(e Event) bool { return e.Name == name })
}

// EventFor returns the host's event with that role, or the zero Event.
func (h *Host) EventFor(role Role) Event {
	return h.find(func(e Event) bool { return e.Role == role })
}

func (h *Host) find(wanted func(Event) bool) Event {
	if i := slices.IndexFunc(h.Events, wanted); i >= 0 {
		return h.Events[i]
	}
	return Event{}
}

// Guess finds the event in whose form to fail. A hook that names the wrong host, or none, must
// still be understood by the host that really called it. Failing that, the form is the before-tool one.
func Guess(hostName, eventName string) Event {
	host, err := Named(hostName)
	if err != nil {
		host = all[0]
	}
	for _, each := range append([]*Host{host}, all...) {
		if event := each.Event(eventName); event.Role != 0 {
			return event
		}
	}
	return host.EventFor(BeforeTool)
}

// Dialogue puts a call to the person. The verdict matters only with an approval.
type Dialogue func(Call, adapt.Asker) (wire.Approval, Verdict)

// Sandbox is how a host confines its shell commands.
type Sandbox struct {
	// Leaves reports whether a call asks to run outside, or for more than the sandbox gives.
	Leaves func(Call) bool
	// Placed returns the input with which a command runs inside or outside, or nil if that is the call's own.
	// It is nil if a hook cannot choose.
	Placed func(c Call, inside bool) json.RawMessage
	// Retries is for a host in which an approved command may still fail inside. It reports whether
	// the call with that id may have done so.
	Retries func(c Call, id string) bool
}

func fromVariable(name string) func(Call) string {
	return func(Call) string { return os.Getenv(name) }
}
