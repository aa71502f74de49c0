package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// ProxyOptions say which server to stand before, and whom to ask.
type ProxyOptions struct {
	// Command starts the server. Its tools are judged as mcp__Name__TOOL.
	Name    string
	Command []string
	Daemon  *client.Client
	// Base is as in Options.
	Base wire.Request
}

// proxy works on lines, not through the SDK, so that any revision of the protocol and any extension passes unchanged.
type proxy struct {
	ProxyOptions
	cwd    string
	server *child.Process
	// reading is held while a line of the client is dealt with, and judging counts the calls that wait for a person.
	reading sync.Mutex
	judging sync.WaitGroup

	writing sync.Mutex
	out     io.Writer
	// forwarding keeps a call's cancellation from reaching the server before the call. It is taken before mu.
	forwarding sync.Mutex

	mu sync.Mutex
	// calls are those that wait for a person or for the server.
	calls []*call
	// unfinished are approved calls to which the server has answered that it needs more input.
	unfinished []continuation
	// lists has the ids of tools/list requests, and readOnly what their answers claim of each tool.
	lists    map[string]bool
	readOnly map[string]bool
}

// Proxy stands between a client, on in and out, and a stdio MCP server. A tool call reaches the server only if it is
// approved, and all else passes through. Messages keep their order, except that a call which waits for a person holds up no other.
// It returns when the server has exited, which the end of in or of ctx brings about.
func Proxy(ctx context.Context, in io.Reader, out io.Writer, options ProxyOptions) error {
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	withoutKey := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "MAYI_KEY=") })
	server, err := child.Start(ctx, child.Command{Name: "server", Args: options.Command, Env: withoutKey, Stderr: os.Stderr})
	if err != nil {
		return err
	}
	p := &proxy{ProxyOptions: options, cwd: cwd, server: server, out: out, lists: map[string]bool{}, readOnly: map[string]bool{}}
	if p.Base.SessionID == "" {
		p.Base.SessionID = "mcp-" + rand.Text()[:16]
		defer adapt.EndSession(ctx, p.Daemon, p.Base.SessionID)
	}
	ctx, withdrawAll := context.WithCancel(ctx)
	go func() {
		defer server.HangUp()
		defer withdrawAll()
		_ = child.EachLine(in, func(line []byte) error {
			p.reading.Lock()
			defer p.reading.Unlock()
			p.fromClient(ctx, line)
			return nil
		})
	}()
	err = server.Read(p.fromServer)
	withdrawAll()
	p.reading.Lock()
	defer p.reading.Unlock()
	p.judging.Wait()
	return err
}

// JSON-RPC's error codes.
const (
	parseError     = -32700
	invalidRequest = -32600
	invalidParams  = -32602
	// denied is outside the range that JSON-RPC and MCP reserve.
	denied = 403
)

// fromClient forwards only what it has understood: a server might find a call in a line that is none to us.
func (p *proxy) fromClient(ctx context.Context, line []byte) {
	var batch []json.RawMessage
	if json.Unmarshal(line, &batch) == nil { // revisions before 2025-06-18 have batches, which go on one by one
		for _, each := range batch {
			var compact bytes.Buffer
			_ = json.Compact(&compact, each) // it was parsed before
			p.fromClient(ctx, append(compact.Bytes(), '\n'))
		}
		return
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return
	}
	m, unambiguous := object(line)
	switch method := m.Text("method"); {
	case m == nil:
		p.fail(json.RawMessage("null"), parseError, "the line is not a JSON object")
	case !unambiguous || bytes.ContainsRune(bytes.TrimSpace(line), '\r'): // some readers end a line there
		p.fail(m["id"], invalidRequest, "the message could be read in more than one way")
	case method == "tools/call":
		p.begin(ctx, m)
	case method == "notifications/cancelled" && p.cancel(m):
	case method == "tasks/update" && !p.mayUpdateTask(ctx, m):
	default:
		if method == "tools/list" {
			p.mu.Lock()
			p.lists[string(m["id"])] = true
			p.mu.Unlock()
		}
		_, _ = p.server.Write(line) // Read reports a server that has gone
	}
}

// object parses a JSON object. It is ambiguous if a name comes twice or in capitals, since parsers differ on which counts.
func object(text []byte) (fields adapt.Fields, unambiguous bool) {
	if json.Unmarshal(text, &fields) != nil || fields == nil {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, _ = decoder.Token() // it was parsed before
	members := 0
	for ; decoder.More(); members++ {
		_, _ = decoder.Token()
		_ = decoder.Decode(new(json.RawMessage))
	}
	for name := range fields {
		if slices.ContainsFunc([]string{"method", "params", "name", "arguments"}, func(known string) bool { return name != known && strings.EqualFold(name, known) }) {
			return fields, false
		}
	}
	return fields, members == len(fields)
}

func (p *proxy) fromServer(line []byte) error {
	var m adapt.Fields
	_ = json.Unmarshal(line, &m) // what is no message passes as it is
	switch {
	case m.Text("method") == "notifications/progress":
		line = p.continueProgress(m, line)
	case m["method"] == nil && m["id"] != nil:
		p.noteHints(m)
		if ids, ours := p.finish(m); ours {
			for _, id := range ids {
				m["id"] = id
				p.send(m)
			}
			return nil
		}
	}
	return p.write(line)
}

func (p *proxy) noteHints(response adapt.Fields) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.lists[string(response["id"])] {
		return
	}
	delete(p.lists, string(response["id"]))
	var result struct {
		Tools []struct {
			Name        string
			Annotations struct{ ReadOnlyHint bool }
		}
	}
	_ = json.Unmarshal(response["result"], &result) // a hint is only shown
	for _, tool := range result.Tools {
		p.readOnly[tool.Name] = tool.Annotations.ReadOnlyHint
	}
}

func (p *proxy) write(line []byte) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err := p.out.Write(line)
	return err
}

// send ignores errors: a client that has gone also ends the input.
func (p *proxy) send(m adapt.Fields) {
	m["jsonrpc"] = wire.Text("2.0")
	_ = p.write(append(m.JSON(), '\n'))
}

func (p *proxy) fail(id json.RawMessage, code int, message string) {
	if id != nil { // a notification gets no answer
		p.send(adapt.Fields{"id": id, "error": adapt.Fields{"code": adapt.JSON(code), "message": wire.Text("mayi: " + message)}.JSON()})
	}
}
