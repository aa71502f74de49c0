package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// step answers one call; relayKey is that of the request under way.
type step func(w http.ResponseWriter, r *http.Request, relayKey string)

// script is a daemon that answers each call with the next step, and repeats the last.
type script struct {
	url       string
	mu        sync.Mutex
	calls     []string
	relayKeys []string
}

func serve(t *testing.T, steps ...step) *script {
	s := new(script)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		var request wire.Request
		if json.NewDecoder(r.Body).Decode(&request) == nil {
			s.relayKeys = append(s.relayKeys, request.RelayKey)
		}
		next, relayKey := steps[min(len(s.calls), len(steps)-1)], s.relayKeys[0]
		s.calls = append(s.calls, r.Method+" "+r.URL.Path)
		s.mu.Unlock()
		next(w, r, relayKey)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *script) seen() (calls, relayKeys []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls, s.relayKeys
}

// says answers with body, in which KEY stands for the relay key.
func says(status int, body string) step {
	return func(w http.ResponseWriter, _ *http.Request, relayKey string) {
		w.WriteHeader(status)
		fmt.Fprint(w, strings.ReplaceAll(body, "KEY", relayKey))
	}
}

const (
	yes     = `{"id":"a","relay_key":"KEY","status":"approved","decision":"approved","allowed":true,"via":"human"}`
	pending = `{"id":"a","relay_key":"KEY","status":"pending","created_at":"2001-01-01T00:00:00Z","expires_at":"2001-01-01T01:00:00Z"}`
)

func hangUp(http.ResponseWriter, *http.Request, string) { panic(http.ErrAbortHandler) }

func ask(ctx context.Context, t *testing.T, url string) (wire.Approval, error) {
	c, err := client.New(client.Config{URL: url, Key: "k", Patience: time.Nanosecond})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	return c.Ask(ctx, wire.Request{Summary: "x"})
}

func TestAskDeniesAllButAWholeYesToThisRequest(t *testing.T) {
	elsewhere := serve(t, says(201, yes))
	for name, c := range map[string]struct {
		answer step
		via    wire.Via
	}{
		"an empty object":       {says(200, `{}`), wire.ViaTransport},
		"a portal's page":       {says(200, `<html>allowed</html>`), wire.ViaTransport},
		"a bare allowed":        {says(200, `{"allowed":true}`), wire.ViaTransport},
		"another request's yes": {says(201, strings.Replace(yes, "KEY", "other", 1)), wire.ViaTransport},
		"allowed, yet denied":   {says(201, strings.Replace(yes, `"status":"approved"`, `"status":"denied"`, 1)), wire.ViaTransport},
		"approved, yet refused": {says(201, strings.Replace(yes, `"decision":"approved"`, `"decision":"denied"`, 1)), wire.ViaTransport},
		"an unknown status":     {says(201, strings.Replace(yes, `"status":"approved"`, `"status":"fine"`, 1)), wire.ViaTransport},
		"a yes under a 500":     {says(500, yes), wire.ViaTransport},
		"a failing store":       {says(503, `{"code":"unavailable","error":"no"}`), wire.ViaTransport},
		"too many pending":      {says(429, `{"code":"too_many_pending","error":"no"}`), wire.ViaTransport},
		"an unknown key":        {says(401, `{"code":"unauthorized","error":"no"}`), wire.ViaPermanentFailure},
		"a redirect to a yes-man": {func(w http.ResponseWriter, r *http.Request, _ string) {
			http.Redirect(w, r, elsewhere.url, http.StatusTemporaryRedirect)
		}, wire.ViaTransport},
	} {
		got, err := ask(t.Context(), t, serve(t, c.answer).url)
		if err == nil || got.Allowed || got.Status != wire.StatusDenied || *got.Decision != wire.Denied || got.Via != c.via || got.Reason == "" {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestAskRetriesAsTheSameCallAndWaitsThroughFailures(t *testing.T) {
	daemon := serve(t, hangUp, says(200, pending), hangUp, says(503, `{"code":"unavailable"}`), says(502, "bad gateway"), says(200, pending), says(200, yes))
	if got, err := ask(t.Context(), t, daemon.url); err != nil || !got.Allowed {
		t.Fatalf("%+v, %v", got, err)
	}
	if _, keys := daemon.seen(); len(keys) != 2 || keys[0] != keys[1] || keys[0] == "" {
		t.Errorf("relay keys %q", keys)
	}
}

func TestAskWithdrawsAndDeniesWhenTheCallerGivesUp(t *testing.T) {
	for name, steps := range map[string]func(giveUp func()) []step{
		"while waiting": func(giveUp func()) []step {
			return []step{says(201, pending), func(_ http.ResponseWriter, r *http.Request, _ string) { giveUp(); <-r.Context().Done() }}
		},
		"before the id is known": func(giveUp func()) []step {
			return []step{func(w http.ResponseWriter, r *http.Request, key string) { giveUp(); says(201, pending)(w, r, key) }}
		},
	} {
		ctx, giveUp := context.WithCancel(t.Context())
		daemon := serve(t, append(steps(giveUp), says(409, `{"code":"already_decided","approval":`+yes+`}`))...)
		got, err := ask(ctx, t, daemon.url)
		if calls, _ := daemon.seen(); err == nil || got.Allowed || got.Via != wire.ViaCancelled || calls[len(calls)-1] != "POST /api/v1/approvals/a/cancel" {
			t.Errorf("%s: %+v, %v, after %q", name, got, err, calls)
		}
	}
}

func TestAskTriesEachAddress(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	if got, _ := ask(t.Context(), t, gone.URL); got.Allowed || got.Via != wire.ViaTransport {
		t.Errorf("with no daemon: %+v", got)
	}
	if got, err := ask(t.Context(), t, gone.URL+", "+serve(t, says(201, yes)).url+"/"); err != nil || !got.Allowed {
		t.Errorf("with a second one: %+v, %v", got, err)
	}
}

func TestNewRefusesBadSettingsWithoutRepeatingASecret(t *testing.T) {
	for _, config := range []client.Config{
		{URL: "http://127.0.0.1:1"}, {Key: "hunter2"}, {URL: "127.0.0.1:1", Key: "hunter2"},
		{URL: "http://me:hunter2@127.0.0.1:1", Key: "k"}, {URL: "http://127.0.0.1:1", Key: "hunter2\nX: y"},
	} {
		if _, err := client.New(config); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

func TestARequestWhoseAnswerNeverCameIsWithdrawnByItsRelayKey(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	frozen := func(_ http.ResponseWriter, r *http.Request, _ string) {
		giveUp()
		<-r.Context().Done()
	}
	daemon := serve(t, frozen, says(200, `{"approvals":[`+pending+`]}`), says(200, pending))
	approval, _ := ask(ctx, t, daemon.url)
	if calls, _ := daemon.seen(); approval.Via != wire.ViaCancelled || calls[len(calls)-1] != "POST /api/v1/approvals/a/cancel" {
		t.Errorf("via %s, after %q", approval.Via, calls)
	}
}
