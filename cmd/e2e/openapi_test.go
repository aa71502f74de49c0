package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// specBody is a request body or a response, in OpenAPI.
type specBody struct {
	Ref     string `json:"$ref"`
	Content map[string]struct {
		Schema    *jsonschema.Schema
		EventData *jsonschema.Schema `json:"x-event-data"`
	}
}

// conformance calls a daemon, and holds each exchange to the document that the daemon serves.
type conformance struct {
	Paths map[string]map[string]struct {
		RequestBody *specBody
		Responses   map[string]specBody
	}
	Components struct {
		Responses map[string]specBody
		Schemas   map[string]*jsonschema.Schema
	}
	t *testing.T
	d *rig.Daemon
	// seen has each pattern and status that has occurred, as "GET /healthz 200".
	seen map[string]bool
}

func newConformance(t *testing.T, d *rig.Daemon) *conformance {
	c := &conformance{t: t, d: d, seen: map[string]bool{}}
	_, document := fetch(t, d, "", "/api/v1/openapi.json")
	rig.Must(t, json.Unmarshal([]byte(strings.ReplaceAll(document, "#/components/schemas/", "#/$defs/")), c))
	return c
}

func (c *conformance) validate(what string, schema *jsonschema.Schema, text string) {
	c.t.Helper()
	if schema == nil {
		c.t.Fatalf("%s has no schema", what)
	}
	resolved, err := (&jsonschema.Schema{AllOf: []*jsonschema.Schema{schema}, Defs: c.Components.Schemas}).Resolve(nil)
	rig.Must(c.t, err)
	var value any
	rig.Must(c.t, json.Unmarshal([]byte(text), &value))
	if err := resolved.Validate(value); err != nil {
		c.t.Errorf("%s: %v\nin %s", what, err, text)
	}
}

// call makes a request such as "GET /api/v1/approvals/{id}?wait=1", and returns the id in the answer.
func (c *conformance) call(status int, key, route, id, body string) string {
	c.t.Helper()
	method, target, _ := strings.Cut(route, " ")
	pattern, _, _ := strings.Cut(target, "?")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.d.URL+strings.NewReplacer("{id}", id, "{session_id}", id, "{runner_id}", id).Replace(target), strings.NewReader(body))
	rig.Must(c.t, err)
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Last-Event-ID", id) // only the stream reads it
	response, err := (&http.Client{Timeout: rig.Patience}).Do(request)
	rig.Must(c.t, err)
	defer response.Body.Close()

	operation := c.Paths[pattern][strings.ToLower(method)]
	described, found := operation.Responses[strconv.Itoa(status)]
	if response.StatusCode != status || !found {
		c.t.Fatalf("%s as %q: got %d, want %d (in openapi.json: %t)", route, key, response.StatusCode, status, found)
	}
	c.seen[method+" "+pattern+" "+strconv.Itoa(status)] = true
	if body != "" && status < 300 {
		c.validate("the body of "+route, operation.RequestBody.Content["application/json"].Schema, body)
	}
	if described.Ref != "" {
		described = c.Components.Responses[path.Base(described.Ref)]
	}
	return c.checkResponse(route, described, response)
}

func (c *conformance) checkResponse(route string, described specBody, response *http.Response) (id string) {
	c.t.Helper()
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	content, found := described.Content[mediaType]
	if !found && (mediaType != "" || described.Content != nil) {
		c.t.Fatalf("%s answers with %q, which openapi.json does not say", route, mediaType)
	}
	switch mediaType {
	case "text/event-stream":
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if lines.Text() == "event: permission_decision" && lines.Scan() {
				c.validate(route, content.EventData, strings.TrimPrefix(lines.Text(), "data: "))
				return ""
			}
		}
		c.t.Fatal("the stream had no decision")
	case "application/json", "application/x-ndjson":
		text, err := io.ReadAll(response.Body)
		rig.Must(c.t, err)
		values := []string{string(text)}
		if mediaType == "application/x-ndjson" {
			values = strings.Split(strings.TrimSpace(values[0]), "\n")
		}
		var answer struct{ ID string }
		for _, value := range values {
			c.validate(route, content.Schema, value)
			rig.Must(c.t, json.Unmarshal([]byte(value), &answer))
		}
		return answer.ID
	}
	return ""
}

