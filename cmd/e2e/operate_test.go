package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/config"
)

// fetch returns the status and body of a GET.
func fetch(t *testing.T, d *rig.Daemon, key, path string) (int, string) {
	t.Helper()
	return fetchWith(t, &http.Transport{DisableKeepAlives: true}, key, d.URL+path)
}

func fetchWith(t *testing.T, transport http.RoundTripper, key, url string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	rig.Must(t, err)
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := (&http.Client{Timeout: rig.Patience, Transport: transport}).Do(request)
	rig.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	rig.Must(t, err)
	return response.StatusCode, string(body)
}

// reload writes the settings again, sends SIGHUP, and waits for the daemon to log that text once more.
func reload(t *testing.T, d *rig.Daemon, logged string) {
	t.Helper()
	before := strings.Count(d.Stderr(), logged)
	d.WriteConfig()
	d.Signal(syscall.SIGHUP)
	rig.Eventually(t, logged, func() bool { return strings.Count(d.Stderr(), logged) > before })
}

// submit stores a request, and does not wait.
func submit(t *testing.T, d *rig.Daemon, key string, request wire.Request) wire.Approval {
	t.Helper()
	approval, err := d.Client(key).Create(t.Context(), request)
	rig.Must(t, err)
	return approval
}

// wantStanding checks where a request stands, waiting only if it should be settled.
func wantStanding(t *testing.T, d *rig.Daemon, id string, status wire.Status, via wire.Via) wire.Approval {
	t.Helper()
	wait := rig.Patience
	if status == wire.StatusPending {
		wait = 0
	}
	got, err := d.Client(rig.AdminKey).Get(t.Context(), id, wait)
	rig.Must(t, err)
	if got.Status != status || got.Via != via {
		t.Fatalf("%q is %s via %q (%s); want %s via %q", got.Summary, got.Status, got.Via, got.Reason, status, via)
	}
	return got
}

type wrongPassword struct{ rig.Mail }

func (w wrongPassword) Account(address string) config.Mail {
	account := w.Mail.Account(address)
	account.Password = "wrong"
	return account
}

func TestReadinessFollowsTheInbox(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := rig.Prepare(t, rig.Setup{Mail: wrongPassword{mail}})
	wantUnready := func(why string, metrics map[string]float64) {
		t.Helper()
		rig.Eventually(t, "/readyz to say: "+why, func() bool {
			status, body := fetch(t, d, "", "/readyz")
			return status == http.StatusServiceUnavailable && strings.Contains(body, why)
		})
		if status := d.Probe("/healthz"); status != http.StatusOK {
			t.Errorf("/healthz says %d while the daemon serves", status)
		}
		awaitMetrics(t, d, metrics)
	}
	d.Up()
	wantUnready("refuses the inbox login", map[string]float64{"mayi_ready": 0, "mayi_inbox_login_refused": 1, "mayi_store_up": 1})

	d.Stop()
	d.Mail = mail
	d.WriteConfig()
	d.Up()
	d.AwaitReady()

	mail.Close()
	wantUnready("cannot be read", map[string]float64{"mayi_ready": 0, "mayi_inbox_login_refused": 0})
	submit(t, d, rig.AgentKey, wire.Request{Summary: "stuck"})
	awaitMetrics(t, d, map[string]float64{"mayi_mail_queue_depth": 1, "mayi_mail_send_failing": 1})

	// The good read of the last run is still in the store, and must not count.
	d.Stop()
	d.Up()
	if status := d.Probe("/readyz"); status != http.StatusServiceUnavailable {
		t.Errorf("/readyz says %d after a restart without mail", status)
	}
}

func TestDrainLeavesRequestsPending(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail})
	asking := ask(t, d, "across the restart")
	rig.Eventually(t, "the mail to be recorded", func() bool { return strings.Contains(d.Stderr(), "msg=mailed") })
	held := make(chan wire.Approval, 1)
	go func() {
		request, _ := http.NewRequest(http.MethodPost, d.URL+"/api/v1/approvals?wait=600", strings.NewReader(`{"summary": "held open"}`))
		held <- approvalFrom(request)
	}()
	rig.Await(t, mail, rig.Alice, "request", "held open")

	d.Stop()
	told := <-held
	if told.Status != wire.StatusPending {
		t.Fatalf("the held call got %+v, want an answer of pending", told)
	}
	d.Up()
	wantStanding(t, d, told.ID, wire.StatusPending, "")
	if asking.Exited() {
		t.Fatalf("ask gave up: %+v", asking.Wait())
	}
	rig.Answer(t, mail, rig.Alice, "across the restart", "yes")
	wantOutcome(t, asking, 0, wire.ViaHuman)
	if mails := rig.Received(t, mail, rig.Alice, "request", "across the restart"); len(mails) != 1 {
		t.Errorf("the request was mailed %d times", len(mails))
	}
}

// approvalFrom makes a call as the agent. Any failure gives the zero value.
func approvalFrom(request *http.Request) (approval wire.Approval) {
	request.Header.Set("Authorization", "Bearer "+rig.AgentKey)
	if response, err := (&http.Client{Timeout: rig.Patience}).Do(request); err == nil {
		defer response.Body.Close()
		_ = json.NewDecoder(response.Body).Decode(&approval)
	}
	return approval
}

func TestRetentionKeepsTheChainVerifiable(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail, Tables: "[store]\nretention = \"1s\""})
	awaitPruned := func(id string) {
		t.Helper()
		admin := d.Client(rig.AdminKey)
		rig.Eventually(t, "the request to be pruned", func() bool {
			_, err := admin.Get(t.Context(), id, 0)
			refusal, refused := errors.AsType[*wire.Error](err)
			return refused && refusal.Code == wire.CodeNotFound
		})
	}
	old := submit(t, d, rig.FullKey, wire.Request{Summary: "soon forgotten"})
	waiting := submit(t, d, rig.AgentKey, wire.Request{Summary: "still waiting"})
	awaitPruned(old.ID)
	awaitPruned(submit(t, d, rig.FullKey, wire.Request{Summary: "newer, and settled"}).ID)
	wantStanding(t, d, waiting.ID, wire.StatusPending, "")

	export := d.Admin("audit", "export").Stdout
	if strings.Contains(export, "soon forgotten") || !strings.Contains(export, "still waiting") {
		t.Fatalf("the log should have lost the old request and kept the pending one:\n%s", export)
	}
	wantResult(t, d.Admin("audit", "verify"), 0, "is whole")
	_, headless, _ := strings.Cut(export, "\n")
	wantResult(t, rig.Run(t, rig.Command(t, "audit", "verify", "-"), headless), 1, "retention did not remove it")

	wantResult(t, d.Admin("deny", waiting.ID), 0)
	awaitPruned(waiting.ID)
	d.Stop()
	d.Up()
	wantResult(t, d.Admin("audit", "verify"), 0, "is whole")
}
