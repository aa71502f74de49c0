package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/driver"
)

// outgoing is a line to Claude Code. The shapes here are those of its SDK's sdk.d.ts.
type outgoing struct {
	Type string `json:"type"`

	UUID    string       `json:"uuid,omitempty"`
	Message *userMessage `json:"message,omitempty"`
	// Composed keeps a leading slash from running a command, and "@path" from reading a file past the gate.
	Composed bool `json:"client_composed,omitempty"`

	RequestID string          `json:"request_id,omitempty"`
	Request   json.RawMessage `json:"request,omitempty"`
	Response  *response       `json:"response,omitempty"`
}

type userMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// response answers a control request, of either side.
type response struct {
	Subtype   string          `json:"subtype"`
	RequestID string          `json:"request_id"`
	Result    json.RawMessage `json:"response,omitempty"`
	Error     string          `json:"error,omitempty"`
}

func (a *agent) send(m outgoing) {
	line, _ := json.Marshal(m)                 // it holds only plain structs, and JSON that was parsed before
	_, _ = a.process.Write(append(line, '\n')) // the reader reports a program that has gone
}

// message has the fields of every line of Claude Code's that is followed.
type message struct {
	Type, Subtype, State string
	Command              string `json:"command_uuid"`

	RequestID string `json:"request_id"`
	Request   request
	Response  response

	// Subagent is set on what a subagent says, and Error on the text that stands in for a failed answer.
	Subagent string `json:"parent_tool_use_id"`
	Error    string
	Message  struct {
		Content []struct {
			Type, Text, Name string
			Input            struct {
				Command, URL, Description string
				Path                      string `json:"file_path"`
			}
		}
	}

	Tasks []struct {
		Description string
		Ambient     bool
	}
	Limit struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	Failed    bool `json:"is_error"`
	Result    string
	Errors    []string
	APIStatus int    `json:"api_error_status"`
	Startup   string `json:"startup_failure_reason"`
}

// events tells of an answer of the model.
func (m message) events() (events []driver.Event) {
	for _, block := range m.Message.Content {
		switch in := block.Input; {
		case block.Type == "tool_use":
			events = append(events, driver.Event{Kind: driver.Did, Text: strings.TrimSpace(block.Name + " " + cmp.Or(in.Command, in.Path, in.URL, in.Description))})
		case block.Type == "text" && m.Subagent == "" && m.Error == "" && strings.TrimSpace(block.Text) != "":
			events = append(events, driver.Event{Kind: driver.Said, Text: block.Text})
		}
	}
	return events
}

func (m message) background() (tasks []string) {
	for _, task := range m.Tasks {
		if !task.Ambient {
			tasks = append(tasks, task.Description)
		}
	}
	return tasks
}

// failure reads a result. Its subtype is "success" even after an error of the API.
func (m message) failure(limitEnds time.Time) error {
	text := cmp.Or(strings.Join(m.Errors, "\n"), m.Result, fmt.Sprintf("the turn ended as %q", m.Subtype))
	switch {
	case !m.Failed:
		return nil
	case m.Startup == "resume_target_not_found":
		return fmt.Errorf("%w: %s", driver.ErrForgotten, text)
	case m.APIStatus == http.StatusTooManyRequests:
		return &driver.LimitError{Message: text, Until: limitEnds}
	}
	return errors.New(text)
}
