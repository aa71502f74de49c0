package acp

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/facts"
)

// block is a piece of content. Only text is read.
type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// message is what the agent is saying.
type message struct {
	id   string
	text []byte
	// lastChunk is where the latest piece begins. paused is set if the agent has done something else since.
	lastChunk int
	paused    bool
}

type chunk struct {
	Content   block
	MessageID string
	// Reset is Gemini CLI's word that it begins the message again.
	Meta struct{ Reset bool } `json:"_meta"`
}

// update collects the agent's words, and what it tells of each call before it asks. The caller holds mu.
func (a *agent) update(params json.RawMessage) {
	var news struct {
		SessionID string
		Update    json.RawMessage
	}
	var sort struct{ SessionUpdate string }
	if json.Unmarshal(params, &news) != nil || json.Unmarshal(news.Update, &sort) != nil {
		return
	}
	t := a.turn
	switch sort.SessionUpdate {
	case "agent_message_chunk", "agent_thought_chunk", "user_message_chunk", "plan":
		var piece chunk
		_ = json.Unmarshal(news.Update, &piece) // what is no text is left out
		if news.SessionID == a.session {
			t.hear(sort.SessionUpdate, piece)
		}
	case "tool_call", "tool_call_update":
		told := readCall(news.Update)
		if sort.SessionUpdate == "tool_call" {
			t.endMessage()
			a.checkAsked(told)
			delete(t.calls, told.ID)
		}
		noteResult(a.run.Commands, t.calls[told.ID].with(told), told)
		t.follow(told)
	}
}

func (t *turn) hear(sort string, piece chunk) {
	m := &t.message
	if sort != "agent_message_chunk" {
		if m.paused = true; sort == "agent_thought_chunk" && strings.HasPrefix(piece.Content.Text, "[Retry ") { // Gemini CLI's
			t.tell(driver.Event{Kind: driver.Trouble, Text: piece.Content.Text})
		}
		return
	}
	switch {
	case piece.Meta.Reset:
		*m = message{}
	case piece.MessageID != m.id && piece.MessageID != "":
		t.endMessage()
	case m.paused && piece.MessageID == "": // it may or may not be a new message
		m.text = append(m.text, "\n\n"...)
	}
	*m = message{id: cmp.Or(piece.MessageID, m.id), lastChunk: len(m.text), text: append(m.text, piece.Content.Text...)}
}

func (t *turn) endMessage() {
	if text := strings.TrimSpace(string(t.message.text)); text != "" {
		t.tell(driver.Event{Kind: driver.Said, Text: text})
	}
	t.message = message{}
}

// noteResult takes a command's exit code from where agents put it. ACP itself has none: a call that has run is completed.
func noteResult(commands *facts.Commands, call, update toolCall) {
	var output struct {
		// Metadata is OpenCode's, and Contents is Copilot's.
		Metadata struct{ Exit *int }
		Contents []struct{ ExitCode *int }
	}
	_ = json.Unmarshal(update.RawOutput, &output) // each agent has its own shape
	code := output.Metadata.Exit
	for _, content := range output.Contents {
		code = cmp.Or(content.ExitCode, code)
	}
	if update.Status != "completed" && (update.Status != "failed" || code == nil) || call.Kind != "execute" {
		return
	}
	result := facts.Unseen
	if code != nil {
		result = facts.ResultOf(*code)
	}
	commands.Began(call.ID, call.describe())
	commands.Ended(call.ID, result)
}

// follow tells of a call once, when it is under way or over: before that, some agents have not said what it is.
func (t *turn) follow(told toolCall) {
	call := t.calls[told.ID].with(told)
	over := told.Status == "completed" || told.Status == "failed"
	if !call.logged && call.describe() != "" && (over || told.Status == "in_progress" || call.input.Has("command")) {
		call.logged = true
		t.tell(driver.Event{Kind: driver.Did, Text: call.describe()})
	}
	t.calls[told.ID] = call
	if over {
		t.message.paused = true
		delete(t.calls, told.ID)
		delete(t.passed, told.ID)
	}
}
