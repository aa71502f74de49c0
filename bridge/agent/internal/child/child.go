// Package child runs a program that speaks lines of JSON on its standard input and output.
package child

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// exitWithin is how long the program has to exit once its input has ended.
const exitWithin = 5 * time.Second

// Process is a running program. What it prints to standard error goes to ours.
type Process struct {
	// Stdout ends when the program has exited. If that failed, the error wraps an *exec.ExitError.
	Stdout io.Reader
	// HangUp ends the program's input, on which it exits without running what was not approved.
	HangUp context.CancelFunc

	stdin io.WriteCloser
	// writing keeps lines whole.
	writing sync.Mutex
	exited  chan struct{}
	failure error
}

// Start runs command until ctx ends or HangUp is called, and kills it if it lingers.
// Errors call the program by name. A nil env is this process's.
func Start(ctx context.Context, name string, command, env []string) (*Process, error) {
	if len(command) == 0 {
		return nil, fmt.Errorf("no %s command is given", name)
	}
	ctx, hangUp := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	// A pipe of our own, because Wait would close StdoutPipe's before all of it is read.
	stdout, sink := io.Pipe()
	p := &Process{Stdout: stdout, HangUp: hangUp, exited: make(chan struct{})}
	cmd.Env, cmd.Stdout, cmd.Stderr = env, sink, os.Stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return p.stdin.Close() }, exitWithin
	var err error
	p.stdin, err = cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		hangUp()
		return nil, fmt.Errorf("starting the %s: %w", name, err)
	}
	go func() {
		_ = cmd.Wait() // its state says all that the error would
		if !cmd.ProcessState.Success() {
			p.failure = fmt.Errorf("the %s failed: %w", name, &exec.ExitError{ProcessState: cmd.ProcessState})
		}
		close(p.exited)
		sink.CloseWithError(p.failure)
	}()
	return p, nil
}

// Read calls handle with each line until the program has exited, or handle fails.
func (p *Process) Read(handle func(line []byte) error) error {
	err := EachLine(p.Stdout, handle)
	_ = p.Stop() // a failure has come through Stdout, unless handle's came first
	return err
}

// Stop hangs up, and returns how the program ended.
func (p *Process) Stop() error {
	p.HangUp()
	_, _ = io.Copy(io.Discard, p.Stdout)
	<-p.exited
	return p.failure
}

// Write sends one whole line. A program that cannot be written to is ending, which Stdout reports.
func (p *Process) Write(line []byte) (int, error) {
	p.writing.Lock()
	defer p.writing.Unlock()
	return p.stdin.Write(line)
}

// EachLine calls handle with each line of r, line break included, however long it is.
func EachLine(r io.Reader, handle func(line []byte) error) error {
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
