package survival

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback/mua"
	"github.com/mayi/mayi/store"
)

// site is a daemon with its mail servers and clients.
type site struct {
	*rig.Daemon
	t            *testing.T
	mail         rig.Loopback
	agent, admin *client.Client

	mu     sync.Mutex
	opened map[string][]mua.Mail
}

// prepare starts the mail servers, but not the daemon.
func prepare(t *testing.T, setup rig.Setup) *site {
	t.Helper()
	s := &site{t: t, mail: rig.StartLoopback(t), opened: map[string][]mua.Mail{}}
	setup.Mail = s.mail
	s.Daemon = rig.Prepare(t, setup)
	s.agent, s.admin = s.Client(rig.AgentKey), s.Client(rig.AdminKey)
	return s
}

func start(t *testing.T, setup rig.Setup) *site {
	t.Helper()
	s := prepare(t, setup)
	s.Up()
	s.AwaitReady()
	return s
}

// request makes the label both summary and session, so that no two requests share a grant.
func request(label string, timeout time.Duration) wire.Request {
	return wire.Request{Summary: label, Tool: "Bash", SessionID: label, TimeoutSeconds: int(timeout.Seconds())}
}

// create makes a request that must be left pending.
func (s *site) create(label string, timeout time.Duration) wire.Approval {
	s.t.Helper()
	approval, err := s.agent.Create(s.t.Context(), request(label, timeout))
	if err != nil || approval.Status != wire.StatusPending {
		s.t.Fatalf("asking %q: %v; it is %q: %s", label, err, approval.Status, approval.Reason)
	}
	return approval
}

func (s *site) get(id string) wire.Approval {
	s.t.Helper()
	approval, err := s.admin.Get(s.t.Context(), id, 0)
	rig.Must(s.t, err)
	return approval
}

// wantOutcome waits until the request is settled.
func (s *site) wantOutcome(asked wire.Approval, status wire.Status, via wire.Via) wire.Approval {
	s.t.Helper()
	got, err := s.admin.Get(s.t.Context(), asked.ID, rig.Patience)
	rig.Must(s.t, err)
	if got.Status != status || got.Via != via || got.Allowed != (status == wire.StatusApproved) {
		s.t.Fatalf("%q is %s via %q, allowed %t (%s); want %s via %q", asked.Summary, got.Status, got.Via, got.Allowed, got.Reason, status, via)
	}
	return got
}

// wantRoundTrip checks that a new request is mailed and its reply heard.
func (s *site) wantRoundTrip(label string) {
	s.t.Helper()
	asked := s.create(label, time.Hour)
	s.answer(label, "yes")
	s.wantOutcome(asked, wire.StatusApproved, wire.ViaHuman)
}

// mailsAbout returns what an approver has so far about a request: its copies, or else the acknowledgements.
func (s *site) mailsAbout(approver, label string, copies bool) (found []mua.Mail) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for n := len(s.opened[approver]); n < s.mail.Count(approver); n++ {
		raw, _ := s.mail.Await(context.Background(), approver, n) // it is already there
		opened, err := mua.Open(raw)
		if err != nil {
			s.t.Errorf("the daemon sent a broken mail: %v", err)
		}
		s.opened[approver] = append(s.opened[approver], opened)
	}
	for _, m := range s.opened[approver] {
		if kind := store.MailKind(m.Mark); (kind == store.MailRequest) == copies && kind != store.MailNotice && strings.Contains(m.Subject, "] "+label+" [") {
			found = append(found, m)
		}
	}
	return found
}

func (s *site) copiesOf(label string) []mua.Mail { return s.mailsAbout(rig.Alice, label, true) }

func (s *site) awaitMail(label string) mua.Mail {
	s.t.Helper()
	rig.Eventually(s.t, "the mail about "+label, func() bool { return len(s.copiesOf(label)) > 0 })
	return s.copiesOf(label)[0]
}

// deliver puts a message straight into the daemon's inbox.
func (s *site) deliver(message mailer.Message) error {
	raw, err := message.Encode()
	if err != nil {
		return err
	}
	return s.mail.Deliver(rig.Bridge, raw)
}

// answer waits for Alice's mail, and replies to it.
func (s *site) answer(label, typed string) {
	s.t.Helper()
	rig.Must(s.t, s.deliver(s.awaitMail(label).Reply(typed)))
}

// audit verifies the chain with the real command, and returns its entries.
func (s *site) audit() (entries []store.Entry) {
	s.t.Helper()
	if result := s.Admin("audit", "verify"); result.Code != 0 || !strings.Contains(result.Stdout, "is whole") {
		s.t.Fatalf("the audit chain does not verify: %+v", result)
	}
	return s.entries()
}

func (s *site) entries() (entries []store.Entry) {
	s.t.Helper()
	var export bytes.Buffer
	rig.Must(s.t, s.admin.ExportAudit(s.t.Context(), &export))
	for line := range bytes.Lines(export.Bytes()) {
		var entry store.Entry
		rig.Must(s.t, json.Unmarshal(line, &entry))
		entries = append(entries, entry)
	}
	return entries
}

func (s *site) awaitEvent(asked wire.Approval, event store.Event) {
	s.t.Helper()
	rig.Eventually(s.t, "the event "+string(event)+" of "+asked.Summary, func() bool {
		return slices.ContainsFunc(s.entries(), func(e store.Entry) bool { return e.RequestID == asked.ID && e.Event == event })
	})
}

// everything returns all stored requests.
func (s *site) everything() (all []wire.Approval) {
	s.t.Helper()
	for query := (wire.Query{Limit: 1000}); ; {
		page, err := s.admin.List(s.t.Context(), query)
		rig.Must(s.t, err)
		if all, query.Cursor = append(all, page.Approvals...), page.Next; page.Next == "" {
			return all
		}
	}
}

// standing returns the outcome that an already_decided error carries.
func standing(err error) (wire.Approval, bool) {
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeAlreadyDecided {
		return *refusal.Approval, true
	}
	return wire.Approval{}, false
}

// poll is rig.Eventually for goroutines other than the test's own.
func poll(ctx context.Context, done func() bool) bool {
	for deadline := time.Now().Add(rig.Patience); !done(); time.Sleep(5 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}
