// Package child runs a program that speaks lines of JSON on its standard input and output.
package child

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// The program has exitWithin to exit once its input has ended, and then termWithin to obey SIGTERM.
const exitWithin, termWithin = 5 * time.Second, 3 * time.Second

// Command is a program to start.
type Command struct {
	// Name is what errors call it, such as "agent".
	Name string
	Args []string
	// An empty Dir and a nil Env are this process's.
	Dir string
	Env []string
	// Stderr, if set, gets the program's standard error.
	Stderr io.Writer
}

// ExitError is a program that has failed.
type ExitError struct {
	Name string
	Exit *exec.ExitError
	// Stderr is the end of its standard error, which often names the cause.
	Stderr string
}

func (e *ExitError) Error() string { return fmt.Sprintf("the %s failed: %v", e.Name, e.Exit) }
func (e *ExitError) Unwrap() error { return e.Exit }

// Process is a running program.
type Process struct {
	// Stdout ends when the program has exited. If that failed, the error is an *ExitError.
	Stdout io.Reader

	cmd       *exec.Cmd
	stdin     io.WriteCloser
	terminate context.CancelFunc
	// writing keeps lines whole.
	writing sync.Mutex
	exited  chan struct{}
	failure error
	// gone ends once Read has handled the last line, and its cause says why.
	gone  context.Context
	leave context.CancelCauseFunc
}

// Start runs a program. When ctx ends, so does its input, and it gets SIGTERM. If it lingers it is killed.
func Start(ctx context.Context, command Command) (*Process, error) {
	if len(command.Args) == 0 {
		return nil, fmt.Errorf("no %s command is given", command.Name)
	}
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	// A pipe of our own, because Wait would close StdoutPipe's before all of it is read.
	stdout, sink := io.Pipe()
	stderr := &Tail{Keep: 4 << 10, Also: command.Stderr}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = command.Dir, command.Env, sink, stderr
	cmd.WaitDelay = time.Second // what it left in the background may hold the output open
	cmd.SysProcAttr = endsWithUs()
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting the %s: %w", command.Name, err)
	}
	ctx, terminate := context.WithCancel(ctx)
	p := &Process{Stdout: stdout, cmd: cmd, stdin: stdin, terminate: terminate, exited: make(chan struct{})}
	p.gone, p.leave = context.WithCancelCause(context.Background())
	context.AfterFunc(ctx, func() {
		_ = stdin.Close()
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have exited, and Windows has no such signal
		select {
		case <-p.exited:
		case <-time.After(termWithin):
			p.Kill()
		}
	})
	go func() {
		defer terminate()
		_ = cmd.Wait() // its state says all that the error would
		if !cmd.ProcessState.Success() {
			p.failure = &ExitError{command.Name, &exec.ExitError{ProcessState: cmd.ProcessState}, stderr.String()}
		}
		close(p.exited)
		sink.CloseWithError(p.failure)
	}()
	return p, nil
}

// HangUp ends the program's input, on which it exits without running what was not approved.
// One that does not is ended as by the end of Start's context.
func (p *Process) HangUp() {
	_ = p.stdin.Close()
	time.AfterFunc(exitWithin, p.terminate)
}

// Read calls handle with each line until the program has exited, or handle fails.
func (p *Process) Read(handle func(line []byte) error) error {
	err := EachLine(p.Stdout, handle)
	_ = p.Stop() // a failure has come through Stdout, unless handle's came first
	p.leave(cmp.Or(err, errors.New("the agent exited before its work was done")))
	return err
}

// Await waits for a value until ctx ends or Read has. It prefers one that came with the program's last words.
func Await[T any](ctx context.Context, p *Process, values <-chan T) (value T, err error) {
	select {
	case value = <-values:
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-p.gone.Done():
		select {
		case value = <-values:
		default:
			err = context.Cause(p.gone)
		}
	}
	return value, err
}

// Offer sends a value if there is room, so that it never blocks a reader.
func Offer[T any](values chan<- T, value T) {
	select {
	case values <- value:
	default:
	}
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
