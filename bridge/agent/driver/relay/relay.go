// Package relay carries a host's hook calls to the driver that started the host, over a socket in the run's private folder.
// Whoever reaches that socket can ask, as the agent can, and no more.
package relay

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/hook"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
)

// Relay is the socket of one run.
type Relay struct{ Socket string }

// Listen gives each call to answer, for as long as the run's program lives. A hook that hangs up ends answer's context.
func Listen(run *driver.Run, answer func(ctx context.Context, call json.RawMessage) hook.Response) (Relay, error) {
	socket := filepath.Join(run.Folder, "gate")
	listener, err := new(net.ListenConfig).Listen(run.Life, "unix", socket)
	if err != nil {
		return Relay{}, fmt.Errorf("opening the gate's socket: %w", err)
	}
	context.AfterFunc(run.Life, func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				_ = listener.Close() // every later call is then denied
				return
			}
			go serve(run.Life, conn, answer)
		}
	}()
	return Relay{socket}, nil
}

func serve(ctx context.Context, conn net.Conn, answer func(context.Context, json.RawMessage) hook.Response) {
	defer conn.Close()
	var call json.RawMessage
	if json.NewDecoder(conn).Decode(&call) != nil {
		return
	}
	ctx, withdraw := context.WithCancel(ctx)
	go func() {
		defer withdraw()
		_, _ = io.Copy(io.Discard, conn)
	}()
	_ = json.NewEncoder(conn).Encode(answer(ctx, call)) // a hook that gets no answer denies
}

// patience is how long a host waits for the hook. It is longer than any request, and short enough for a 32-bit timer in milliseconds.
const patience = 24 * 24 * time.Hour

// Entry is the hook, for the settings of a host.
func (r Relay) Entry(host *hosts.Host) (hosts.Entry, error) {
	program, err := os.Executable()
	if err != nil {
		return hosts.Entry{}, err
	}
	return host.Settings.Entry(hosts.Launch{Program: program, Args: []string{"relay", r.Socket}, Wait: patience, Role: hosts.BeforeTool, Windows: hosts.OnWindows})
}

// Forward is the hook's side: it sends the call on stdin, and returns the answer. Whatever goes wrong denies.
func Forward(ctx context.Context, socket string, stdin io.Reader) (response hook.Response) {
	var call json.RawMessage
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		err = json.NewDecoder(stdin).Decode(&call)
	}
	if err == nil {
		_, err = conn.Write(call)
	}
	if err == nil {
		err = json.NewDecoder(conn).Decode(&response)
	}
	if err != nil {
		return Deny(fmt.Sprintf("Nobody was asked, because the run that holds this agent gave no answer: %v.", err))
	}
	return response
}

// Deny refuses a call in the way that needs no host's format.
func Deny(reason string) hook.Response {
	const blocks = 2
	return hook.Response{Stderr: "mayi denied this call. " + reason, ExitCode: blocks}
}
