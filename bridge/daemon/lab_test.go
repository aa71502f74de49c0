package daemon

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback"
	"github.com/mayi/mayi/mailer/loopback/mua"
	"github.com/mayi/mayi/store"
)

const (
	mailbox = "bridge@lab.test"
	alice   = "alice@lab.test"
	bob     = "bob@lab.test"
	carol   = "carol@lab.test"
	// patience is reached only when a test fails.
	patience = 30 * time.Second
)

// lab is a daemon in this process, with real mail servers and a clock that moves only when told to.
type lab struct {
	*testing.T
	cfg       *config.Config
	mail      *loopback.Servers
	daemon    *Daemon
	clock     atomic.Int64
	log       logBuffer
	lookupTXT func(context.Context, string) ([]string, error)
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// newLab returns a daemon that has read its inbox. Each key's text is its name.
func newLab(t *testing.T, adjust ...func(*config.Config)) *lab {
	l := prepareLab(t, adjust...)
	l.up()
	l.awaitReady()
	return l
}

func prepareLab(t *testing.T, adjust ...func(*config.Config)) *lab {
	t.Parallel()
	l := &lab{T: t, cfg: config.Default()}
	l.clock.Store(time.Now().UnixNano())
	var err error
	l.mail, err = loopback.Start(mailbox, alice, bob, carol)
	l.must(err)
	t.Cleanup(l.mail.Close)
	l.cfg.Listen, l.cfg.DataDir, l.cfg.Approvers, l.cfg.Mail = "127.0.0.1:0", t.TempDir(), []string{alice}, l.mail.Account(mailbox)
	l.cfg.Mail.PerMinute = 10_000
	for name, tier := range map[string]config.Tier{"agent": config.TierWorkspace, "other": config.TierWorkspace, "plan": config.TierPlan, "full": config.TierFull} {
		l.cfg.Keys = append(l.cfg.Keys, config.Key{Name: name, Role: config.RoleAgent, Tier: tier, SHA256: []string{config.HashKey(name)}})
	}
	l.cfg.Keys = append(l.cfg.Keys, config.Key{Name: "admin", Role: config.RoleAdmin, SHA256: []string{config.HashKey("admin")}})
	for _, change := range adjust {
		change(l.cfg)
	}
	t.Cleanup(l.finish)
	return l
}

// finish checks what must hold after any story: the chain verifies, and no token has leaked.
func (l *lab) finish() {
	if l.daemon == nil {
		return
	}
	var export bytes.Buffer
	l.must(l.daemon.store.ExportAudit(context.Background(), &export))
	var tokens []string
	var shown bytes.Buffer
	l.must(l.daemon.store.View(context.Background(), func(tx *store.Tx) error {
		for r := range tx.Requests(store.Filter{}) {
			for _, voter := range r.Voters {
				tokens = append(tokens, voter.Token, cmp.Or(voter.ConfirmToken, voter.Token))
			}
			l.must(json.NewEncoder(&shown).Encode(lifecycle.SnapshotOf(r)))
			l.must(json.NewEncoder(&shown).Encode(l.daemon.service.Approval(lifecycle.SnapshotOf(r))))
		}
		return nil
	}))
	l.down()
	for _, token := range tokens {
		for place, text := range map[string]string{"audit log": export.String(), "API or a snapshot": shown.String(), "log": l.log.String()} {
			if strings.Contains(strings.ToLower(text), token) {
				l.Errorf("a token is in the %s", place)
			}
		}
	}
	if _, err := store.VerifyAudit(&export); err != nil {
		l.Error(err)
	}
	if l.Failed() {
		l.Log(l.log.String())
	}
}

func (l *lab) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lab) now() time.Time { return time.Unix(0, l.clock.Load()) }

// jump moves the clock at once, as sleep or a step would.
func (l *lab) jump(d time.Duration) { l.clock.Add(int64(d)) }

