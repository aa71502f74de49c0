package runner

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	socketFile = "socket"
	// secretFile must be quoted in each call: a sandbox that hides a folder may still let its socket be dialled.
	secretFile = "secret"
	callWithin = time.Minute
)

// ErrAway means that no runner answers.
var ErrAway = errors.New("the runner is not running")

// onSocket calls use with a name for the runner's socket. Such a name holds about 100
// bytes, so on Linux it leads through the open folder, however deep that lies.
func onSocket[T any](h Home, use func(name string) (T, error)) (none T, err error) {
	dir, err := os.Open(h.State)
	if err != nil {
		return none, err
	}
	defer dir.Close()
	if runtime.GOOS == "linux" {
		return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), socketFile))
	}
	return use(h.file(socketFile))
}

// call is one command to the runner. With none of its verbs set, it only asks for the Status.
type call struct {
	Secret string
	Start  *task
	// Yield names a session that a person takes over.
	Yield      string
	Sync, Quit bool
}

type task struct {
	Setup
	Text string
	Env  []string
	// Account is that of the caller's connection.
	Account string
}

// Status is a runner's answer to any command.
type Status struct {
	Version, Daemon          string
	Service                  bool
	Working, Queued, Resting int
	// Trouble is why the last sync failed, if it did.
	Trouble string
	// Session is the one that was started, and Behind is set if it has to wait for room.
	Session string
	Behind  bool
	// Refusal is why the command failed.
	Refusal string
}

// account tells connections apart without giving away a key.
func account(daemon client.Config) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(daemon.URL+"\n"+daemon.Key)))
}

// Status asks the runner how it stands.
func (h Home) Status(ctx context.Context) (Status, error) { return h.call(ctx, call{}) }

func (h Home) call(ctx context.Context, c call) (status Status, err error) {
	conn, err := onSocket(h, func(name string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", name) })
	if err != nil {
		return status, ErrAway
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if c.Secret, err = readJSON[string](h.file(secretFile)); err != nil {
		return status, err
	}
	if err := errors.Join(conn.SetDeadline(time.Now().Add(callWithin)), json.NewEncoder(conn).Encode(c), json.NewDecoder(conn).Decode(&status)); err != nil {
		return status, fmt.Errorf("the runner did not answer: %w", err)
	}
	if status.Refusal != "" {
		return status, errors.New(status.Refusal)
	}
	return status, nil
}

// serve answers calls until its result is closed.
func (r *runner) serve() (io.Closer, error) {
	secret := rand.Text()
	if err := writeJSON(r.Home.file(secretFile), secret); err != nil {
		return nil, err
	}
	_ = os.Remove(r.Home.file(socketFile)) // the last runner's
	listener, err := onSocket(r.Home, func(name string) (*net.UnixListener, error) { return net.ListenUnix("unix", &net.UnixAddr{Name: name}) })
	if err != nil {
		return nil, fmt.Errorf("opening the runner's socket: %w", err)
	}
	listener.SetUnlinkOnClose(false) // its name has lost its meaning
	go func() {
		for conn, err := listener.Accept(); !errors.Is(err, net.ErrClosed); conn, err = listener.Accept() {
			if err != nil {
				time.Sleep(time.Second) // out of files, for now
				continue
			}
			go r.answer(conn, secret)
		}
	}()
	return listener, nil
}

func (r *runner) answer(conn net.Conn, secret string) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(callWithin))
	var c call
	if json.NewDecoder(io.LimitReader(conn, wire.MaxBody)).Decode(&c) != nil || subtle.ConstantTimeCompare([]byte(c.Secret), []byte(secret)) != 1 {
		return
	}
	status := Status{Version: r.Version, Daemon: r.Daemon.URL, Service: os.Getenv(serviceVariable) != ""}
	r.mu.Lock()
	yielding := r.sessions[c.Yield]
	r.mu.Unlock()
	var err error
	switch {
	case c.Start != nil:
		status.Session, status.Behind, err = r.start(*c.Start)
	case yielding != nil:
		r.interrupt(yielding, errTaken)
	case c.Sync:
		err = r.awaitSync()
	case c.Quit:
		defer r.quit()
	}
	if err != nil {
		status.Refusal = err.Error()
	}
	r.mu.Lock()
	status.Working, status.Queued = r.count((*session).works), r.count((*session).queued)
	status.Resting = len(r.sessions) - status.Working - status.Queued
	if r.failure != nil {
		status.Trouble = r.failure.Error()
	}
	r.mu.Unlock()
	_ = json.NewEncoder(conn).Encode(status) // the caller may have gone
}

func (r *runner) start(t task) (id string, behind bool, err error) {
	if t.Account != account(r.Daemon) {
		return "", false, fmt.Errorf("the runner works for %s, and this command has another address or key. Use the same, or end that runner with 'mayi runner stop'", r.Daemon.URL)
	}
	unheard := r.awaitSync()
	r.mu.Lock()
	switch {
	case r.ctx.Err() != nil:
		err = errors.New("the runner is just stopping; try again")
	case unheard != nil:
		err = fmt.Errorf("the daemon does not answer the runner, so nothing was started. After an upgrade, restart 'mayi serve' (%w)", unheard)
	case len(r.sessions) >= wire.MaxRuns:
		err = fmt.Errorf("the runner already holds %d sessions, which is the most", wire.MaxRuns)
	default:
		behind = r.count((*session).works)+r.count((*session).queued) >= r.AtOnce
		id = t.Agent + "-" + strings.ToLower(rand.Text()[:10])
		s := r.add(id, projectName(t.Dir), t.Setup, t.Text)
		s.env = t.Env
		if err = r.save(s); err != nil {
			delete(r.sessions, id)
		}
	}
	r.mu.Unlock()
	if err == nil {
		_ = r.awaitSync() // the task is on disk, and starts when the daemon is back
	}
	return id, behind, err
}
