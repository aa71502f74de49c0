// Package adapters plays the agents' side of each protocol against the real binary, daemon and mail.
package adapters

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "relay" {
		os.Exit(relay(os.Args[2]))
	}
	os.Exit(rig.Main(m.Run))
}

// relay makes this program an app-server whose lines a test reads and writes. It exits 7 if the test hangs up first.
func relay(address string) int {
	test, err := net.Dial("tcp", address)
	if err != nil {
		return 1
	}
	exit := make(chan int)
	go func() { _, _ = io.Copy(test, os.Stdin); exit <- 0 }()
	go func() { _, _ = io.Copy(os.Stdout, test); exit <- 7 }()
	return <-exit
}

// office is a daemon and its approver's mail.
type office struct {
	*rig.Daemon
	t *testing.T
}

func newOffice(t *testing.T, tables string) office {
	t.Parallel()
	return office{rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t), Tables: tables}), t}
}

func (o office) answer(subject, typed string) {
	o.t.Helper()
	rig.Answer(o.t, o.Mail, rig.Alice, subject, typed)
}

func (o office) requests() []wire.Approval {
	o.t.Helper()
	page, err := o.Client(rig.AdminKey).List(o.t.Context(), wire.Query{})
	rig.Must(o.t, err)
	return page.Approvals
}

// await waits for a request with that text in its summary to have a status.
func (o office) await(summary string, status wire.Status) (found wire.Approval) {
	o.t.Helper()
	rig.Eventually(o.t, fmt.Sprintf("%q to be %s", summary, status), func() bool {
		for _, found = range o.requests() {
			if strings.Contains(found.Summary, summary) && found.Status == status {
				return true
			}
		}
		return false
	})
	return found
}

// tell sends a message to the session of the first request.
func (o office) tell(text string) {
	o.t.Helper()
	_, err := o.Client(rig.AdminKey).Say(o.t.Context(), "", o.requests()[0].SessionID, text)
	rig.Must(o.t, err)
}

func (o office) wantWithdrawn(summary string) {
	o.t.Helper()
	if via := o.await(summary, wire.StatusDenied).Via; via != wire.ViaCancelled {
		o.t.Errorf("%q ended by %s", summary, via)
	}
}

// peer is one end of a conversation in lines.
type peer struct {
	io.WriteCloser
	t     *testing.T
	lines chan string
}

func newPeer(t *testing.T, from io.Reader, to io.WriteCloser) peer {
	p := peer{to, t, make(chan string, 100)}
	go func() {
		defer close(p.lines)
		scanner := bufio.NewScanner(from)
		for scanner.Buffer(nil, 8<<20); scanner.Scan(); {
			p.lines <- scanner.Text()
		}
	}()
	return p
}

// converse starts mayi with a peer on its stdin and stdout.
func (o office) converse(args ...string) (process *rig.Process, client peer, dir string) {
	cmd := o.As(rig.AgentKey, args...)
	in, err := cmd.StdinPipe()
	rig.Must(o.t, err)
	out, sink := io.Pipe()
	o.t.Cleanup(func() { sink.Close() })
	cmd.Stdout = sink
	return rig.Launch(o.t, cmd), newPeer(o.t, out, in), cmd.Dir
}

func (p peer) say(format string, args ...any) {
	p.t.Helper()
	_, err := fmt.Fprintf(p, format+"\n", args...)
	rig.Must(p.t, err)
}

// next is empty at the end of the conversation.
func (p peer) next() string {
	p.t.Helper()
	select {
	case line := <-p.lines:
		return line
	case <-time.After(rig.Patience):
		p.t.Fatal("no line came")
		return ""
	}
}

func (p peer) want(expected string) {
	p.t.Helper()
	wantJSON(p.t, p.next(), expected)
}

func wantJSON(t *testing.T, got, want string) {
	t.Helper()
	var a, b any
	if got != want && (json.Unmarshal([]byte(got), &a) != nil || json.Unmarshal([]byte(want), &b) != nil || !reflect.DeepEqual(a, b)) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000s", part, text)
		}
	}
}

func quote(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
