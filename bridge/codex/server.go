// Package codex answers the approval requests of `codex app-server` by mail,
// either between it and another client ([Proxy]) or as its only client ([RunTurn]).
package codex

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// exitWithin is how long the app-server has to exit once its input has ended.
const exitWithin = 5 * time.Second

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

// eachLine calls handle with each line of r, line break included, however long it is.
func eachLine(r io.Reader, handle func(line []byte) error) error {
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadBytes('\n')
		if len(line) > 0 {
			if err := handle(line); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// appServer is the child process.
type appServer struct {
	cmd    *exec.Cmd
	stdout io.ReadCloser
	stdin  io.WriteCloser
	// writing keeps lines whole.
	writing sync.Mutex
	// hangUp ends the server's input, on which it exits without running what was not approved.
	hangUp context.CancelFunc
}

// start runs the server until ctx ends or hangUp is called, and kills it if it lingers.
func start(ctx context.Context, command []string) (*appServer, error) {
	if len(command) == 0 {
		return nil, errors.New("no app-server command is given")
	}
	ctx, hangUp := context.WithCancel(ctx)
	s := &appServer{cmd: exec.CommandContext(ctx, command[0], command[1:]...), hangUp: hangUp}
	// A pipe of our own, because Wait would close StdoutPipe's before all of it is read.
	stdout, sink := io.Pipe()
	s.stdout, s.cmd.Stdout, s.cmd.Stderr = stdout, sink, os.Stderr
	s.cmd.Cancel, s.cmd.WaitDelay = func() error { return s.stdin.Close() }, exitWithin
	var err error
	if s.stdin, err = s.cmd.StdinPipe(); err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		hangUp()
		return nil, fmt.Errorf("starting the app-server: %w", err)
	}
	go func() {
		_ = s.cmd.Wait() // its state says all that the error would
		if !s.cmd.ProcessState.Success() {
			sink.CloseWithError(fmt.Errorf("the app-server failed: %w", &exec.ExitError{ProcessState: s.cmd.ProcessState}))
		}
		sink.Close()
	}()
	return s, nil
}

// read calls handle with each line until the server has exited. If that failed, the error wraps an *exec.ExitError.
func (s *appServer) read(handle func(line []byte) error) error {
	err := eachLine(s.stdout, handle)
	s.hangUp()
	_, _ = io.Copy(io.Discard, s.stdout)
	return err
}

// write ignores errors: a server that cannot be written to is ending, which read reports.
func (s *appServer) write(line []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, _ = s.stdin.Write(line)
}

func (s *appServer) send(m outgoing) {
	line, _ := json.Marshal(m) // it holds only plain structs, and JSON that was parsed before
	s.write(append(line, '\n'))
}
