//go:build integration && linux

package agents

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// lastWords is what the model says once its call has a result.
const lastWords = "all done"

// toolCall is a call that a model makes. Its input is JSON, or the text of a patch.
// Codex has an MCP tool in a namespace, which stands before a dot.
type toolCall struct{ name, input string }

// step is one answer of the model: a call, or else words. With neither, the API fails, with that status or else 400.
type step struct {
	toolCall
	words  string
	status int
	// limitedFor makes a 429 a usage limit, as each provider tells of one.
	limitedFor time.Duration
}

// model plays Anthropic's, Google's and both of OpenAI's APIs.
type model struct {
	url     string
	answers atomic.Int64
	// asScripted keeps a current Codex model from wrapping its calls and polling by itself.
	asScripted atomic.Bool

	mu sync.Mutex
	// script answers a request, which holds so many results of calls.
	script func(request string, results int) step
	// heard holds the requests that carried a call's result.
	heard []string
}

// newModel makes one call, and then says its last words.
func newModel(t testing.TB, call toolCall) *model {
	m := &model{script: func(_ string, results int) step {
		if results == 0 {
			return step{toolCall: call}
		}
		return step{words: lastWords}
	}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", m.serve(`"tool_result"`, anthropic))
	mux.HandleFunc("POST /v1/responses", m.serve(`_call_output"`, openAI))
	mux.HandleFunc("POST /v1/chat/completions", m.serve(`"role": ?"tool"`, chat))
	mux.HandleFunc("POST /v1beta/models/", m.serve(`"functionResponse"`, google))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) follow(script func(request string, results int) step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = script
}

// afterCall is all that the host sent once the call was over. It is empty if the run ended there.
func (m *model) afterCall() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Join(m.heard, "\n")
}

func (m *model) serve(resultMark string, reply func(w io.Writer, id int64, next step)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := string(body)
		results := len(regexp.MustCompile(resultMark).FindAllString(request, -1))
		m.mu.Lock()
		if results > 0 {
			m.heard = append(m.heard, request)
		}
		next := step{words: "A title"} // what a host asks on the side, it asks without tools
		if strings.Contains(request, `"tools":`) && !strings.Contains(request, `"tools":[]`) {
			next = m.inCodeMode(request, results)
		}
		m.mu.Unlock()
		switch {
		case next.name == "" && next.words == "":
			if next.limitedFor > 0 {
				w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
				w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
				w.Header().Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(time.Now().Add(next.limitedFor).Unix()))
				http.Error(w, fmt.Sprintf(`{"error":{"type":"usage_limit_reached","resets_at":%d,"message":"Please retry in %.0fs."}}`,
					time.Now().Add(next.limitedFor).Unix(), next.limitedFor.Seconds()), next.status)
				return
			}
			status := cmp.Or(next.status, http.StatusBadRequest)
			http.Error(w, fmt.Sprintf(`{"error":{"code":%d,"message":"the model is out to lunch","status":"INVALID_ARGUMENT"}}`, status), status)
		case strings.HasSuffix(r.URL.Path, "/completions") && !strings.Contains(request, `"stream":true`):
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, chatChoice("message", m.answers.Add(1), next))
		case strings.HasSuffix(r.URL.Path, "/responses") && !strings.Contains(request, `"stream":true`):
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"id":"resp","output":[%s]}`, openAIItem(m.answers.Add(1), next))
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			reply(w, m.answers.Add(1), next)
		}
	}
}

func event(w io.Writer, name, fields string, args ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", name, fmt.Sprintf(fields, args...))
}

func anthropic(w io.Writer, id int64, next step) {
	event(w, "message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`, id)
	stop := "end_turn"
	if next.words != "" {
		event(w, "content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
		event(w, "content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":%q}`, next.words)
	} else {
		stop = "tool_use"
		event(w, "content_block_start", `,"index":0,"content_block":{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, id, next.name)
		event(w, "content_block_delta", `,"index":0,"delta":{"type":"input_json_delta","partial_json":%q}`, next.input)
	}
	event(w, "content_block_stop", `,"index":0`)
	event(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":1}`, stop)
	event(w, "message_stop", "")
}

func openAIItem(id int64, next step) string {
	item := fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","name":%q,"arguments":%q}`, id, next.name, next.input)
	switch {
	case next.words != "":
		item = fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","status":"completed","content":[{"type":"output_text","text":%q,"annotations":[]}]}`, id, next.words)
	case strings.Contains(next.name, "."):
		namespace, name, _ := strings.Cut(next.name, ".")
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","namespace":%q,"name":%q,"arguments":%q}`, id, namespace, name, next.input)
	case next.name == "apply_patch" || next.name == "exec":
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%d","name":%q,"input":%q}`, id, next.name, next.input)
	}
	return item
}

func openAI(w io.Writer, id int64, next step) {
	event(w, "response.created", `,"response":{"id":"resp_%d"}`, id)
	event(w, "response.output_item.done", `,"item":%s`, openAIItem(id, next))
	event(w, "response.completed", `,"response":{"id":"resp_%d","status":"completed","output":[%s]}`, id, openAIItem(id, next))
}

func chat(w io.Writer, id int64, next step) {
	fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chatChoice("delta", id, next))
}

func chatChoice(field string, id int64, next step) string {
	said, finish := fmt.Sprintf(`"content":%q`, next.words), "stop"
	if next.words == "" {
		said = fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%q}}]`, id, next.name, next.input)
		finish = "tool_calls"
	}
	return fmt.Sprintf(`{"id":"chat_%d","created":1,"model":"scripted","choices":[{"index":0,%q:{"role":"assistant",%s},"finish_reason":%q}],`+
		`"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2}}`, id, field, said, finish)
}

func google(w io.Writer, _ int64, next step) {
	part := fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, next.name, next.input)
	if next.words != "" {
		part = fmt.Sprintf(`{"text":%q}`, next.words)
	}
	fmt.Fprintf(w, "data: {\"candidates\":[{\"content\":{\"role\":\"model\",\"parts\":[%s]},\"finishReason\":\"STOP\"}]}\n\n", part)
}
