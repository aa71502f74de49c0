package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

type event struct {
	name, id string
	Data     struct {
		ID        string `json:"id"`
		RelayKey  string `json:"relay_key"`
		Decision  string `json:"decision"`
		DecidedBy string `json:"decided_by"`
		Note      string `json:"note"`
		Via       string `json:"via"`
	}
}

// subscribe opens the event stream, reads the greeting, and returns a function that reads the next event.
func (l *lab) subscribe(key, lastID string) func() event {
	l.Helper()
	ctx, cancel := context.WithTimeout(l.Context(), patience)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.daemon.URL()+"/api/v1/events/stream", nil)
	l.must(err)
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Last-Event-ID", lastID)
	response, err := http.DefaultClient.Do(request)
	l.must(err)
	l.Cleanup(func() { cancel(); response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	next := func() (e event) {
		l.Helper()
		for lines.Scan() && (lines.Text() != "" || e.name == "") {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
			case "event":
				e.name = value
			case "id":
				e.id = value
			case "data":
				l.must(json.Unmarshal([]byte(value), &e.Data))
			}
		}
		return e
	}
	if greeting := next(); greeting.name != "connected" {
		l.Fatalf("the stream opens with %+v", greeting)
	}
	return next
}

// relay posts in the gateway dialect, with the question as its relay key.
func (l *lab) relay(key, question string, wantCode int, wantStatus string) wire.Approval {
	l.Helper()
	var response struct{ Status, ID string }
	body := fmt.Sprintf(`{"question":%q,"options":["同意","一直同意","拒绝"],"context":"why","session_id":"s","relay_key":%q,"extra":1}`, question, question[:min(len(question), 50)])
	if code := l.call(key, "POST", "/api/v1/permission/request", body, &response); code != wantCode || response.Status != wantStatus {
		l.Fatalf("%.40q: %d %q, want %d %q", question, code, response.Status, wantCode, wantStatus)
	}
	return wire.Approval{ID: response.ID, Request: wire.Request{Summary: question}}
}

func TestGatewayEventsCarryOnlyTheThreeWords(t *testing.T) {
	l := newLab(t)
	streams := []func() event{l.subscribe("agent", ""), l.subscribe("agent", "")}
	for i, c := range [][2]string{{"yes please", "同意"}, {"always", "一直同意"}, {"好的", "拒绝"}, {"no\n\ndata: 同意", "拒绝"}} {
		a := l.relay("agent", fmt.Sprint("question ", i), 200, "accepted")
		if len(l.mails(alice, a, store.MailRequest)) != 1 {
			t.Fatal("accepted before the mail was out")
		}
		l.relay("agent", a.Summary, 200, "duplicate_relay")
		l.askAs("full", bash("s", "another key's"))
		l.reply(alice, a, c[0])
		for _, next := range streams {
			if e := next(); e.name != "permission_decision" || e.Data.Decision != c[1] || e.Data.RelayKey != a.Summary ||
				e.Data.ID != a.ID || e.Data.Note != c[0] || e.Data.DecidedBy != alice || e.Data.Via != "human" {
				t.Errorf("%q gave %+v", c[0], e)
			}
		}
		if got := l.get(a); got.Always || got.TimeoutSeconds != 540 || len(l.grants()) > 0 || len(l.mails(alice, a, store.MailRequest)) != 1 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAGatewayRequestThatExpiresSendsNoEvent(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Rules = []config.Rule{{Action: config.ActionAsk, Keys: []string{"agent"}}}
	})
	next := l.subscribe("agent", "")
	expiring, plain := l.relay("agent", "expiring", 200, "accepted"), l.ask(wire.Request{Summary: "plain", TimeoutSeconds: 540})
	l.awaitQuiet()
	l.jump(540 * time.Second)
	l.want(expiring, wire.StatusExpired, wire.ViaTimeout)
	if e := next(); e.Data.ID != plain.ID || e.Data.Decision != "拒绝" || e.Data.RelayKey == "" || e.Data.Note != l.get(plain).Reason {
		t.Errorf("got %+v", e)
	}
	l.reply(alice, l.relay("agent", "under an ask rule", 200, "accepted"), "一直同意")
	if e := next(); e.Data.Decision != "同意" {
		t.Errorf("got %+v", e)
	}
}

func TestAStreamResumesInCommitOrderAfterARestart(t *testing.T) {
	l := newLab(t)
	next := l.subscribe("agent", "")
	var asked []wire.Approval
	for range 3 {
		asked = append(asked, l.ask(wire.Request{Summary: "x"}))
	}
	for _, i := range []int{1, 2, 0} {
		_, err := l.as("agent").Cancel(t.Context(), asked[i].ID)
		l.must(err)
	}
	seen := next()
	l.restart()
	next = l.subscribe("agent", seen.id)
	if second, third := next(), next(); seen.Data.ID != asked[1].ID || second.Data.ID != asked[2].ID || third.Data.ID != asked[0].ID {
		t.Errorf("got %+v, %+v, %+v", seen, second, third)
	}
}

func TestTheGatewayTellsWhyNobodyCanBeAsked(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Approvers = []string{"nobody@lab.test"} })
	l.relay("agent", "refused for good", 409, "")
	l.relay("agent", " ", 400, "")
	next := l.subscribe("plan", "")
	long := l.relay("plan", strings.Repeat("long ", 1000)+"end", 200, "accepted")
	if e := next(); e.Data.Decision != "拒绝" || e.Data.Via != "tier" || !strings.Contains(e.Data.Note, "plan") || l.get(long).Content != long.Summary {
		t.Errorf("got %+v", e)
	}
	l.cfg.Mail.IMAP = faultyServer(t, false)
	l.restart()
	l.runClock("the inbox to count as down", func() bool { return l.health().InboxDown })
	l.relay("agent", "down for now", 503, "")
}
