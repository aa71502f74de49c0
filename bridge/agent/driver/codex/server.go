// Package codex answers the approval requests of `codex app-server` by mail,
// either between it and another client ([Proxy]) or as its only client ([RunTurn]).
package codex

import (
	"context"
	"encoding/json"
	"os"

	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// Options say which app-server to start and whom to ask.
type Options struct {
	// Command starts the app-server.
	Command []string
	Daemon  *client.Client
	// Base gives every request its tier, timeout and labels. With no session, each thread is one.
	Base wire.Request
	// Report, if set, gets a line for each outcome. Calls may overlap.
	Report func(line string)
}

// message is a JSON-RPC request, notification or response. Each side numbers its
// own requests, so an id means nothing without knowing whether a method came with it.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *failure        `json:"error"`
}

type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (f *failure) Error() string { return f.Message }

// outgoing is a message to be encoded.
type outgoing struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params any             `json:"params,omitempty"`
	Result any             `json:"result,omitempty"`
	Error  *failure        `json:"error,omitempty"`
}

// parse gives what it can. A line that is no message has no method and no id, and is nothing of ours.
func parse(line []byte) message {
	var m message
	_ = json.Unmarshal(line, &m)
	return m
}

// appServer is the child process.
type appServer struct{ *child.Process }

func start(ctx context.Context, command []string) (*appServer, error) {
	process, err := child.Start(ctx, child.Command{Name: "app-server", Args: command, Stderr: os.Stderr})
	return &appServer{process}, err
}

func (s *appServer) send(m outgoing) {
	line, _ := json.Marshal(m)         // it holds only plain structs, and JSON that was parsed before
	_, _ = s.Write(append(line, '\n')) // Read reports a server that has gone
}
