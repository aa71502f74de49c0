// Package rpc speaks JSON-RPC with a child, one message to a line.
//
// It has no limit on a line's length and no queue that could overflow: an agent may send a whole file,
// or thousands of updates at once. Messages are handled in order, so a request finds all that came before it.
package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/agent/internal/child"
)

// Message is a request, a notification or a response. Each side numbers its
// own requests, so an id means nothing without knowing whether a method came with it.
type Message struct {
	Version string          `json:"jsonrpc,omitempty"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// Parse gives what it can. A line that is no message has no method and no id.
func Parse(line []byte) Message {
	var m Message
	_ = json.Unmarshal(line, &m)
	return m
}

// Error is the other side's refusal of a call.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *Error) Error() string {
	return strings.TrimSpace(e.Message + " " + strings.TrimPrefix(string(e.Data), "null"))
}

// Refused reports whether the other side has answered a call with an error, as against not answering it.
func Refused(err error) bool {
	_, refused := errors.AsType[*Error](err)
	return refused
}

// Peer is the child's side of the conversation.
type Peer struct {
	*child.Process
	version string

	mu    sync.Mutex
	made  int
	calls map[string]chan Message
}

// NewPeer puts version into every message, unless it is empty. Serve must be called.
func NewPeer(process *child.Process, version string) *Peer {
	return &Peer{Process: process, version: version, calls: map[string]chan Message{}}
}

// ourID begins the id of every call made here, so that a proxy can tell them from its client's.
const ourID = `"mayi-`

// Ours reports whether m is the response to a Call.
func (m Message) Ours() bool { return m.Method == "" && strings.HasPrefix(string(m.ID), ourID) }

// Serve gives every line to handle, until the child has exited or handle fails. A Call returns
// only after handle has seen its response, so handle must not wait for one.
func (p *Peer) Serve(handle func(m Message, line []byte) error) error {
	return p.Read(func(line []byte) error {
		m := Parse(line)
		err := handle(m, line)
		if m.Ours() {
			p.mu.Lock()
			defer p.mu.Unlock()
			if response := p.calls[string(m.ID)]; response != nil {
				response <- m
				delete(p.calls, string(m.ID))
			}
		}
		return err
	})
}

// Call decodes the result into result, unless that is nil. If the child exits, the error says how.
func (p *Peer) Call(ctx context.Context, method string, params, result any) error {
	response := make(chan Message, 1)
	p.mu.Lock()
	p.made++
	id := ourID + strconv.Itoa(p.made) + `"`
	p.calls[id] = response
	p.mu.Unlock()
	go p.send(Message{ID: json.RawMessage(id), Method: method, Params: encode(params)}) // a child may have stopped reading
	m, err := child.Await(ctx, p.Process, response)
	switch {
	case m.Error != nil:
		return m.Error
	case err != nil || result == nil:
		return err
	}
	if err := json.Unmarshal(m.Result, result); err != nil {
		return fmt.Errorf("reading the answer to %s: %w", method, err)
	}
	return nil
}

// Notify sends a notification without parameters.
func (p *Peer) Notify(method string) { p.send(Message{Method: method}) }

// Respond answers a request of the child.
func (p *Peer) Respond(id json.RawMessage, result any) {
	p.send(Message{ID: id, Result: encode(result)})
}

// Unsupported refuses a request of the child. It does not wait, so a handler may call it.
func (p *Peer) Unsupported(request Message) {
	const methodNotFound = -32601
	go p.send(Message{ID: request.ID, Error: &Error{Code: methodNotFound, Message: "mayi does not answer " + request.Method}})
}

func (p *Peer) send(m Message) {
	m.Version = p.version
	_, _ = p.Write(append(encode(m), '\n')) // Serve reports a child that has gone
}

func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // it holds only plain structs, and JSON that was parsed before
	return encoded
}
