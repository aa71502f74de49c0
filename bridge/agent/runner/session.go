package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/facts"
	"github.com/mayi/mayi/bridge/wire"
)

// The files in a session's folder.
const (
	recordFile = "session.json"
	logFile    = "log.jsonl"
	// heldFile holds the host's id of the conversation. A hook that the user has installed stands aside for that one.
	heldFile = "held"
	// takenFile is locked while a person has the conversation in the agent's own program.
	takenFile = "taken"
)

// record is all of a session that outlives the runner. The environment is not part of it.
type record struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	Setup
	// WorkDir is where the agent works: Dir, or a worktree. It is empty before the first turn.
	WorkDir string `json:"work_dir"`
	// Conversation is the host's id. It is empty if there is none to resume.
	Conversation string `json:"conversation"`

	State wire.SessionState `json:"state"`
	Since time.Time         `json:"since"`
	// WakeAt is when a paused session goes on. Limits counts the limits that it has met with no progress between.
	WakeAt time.Time `json:"wake_at,omitzero"`
	Limits int       `json:"limits,omitempty"`

	// Task is the first instruction, and Goal the latest. LastReport is for an agent that must begin anew.
	Task       string `json:"task"`
	Goal       string `json:"goal"`
	LastReport string `json:"last_report"`

	// A message goes from Inbox to Handed, on disk, before the agent gets it. It leaves Handed once the agent is known
	// to have it. So a crash never repeats one, and what it leaves in Handed is reported as in doubt.
	Inbox  []message `json:"inbox"`
	Handed []message `json:"handed"`
	// Opening is set while the turn's program starts, and so has certainly been given nothing.
	Opening bool `json:"opening,omitempty"`
	// Orders are the ids of those that were carried out, until the daemon is known to know.
	Orders []string `json:"orders"`

	// Said and Notes gather for the next report, and Outbox holds reports until the daemon has them.
	Said   []string       `json:"said"`
	Notes  []wire.Fact    `json:"notes"`
	Outbox []wire.Request `json:"outbox"`
}

// message is text for the agent.
type message struct {
	Text string `json:"text"`
	// Ours marks what is no person's instruction, such as the outcome of a parked call.
	Ours bool `json:"ours,omitempty"`
	// taken is set once the host has put it before the model, whose next step then shows that it has it.
	taken bool
}

func (m message) isTaken() bool { return m.taken }

// session is a record, and what the runner knows of it meanwhile. The runner's lock guards all of it.
type session struct {
	record
	// env is that of 'mayi start', or nil for the runner's own.
	env []string
	// unsaved is set while the disk lags behind, and listed once the daemon knows that this runner holds the session.
	unsaved, listed bool
	// orphaned is set if an earlier runner died while it may have had requests waiting.
	orphaned bool
	// agent is there during a turn, and between turns if it cannot resume.
	agent *driver.Session
	turn  *turn
	// commands are those that its agents have run under this runner.
	commands facts.Commands
}

// turn is the work in progress.
type turn struct {
	end context.CancelCauseFunc
	// news says that there is a message, and done is closed when the session has been put to rest.
	news, done chan struct{}
	// heardAt is the time of the last sign of progress, and step the latest event of any kind.
	heardAt time.Time
	step    string
	silent  bool
}

func (s *session) queued() bool { return s.State == wire.SessionQueued }
func (s *session) works() bool  { return s.turn != nil }
func (s *session) rests() bool {
	return s.State == wire.SessionWaiting || s.State == wire.SessionFailed
}

func (s *record) title() string {
	if d, err := driverNamed(s.Agent); err == nil {
		return d.Title
	}
	return s.Agent
}

// base is what the session's requests have in common.
func (s *record) base() wire.Request {
	return wire.Request{SessionID: s.ID, ProjectID: s.Project, Tier: s.Tier, TimeoutSeconds: s.TimeoutSeconds}
}

func (s *record) dir() string { return cmp.Or(s.WorkDir, s.Dir) }

func (s *record) note(code, text, body string) {
	s.Notes = append(s.Notes, wire.Fact{Phrase: wire.Phrase{Code: code, Text: text}, Body: body})
}

func (h Home) record(id string) (record, error) {
	s, err := readJSON[record](h.sessionFile(id, recordFile))
	if errors.Is(err, os.ErrNotExist) {
		return s, fmt.Errorf("the runner on this machine has no session %q; 'mayi sessions list' shows them", id)
	}
	return s, err
}

// records returns those that can be read, and an error about the others.
func (h Home) records() (records []record, damaged error) {
	folders, err := os.ReadDir(h.file("sessions"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for _, folder := range folders {
		s, err := readJSON[record](h.sessionFile(folder.Name(), recordFile))
		if err == nil {
			records = append(records, s)
		} else if !errors.Is(err, os.ErrNotExist) {
			damaged = errors.Join(damaged, err)
		}
	}
	return records, damaged
}
