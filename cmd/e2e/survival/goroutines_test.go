package survival

import (
	"bytes"
	"fmt"
	"log/slog"
	"net"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/daemon"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/config"
)

// stacksWith returns the goroutines of this process that run, or were started by, code with one of these names.
func stacksWith(names ...string) (found []string) {
	var dump bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 2) // a buffer takes anything
	for stack := range strings.SplitSeq(dump.String(), "\n\n") {
		for _, name := range names {
			if strings.Contains(stack, name) {
				found = append(found, stack)
				break
			}
		}
	}
	return found
}

func wantNoStacksWith(t *testing.T, names ...string) {
	t.Helper()
	if !poll(t.Context(), func() bool { return len(stacksWith(names...)) == 0 }) {
		t.Fatalf("goroutines are left:\n%s", strings.Join(stacksWith(names...), "\n\n"))
	}
}

// The daemon runs in this process here, since nothing else shows its goroutines.
func TestNoGoroutineOutlivesItsRequest(t *testing.T) {
	s := prepare(t, rig.Setup{})
	cfg, err := config.Load(s.ConfigPath())
	rig.Must(t, err)
	running, err := daemon.Start(t.Context(), cfg, slog.New(slog.DiscardHandler))
	rig.Must(t, err)
	s.AwaitReady()

	const each = 10
	pending, body := s.create("stays pending", time.Hour), `{"summary": "abandoned"}`
	var callers []net.Conn
	for range each {
		for _, text := range []string{
			head("GET", "/api/v1/approvals/"+pending.ID+"?wait=3600", rig.AgentKey),
			head("GET", "/api/v1/events/stream", rig.AgentKey),
			head("POST", "/api/v1/approvals?wait=3600", rig.AgentKey, fmt.Sprint("Content-Length: ", len(body))) + body,
			head("POST", "/api/v1/approvals", rig.AgentKey, "Content-Length: 100") + "{",
		} {
			callers = append(callers, dial(t, s.Address, text))
		}
	}
	rig.Eventually(t, "all calls to be held", func() bool { return len(stacksWith("mayi/bridge/daemon/internal/api.")) == len(callers) })
	s.wantRoundTrip("answered")
	for _, caller := range callers {
		rig.Must(t, caller.Close())
	}
	s.agent.Close()
	s.admin.Close()
	wantNoStacksWith(t, "mayi/bridge/daemon/internal/api.", "mayi/bridge/client.", "net/http.(*conn).", "net/http.(*connReader).")

	rig.Must(t, running.Close())
	wantNoStacksWith(t, "mayi/bridge/daemon", "mayi/store", "mayi/mailer.", "mayi/mailer/internal", "imapclient.")
}
