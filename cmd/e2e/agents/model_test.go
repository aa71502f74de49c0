//go:build integration && linux

package agents

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// lastWords is what the model says once its call has a result.
const lastWords = "all done"

// toolCall is the one call that a model makes. Its input is JSON, or the text of a patch.
// Codex has an MCP tool in a namespace, which stands before a dot.
type toolCall struct{ name, input string }

// model plays Anthropic's, OpenAI's and Google's API.
type model struct {
	url  string
	call toolCall

	mu sync.Mutex
	// heard holds the requests that carried the call's result.
	heard []string
}

func newModel(t *testing.T, call toolCall) *model {
	m := &model{call: call}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", m.stream(`"tool_result"`, m.anthropic))
	mux.HandleFunc("POST /v1/responses", m.stream(`_call_output"`, m.openAI))
	mux.HandleFunc("POST /v1beta/models/", m.stream(`"functionResponse"`, m.google))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// afterCall is all that the host sent once the call was over. It is empty if the run ended there.
func (m *model) afterCall() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Join(m.heard, "\n")
}

func (m *model) stream(resultMark string, reply func(w io.Writer, called bool)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		called := bytes.Contains(body, []byte(resultMark))
		if called {
			m.mu.Lock()
			m.heard = append(m.heard, string(body))
			m.mu.Unlock()
		}
		w.Header().Set("Content-Type", "text/event-stream")
		reply(w, called)
	}
}

func event(w io.Writer, name, fields string, args ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", name, fmt.Sprintf(fields, args...))
}

func (m *model) anthropic(w io.Writer, called bool) {
	event(w, "message_start", `,"message":{"id":"msg_%t","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`, called)
	stop := "end_turn"
	if called {
		event(w, "content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
		event(w, "content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":%q}`, lastWords)
	} else {
		stop = "tool_use"
		event(w, "content_block_start", `,"index":0,"content_block":{"type":"tool_use","id":"toolu_1","name":%q,"input":{}}`, m.call.name)
		event(w, "content_block_delta", `,"index":0,"delta":{"type":"input_json_delta","partial_json":%q}`, m.call.input)
	}
	event(w, "content_block_stop", `,"index":0`)
	event(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":1}`, stop)
	event(w, "message_stop", "")
}

func (m *model) openAI(w io.Writer, called bool) {
	item := fmt.Sprintf(`{"type":"function_call","call_id":"call_1","name":%q,"arguments":%q}`, m.call.name, m.call.input)
	switch {
	case called:
		item = fmt.Sprintf(`{"type":"message","id":"msg_1","role":"assistant","content":[{"type":"output_text","text":%q}]}`, lastWords)
	case strings.Contains(m.call.name, "."):
		namespace, name, _ := strings.Cut(m.call.name, ".")
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_1","namespace":%q,"name":%q,"arguments":%q}`, namespace, name, m.call.input)
	case m.call.name == "apply_patch":
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_1","name":"apply_patch","input":%q}`, m.call.input)
	}
	event(w, "response.created", `,"response":{"id":"resp_1"}`)
	event(w, "response.output_item.done", `,"item":%s`, item)
	event(w, "response.completed", `,"response":{"id":"resp_1"}`)
}

func (m *model) google(w io.Writer, called bool) {
	part := fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, m.call.name, m.call.input)
	if called {
		part = fmt.Sprintf(`{"text":%q}`, lastWords)
	}
	fmt.Fprintf(w, "data: {\"candidates\":[{\"content\":{\"role\":\"model\",\"parts\":[%s]},\"finishReason\":\"STOP\"}]}\n\n", part)
}
