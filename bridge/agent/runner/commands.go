package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// MaxTask is the longest task, in bytes.
const MaxTask = 100_000

// ErrNoDaemon is wrapped by CheckDaemon if the daemon gives no answer.
var ErrNoDaemon = errors.New("the daemon cannot be reached")

// lookEvery is how often a command looks whether the runner has come or gone.
const lookEvery = 20 * time.Millisecond

// CheckTask refuses a task that is empty or too long.
func CheckTask(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("the task is empty: say what the agent is to do")
	case len(text) > MaxTask:
		return fmt.Errorf("the task is over %d bytes: put it in a file, and name that", MaxTask)
	}
	return nil
}

// CheckDaemon finds out whether the daemon would take the requests of an agent with this setup.
func CheckDaemon(ctx context.Context, connection client.Config, setup Setup) error {
	daemon, err := client.New(connection)
	if err != nil {
		return err
	}
	defer daemon.Close()
	_, err = daemon.Explain(ctx, wire.Request{Summary: "start", Tier: setup.Tier, TimeoutSeconds: setup.TimeoutSeconds})
	if _, refused := errors.AsType[*wire.Error](err); err != nil && !refused {
		return fmt.Errorf("%w at %s, so nothing was started. Is 'mayi serve' running? (%w)", ErrNoDaemon, connection.URL, err)
	}
	return err
}

// Start gives the runner a task, with a setup that is resolved and this process's environment.
// If no runner answers, it first starts one with the command launch.
func (h Home) Start(ctx context.Context, connection client.Config, setup Setup, text string, launch []string) (Status, error) {
	if _, err := h.Status(ctx); errors.Is(err, ErrAway) {
		if err := h.launch(ctx, launch); err != nil {
			return Status{}, err
		}
	}
	return h.call(ctx, call{Start: &task{Setup: setup, Text: text, Env: os.Environ(), Account: account(connection)}})
}

// LogFile is where a runner that 'mayi start' has started writes its own log.
func (h Home) LogFile() string { return h.file("runner.log") }

// launch starts a runner that outlives this terminal, and waits until one answers: it may be another's.
func (h Home) launch(ctx context.Context, command []string) error {
	if err := os.MkdirAll(h.State, 0o700); err != nil {
		return err
	}
	log, err := os.OpenFile(h.LogFile(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, detached()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "MAYI_HELD=") })
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting the runner: %w", err)
	}
	for deadline := time.Now().Add(10 * time.Second); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(lookEvery) {
		if _, err := h.Status(ctx); err == nil {
			return nil
		}
	}
	tail := &child.Tail{Keep: 500}
	text, _ := os.ReadFile(h.LogFile())
	_, _ = tail.Write(text)
	return fmt.Errorf("the runner did not start. %s ends:\n%s", h.LogFile(), strings.TrimSpace(tail.String()))
}

// Stop ends the runner, and waits until it has gone. The status is from just before.
func (h Home) Stop(ctx context.Context) (Status, error) {
	status, err := h.Status(ctx)
	switch {
	case err != nil:
	case status.Service: // which would be started again
		err = stopService()
	default:
		_, err = h.call(ctx, call{Quit: true})
	}
	if err != nil {
		return status, err
	}
	lock := flock.New(h.file(lockFile))
	defer lock.Close()
	_, err = lock.TryLockContext(ctx, lookEvery)
	return status, err
}

// Take readies the command that goes on with a session in the agent's own program, and ends a turn that is running.
// Until release is called, or this process ends, the runner keeps the session's messages.
func (h Home) Take(ctx context.Context, id string) (_ *exec.Cmd, release func(), err error) {
	s, err := h.record(id)
	if err != nil {
		return nil, nil, err
	}
	d, err := driverNamed(s.Agent)
	switch {
	case err != nil:
		return nil, nil, err
	case d.Interactive == nil:
		return nil, nil, fmt.Errorf("mayi knows no way to open a conversation of %s at a terminal; its work is in %s", d.Title, s.dir())
	case s.Conversation == "":
		return nil, nil, fmt.Errorf("%s has no conversation to go on with; its folder is %s", id, s.dir())
	}
	if err := checkFolder(s.dir()); err != nil {
		return nil, nil, err
	}
	lock := flock.New(h.sessionFile(id, takenFile))
	patience, cancel := context.WithTimeout(ctx, time.Second) // the runner holds it for a moment, to look
	defer cancel()
	if locked, _ := lock.TryLockContext(patience, lookEvery); !locked {
		return nil, nil, fmt.Errorf("%s is already open in another terminal", id)
	}
	if _, err := h.call(ctx, call{Yield: id}); err != nil && !errors.Is(err, ErrAway) {
		return nil, nil, errors.Join(err, lock.Close())
	}
	cmd := exec.Command(s.Program, d.Interactive(s.Conversation)[1:]...)
	cmd.Dir = s.dir()
	return cmd, func() { _ = lock.Close() }, nil
}

func (h Home) isTaken(id string) bool {
	lock := flock.New(h.sessionFile(id, takenFile))
	defer lock.Close()
	locked, err := lock.TryLock()
	return !locked && err == nil
}
