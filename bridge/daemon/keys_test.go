package daemon

import (
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
)

// holdOpen makes a call whose response is long in coming. It yields that response's status and body.
func (l *lab) holdOpen(method, path, body string) <-chan string {
	sent, result := make(chan struct{}), make(chan string, 1)
	ctx, cancel := context.WithTimeout(l.Context(), patience)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { close(sent) }})
	request, err := http.NewRequestWithContext(ctx, method, l.daemon.URL()+path, strings.NewReader(body))
	l.must(err)
	request.Header.Set("Authorization", "Bearer agent")
	go func() {
		defer cancel()
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			result <- err.Error()
			return
		}
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		if err != nil {
			text = []byte(err.Error())
		}
		result <- response.Status + " " + string(text)
	}()
	<-sent
	return result
}

func TestARemovedSecretHearsNothingMore(t *testing.T) {
	l := newLab(t)
	a := l.ask(bash("s", "make"))
	stream := l.holdOpen("GET", "/api/v1/events/stream", "")
	waits := []<-chan string{
		l.holdOpen("GET", "/api/v1/approvals/"+a.ID+"?wait=600", ""),
		l.holdOpen("POST", "/api/v1/approvals?wait=600", `{"summary":"another"}`),
	}
	l.until("the second request", func() bool { return l.health().Pending == 2 })
	l.awaitQuiet()

	// The key keeps its name, and so its requests.
	l.cfg.Keys = slices.Clone(l.cfg.Keys)
	l.cfg.Keys[slices.IndexFunc(l.cfg.Keys, func(key config.Key) bool { return key.Name == "agent" })].SHA256 = []string{config.HashKey("new secret")}
	l.reload()
	for _, wait := range waits {
		l.wantText(<-wait, "401", string(wire.CodeUnauthorized))
	}
	l.reply(alice, a, "no, the password is hunter2")
	l.want(a, wire.StatusDenied, wire.ViaHuman)
	if heard := <-stream; strings.Contains(heard, "hunter2") || strings.Contains(heard, "deadline") {
		t.Errorf("the stream went on: %s", heard)
	}
}

func TestAnAgentCannotLiftAnAdminsStop(t *testing.T) {
	l := newLab(t, allowingReads)
	l.want(l.ask(bash("s", "ls")), wire.StatusApproved, wire.ViaRule)
	_, err := l.as("admin").StopSession(t.Context(), "", "s")
	l.must(err)
	_, err = l.as("agent").ResumeSession(t.Context(), "", "s")
	l.wantRefusal(err, wire.CodeForbidden)
	l.must(l.as("agent").EndSession(t.Context(), "s"))
	l.want(l.ask(bash("s", "ls")), wire.StatusDenied, wire.ViaHuman, "admin:admin")
	var audit strings.Builder
	l.must(l.daemon.store.ExportAudit(t.Context(), &audit))
	l.wantText(audit.String(), `"event":"ended","actor":"agent:agent"`)
}