func TestResponsesMatchOpenAPI(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail, InMail: "per_minute = 1000", InLimits: "pending_per_key = 2"})
	c := newConformance(t, d)
	const (
		agent, admin   = rig.AgentKey, rig.AdminKey
		create         = "POST /api/v1/approvals"
		get            = "GET /api/v1/approvals/{id}"
		decide, cancel = "POST /api/v1/approvals/{id}/decision", "POST /api/v1/approvals/{id}/cancel"
		gateway        = "POST /api/v1/permission/request"
		full           = `{"summary": "by mail", "detail": {"n": [1]}, "kind": "command", "tool": "Bash", "session_id": "s", "command": "ls a", "paths": ["a"],
			"cwd": "/", "task_id": "t", "project_id": "p", "tier": "workspace", "timeout_seconds": 600, "relay_key": "r"}`
	)
	asGoSends, err := json.Marshal(wire.Request{Summary: "from the Go client"})
	rig.Must(t, err)

	byMail := c.call(201, agent, create, "", full)
	c.call(200, agent, create, "", full)
	c.call(409, agent, create, "", `{"summary": "other", "relay_key": "r"}`)
	question := c.call(201, agent, create, "", `{"summary": "which?", "kind": "user_input"}`)
	c.call(429, agent, create, "", `{"summary": "one too many"}`)
	c.call(201, rig.FullKey, create, "", string(asGoSends))
	c.call(201, rig.OtherKey, create+"?wait=60", "", `{"summary": "expires", "timeout_seconds": 1}`)
	c.call(200, agent, "POST /api/v1/explain", "", full)
	rig.Answer(t, mail, rig.Alice, "by mail", "always")
	c.call(200, agent, get+"?wait=60", byMail, "")
	c.call(400, agent, get+"?wait=soon", byMail, "")
	c.call(200, admin, decide, question, `{"decision": "approved", "note": "that one"}`)
	c.call(409, admin, decide, question, `{"decision": "denied"}`)
	c.call(404, admin, decide, "none", `{"decision": "denied"}`)
	c.call(200, agent, "POST /api/v1/explain", "", full)

	relayed := c.call(200, agent, gateway, "", `{"question": "relayed", "options": ["a"], "context": "c", "session_id": "s", "relay_key": "g"}`)
	c.call(200, agent, gateway, "", `{"question": "relayed", "relay_key": "g"}`)
	c.call(200, agent, cancel, relayed, "")
	c.call(409, agent, cancel, relayed, "")
	c.call(200, agent, "GET /api/v1/events/stream", "0", "")
	c.call(400, agent, "GET /api/v1/events/stream", "last", "")
	c.call(200, admin, "GET /api/v1/approvals", "", "")
	c.call(200, rig.PlanKey, "GET /api/v1/approvals?status=pending", "", "")
	c.call(400, agent, "GET /api/v1/approvals?order=up", "", "")

	c.call(200, agent, "GET /api/v1/grants", "", "")
	grants, err := d.Client(agent).Grants(t.Context())
	rig.Must(t, err)
	c.call(204, agent, "DELETE /api/v1/grants/{id}", grants[0].ID, "")
	c.call(200, agent, "GET /api/v1/sessions", "", "")
	c.call(400, agent, "GET /api/v1/sessions?limit=many", "", "")
	c.call(201, rig.FullKey, create, "", `{"summary": "the same id under another key", "session_id": "s"}`)
	for _, route := range []string{"POST /api/v1/sessions/{session_id}/stop", "POST /api/v1/sessions/{session_id}/resume"} {
		c.call(400, admin, route, "s", "")
		c.call(200, admin, route+"?key=agent", "s", "")
		c.call(404, admin, route, "none", "")
		c.call(403, rig.ViewerKey, route, "s", "")
	}
	const say, sync, park = "POST /api/v1/sessions/{session_id}/messages", "POST /api/v1/runners/{runner_id}/sync", "POST /api/v1/approvals/{id}/park"
	c.call(200, agent, sync, "r", `{"machine": "m", "projects": [{"name": "p"}], "runs": [{"session_id": "held", "state": "active"}]}`)
	c.call(200, admin, say, "held", `{"text": "go on"}`)
	c.call(200, agent, sync, "r", `{}`)
	c.call(200, agent, park, byMail, "")
	c.call(404, agent, park, "none", "")
	c.call(404, admin, say, "none", `{"text": "go on"}`)
	c.call(403, agent, say, "held", `{"text": "go on"}`)
	c.call(403, admin, sync, "r", `{}`)
	c.call(403, admin, park, byMail, "")
	const patch = "POST /api/v1/approvals/{id}/patch"
	c.call(204, agent, patch, byMail, `{"text":""}`)
	c.call(404, agent, patch, "none", `{"text":""}`)
	c.call(403, admin, patch, byMail, `{"text":""}`)
	c.call(204, agent, "DELETE /api/v1/sessions/{session_id}", "s", "")
	c.call(201, admin, "POST /api/v1/console/links", "", "")
	for _, route := range []string{"GET /api/v1/audit", "GET /api/v1/backup", "GET /metrics"} {
		c.call(200, admin, route, "", "")
		c.call(403, agent, route, "", "")
	}
	for _, route := range []string{"GET /healthz", "GET /readyz", "GET /api/v1/openapi.json"} {
		c.call(200, "", route, "", "")
	}
	for _, route := range []string{get, cancel, "DELETE /api/v1/grants/{id}"} {
		c.call(404, agent, route, "none", "")
	}
	c.call(403, agent, decide, byMail, `{"decision": "approved"}`)
	c.call(403, agent, "POST /api/v1/console/links", "", "")
	c.call(403, admin, "DELETE /api/v1/sessions/{session_id}", "s", "")
	for _, route := range []string{create, gateway, "POST /api/v1/explain"} {
		c.call(403, admin, route, "", `{}`)
	}

	d.Top = "approvers = []"
	reload(t, d, "msg=reloaded")
	c.call(409, agent, gateway, "", `{"question": "anyone?"}`)
	mail.Close()
	rig.Eventually(t, "the daemon to notice", func() bool { return d.Probe("/readyz") == http.StatusServiceUnavailable })
	c.call(503, "", "GET /readyz", "", "")
	c.sweep()
}

// sweep provokes the errors that all routes share, and then demands that every
// described response has occurred, but for those that take a flood or a broken store.
func (c *conformance) sweep() {
	for pattern, operations := range c.Paths {
		for method, operation := range operations {
			route, key := strings.ToUpper(method)+" "+pattern, rig.AgentKey
			if strings.HasSuffix(pattern, "/decision") || strings.HasSuffix(pattern, "/messages") {
				key = rig.AdminKey
			}
			if _, keyed := operation.Responses["401"]; keyed {
				c.call(401, "unknown", route, "none", "")
			}
			if operation.RequestBody != nil {
				c.call(400, key, route, "none", "[]")
				c.call(413, key, route, "none", strings.Repeat(" ", wire.MaxBody+1))
			}
			for status := range operation.Responses {
				if !c.seen[route+" "+status] && status != "429" && status != "503" {
					c.t.Errorf("no call made %s answer %s", route, status)
				}
			}
		}
	}
}
