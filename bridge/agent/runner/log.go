package runner

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/internal/display"
)

// The kinds of entry that the runner adds to a driver's.
const (
	// Told is text that the agent was given.
	Told driver.EventKind = "told"
	// Ended is the cause of a turn that did not finish.
	Ended driver.EventKind = "ended"
)

// Entry is one line of a session's log.
type Entry struct {
	At   time.Time        `json:"at"`
	Kind driver.EventKind `json:"kind"`
	Text string           `json:"text"`
}

// log is for people to read, so a failure holds nothing up.
func (r *runner) log(s *session, event driver.Event) {
	file, err := os.OpenFile(r.Home.sessionFile(s.ID, logFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(json.NewEncoder(file).Encode(Entry{r.Now(), event.Kind, display.Prose(event.Text)}), file.Close())
	}
	if err != nil {
		r.Log.Warn("writing a session's log", "session", s.ID, "error", err)
	}
}

// ReadLog shows each entry of a session. With follow it goes on until ctx ends.
func (h Home) ReadLog(ctx context.Context, id string, follow bool, show func(Entry)) error {
	if _, err := h.record(id); err != nil {
		return err
	}
	file, err := os.OpenFile(h.sessionFile(id, logFile), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	var line []byte
	for lines := bufio.NewReader(file); ctx.Err() == nil; {
		more, err := lines.ReadBytes('\n')
		switch line = append(line, more...); {
		case err == nil:
			var entry Entry
			if json.Unmarshal(line, &entry) == nil { // a crash may have cut one short
				show(entry)
			}
			line = nil
		case !errors.Is(err, io.EOF):
			return err
		case !follow:
			return nil
		default:
			time.Sleep(200 * time.Millisecond)
		}
	}
	return nil
}

// lastSaid is the agent's last message since the session came into its state, if the log has one.
func (h Home) lastSaid(s *record) (said string) {
	_ = h.ReadLog(context.Background(), s.ID, false, func(entry Entry) {
		if entry.Kind == driver.Said && !entry.At.Before(s.Since) {
			said = entry.Text
		}
	})
	return said
}