func (l *lab) up() {
	l.Helper()
	cfg := *l.cfg
	var err error
	l.daemon, err = start(l.Context(), &cfg, options{
		now: l.now, tick: 5 * time.Millisecond, lookupTXT: l.lookupTXT,
		log: slog.New(slog.NewTextHandler(&l.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	l.must(err)
}

func (l *lab) down() {
	l.Helper()
	http.DefaultClient.CloseIdleConnections()
	l.must(l.daemon.Close())
	l.daemon = nil
}

func (l *lab) restart() {
	l.Helper()
	l.down()
	l.up()
}

func (l *lab) reload() {
	l.Helper()
	cfg := *l.cfg
	l.must(l.daemon.Reload(l.Context(), &cfg))
}

func (l *lab) until(what string, done func() bool) {
	l.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.Fatalf("waited in vain for %s", what)
		}
	}
}

// runClock lets waking time pass, a second at a time, until done.
func (l *lab) runClock(what string, done func() bool) {
	l.Helper()
	l.until(what, func() bool {
		l.jump(time.Second)
		time.Sleep(10 * time.Millisecond)
		return done()
	})
}

func (l *lab) health() service.Health {
	l.Helper()
	health, err := l.daemon.service.Health(l.Context())
	l.must(err)
	return health
}

func (l *lab) awaitReady() {
	l.Helper()
	l.until("the first read of the inbox", func() bool { return l.health().NotReady() == "" })
}

func (l *lab) as(key string) *client.Client {
	l.Helper()
	c, err := client.New(client.Config{URL: l.daemon.URL(), Key: key})
	l.must(err)
	l.Cleanup(c.Close)
	return c
}

// bash is a request that "always" can cover.
func bash(session, command string) wire.Request {
	return wire.Request{Summary: "run " + command, Kind: wire.KindCommand, Tool: "Bash", SessionID: session, Command: command}
}

func (l *lab) ask(request wire.Request) wire.Approval { l.Helper(); return l.askAs("agent", request) }

func (l *lab) askAs(key string, request wire.Request) wire.Approval {
	l.Helper()
	approval, err := l.as(key).Create(l.Context(), request)
	l.must(err)
	return approval
}

func (l *lab) get(a wire.Approval) (current wire.Approval) {
	l.Helper()
	if status := l.call("admin", "GET", "/api/v1/approvals/"+a.ID, "", &current); status != http.StatusOK {
		l.Fatalf("reading %s: %d", a.ID, status)
	}
	return current
}

func (l *lab) isSettled(a wire.Approval) func() bool {
	return func() bool { return l.get(a).Status != wire.StatusPending }
}

// want waits for an outcome, and checks it and that its reason holds each text.
func (l *lab) want(a wire.Approval, status wire.Status, via wire.Via, inReason ...string) wire.Approval {
	l.Helper()
	got, err := l.as("admin").Get(l.Context(), a.ID, patience)
	l.must(err)
	if got.Status != status || got.Via != via || got.Allowed != (status == wire.StatusApproved) {
		l.Fatalf("%q is %s via %q, allowed %t (%s); want %s via %q", a.Summary, got.Status, got.Via, got.Allowed, got.Reason, status, via)
	}
	for _, text := range inReason {
		if !strings.Contains(got.Reason, text) {
			l.Errorf("%q is not in the reason %q", text, got.Reason)
		}
	}
	return got
}

func (l *lab) wantPending(a wire.Approval) wire.Approval {
	l.Helper()
	got := l.get(a)
	if got.Status != wire.StatusPending || got.Decision != nil || got.Allowed {
		l.Fatalf("%q is %s (%s); want it pending", a.Summary, got.Status, got.Reason)
	}
	return got
}

// call makes a raw HTTP call, and decodes the answer into result unless that is nil.
func (l *lab) call(key, method, path, body string, result any) int {
	l.Helper()
	request, err := http.NewRequestWithContext(context.Background(), method, l.daemon.URL()+path, strings.NewReader(body))
	l.must(err)
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := http.DefaultClient.Do(request)
	l.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	l.must(err)
	if result != nil {
		l.must(json.Unmarshal(text, result))
	}
	return response.StatusCode
}

func (l *lab) wantRefusal(err error, code wire.Code) (standing *wire.Approval) {
	l.Helper()
	refusal, ok := errors.AsType[*wire.Error](err)
	if !ok || refusal.Code != code || refusal.Message == "" || refusal.Detail == "" || refusal.Suggestion == "" {
		l.Fatalf("got %#v; want a whole %s error", err, code)
	}
	return refusal.Approval
}

// trail returns a request's audit entries of one event.
func (l *lab) trail(a wire.Approval, event store.Event) (entries []store.Entry) {
	l.Helper()
	l.must(l.daemon.store.View(l.Context(), func(tx *store.Tx) error {
		for _, entry := range tx.Trail(a.ID, 1000) {
			if entry.Event == event {
				entries = append(entries, entry)
			}
		}
		return nil
	}))
	return entries
}

func (l *lab) awaitTrail(a wire.Approval, event store.Event, count int) store.Entry {
	l.Helper()
	l.until("the event "+string(event), func() bool { return len(l.trail(a, event)) >= count })
	return l.trail(a, event)[count-1]
}

// mails returns what an approver has been sent about a request, of one kind.
func (l *lab) mails(address string, a wire.Approval, kind store.MailKind) (found []mua.Mail) {
	l.Helper()
	for n := range l.mail.Count(address) {
		raw, err := l.mail.Await(l.Context(), address, n)
		l.must(err)
		if m, err := mua.Open(raw); err == nil && m.Mark == string(kind) && strings.Contains(m.Subject, a.Summary+" [") {
			found = append(found, m)
		}
	}
	return found
}

func (l *lab) awaitMail(address string, a wire.Approval, kind store.MailKind) mua.Mail {
	l.Helper()
	l.until("a "+string(kind)+" mail to "+address, func() bool { return len(l.mails(address, a, kind)) > 0 })
	return l.mails(address, a, kind)[0]
}

// awaitQuiet waits until all queued mail is out.
func (l *lab) awaitQuiet() {
	l.Helper()
	l.until("an empty outbox", func() bool { return l.health().Unsent == 0 })
}

// replyOf is the approver's reply to a request, not yet sent.
func (l *lab) replyOf(address string, a wire.Approval, typed string) mailer.Message {
	l.Helper()
	return l.awaitMail(address, a, store.MailRequest).Reply(typed)
}

// deliver puts a message in the daemon's inbox, under any extra header lines.
func (l *lab) deliver(message mailer.Message, headers ...string) {
	l.Helper()
	raw, err := message.Encode()
	l.must(err)
	for _, header := range headers {
		raw = append([]byte(header+"\r\n"), raw...)
	}
	l.must(l.mail.DeliverAt(mailbox, raw, l.now()))
}

func (l *lab) reply(address string, a wire.Approval, typed string) {
	l.Helper()
	l.deliver(l.replyOf(address, a, typed))
}

func (l *lab) grants() []wire.Grant {
	l.Helper()
	grants, err := l.as("admin").Grants(l.Context())
	l.must(err)
	return grants
}

func (l *lab) resume(a wire.Approval) {
	l.Helper()
	_, err := l.as("admin").ResumeSession(l.Context(), "", a.SessionID)
	l.must(err)
}
