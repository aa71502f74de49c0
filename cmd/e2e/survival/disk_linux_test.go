package survival

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

// limitFiles makes the daemon's writes fail from that offset of a file on, until lift is called.
func (s *site) limitFiles(size int64) (lift func()) {
	s.t.Helper()
	var old unix.Rlimit
	rig.Must(s.t, unix.Prlimit(s.Pid(), unix.RLIMIT_FSIZE, nil, &old))
	rig.Must(s.t, unix.Prlimit(s.Pid(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(size), Max: old.Max}, nil))
	return func() { rig.Must(s.t, unix.Prlimit(s.Pid(), unix.RLIMIT_FSIZE, &old, nil)) }
}

func TestNoWriteSucceeds(t *testing.T) {
	t.Parallel()
	s, proxies := startBehindProxies(t, patientMail)
	_, err := s.admin.Decide(t.Context(), s.create("granted", time.Hour).ID, wire.Ruling{Decision: wire.Approved, Always: true})
	rig.Must(t, err)
	replied := s.create("replied", time.Hour)
	s.awaitEvent(replied, store.EventMailed)
	// This mail goes out just as the disk fills, so that its sending cannot be recorded.
	f := proxies.smtp.begin("RCPT", stalled)
	unrecorded := s.create("unrecorded", time.Hour)
	proxies.smtp.awaitHits(f, 1)
	lift := s.limitFiles(0)
	proxies.smtp.end()
	s.answer("replied", "yes")

	if _, err := s.admin.Decide(t.Context(), unrecorded.ID, wire.Ruling{Decision: wire.Approved}); !unavailable(err) {
		t.Errorf("a decision that cannot be stored got %v", err)
	}
	for key, flags := range map[string][]string{rig.FullKey: nil, rig.AgentKey: {"--tool", "Bash", "--session", "granted"}} {
		result := rig.Run(t, s.As(key, append([]string{"ask", "unstored", "--json"}, flags...)...), "")
		if result.Code != 4 || !strings.Contains(result.Stdout, `"transport"`) {
			t.Errorf("the key %q got %+v; want transport", key, result)
		}
	}
	if ready, healthy := s.Probe("/readyz"), s.Probe("/healthz"); ready != http.StatusServiceUnavailable || healthy != http.StatusOK {
		t.Errorf("/readyz is %d and /healthz %d", ready, healthy)
	}
	for _, asked := range []wire.Approval{replied, unrecorded} {
		if got := s.get(asked.ID); got.Status != wire.StatusPending {
			t.Errorf("%q is %s with nothing on disk", asked.Summary, got.Status)
		}
	}

	lift()
	s.wantOutcome(replied, wire.StatusApproved, wire.ViaHuman)
	s.answer("unrecorded", "no")
	s.wantOutcome(unrecorded, wire.StatusDenied, wire.ViaHuman)
	if n := len(s.copiesOf("unrecorded")); n != 1 {
		t.Errorf("the mail went out %d times", n)
	}
	s.AwaitReady()
	if all := s.everything(); len(all) != 3 {
		t.Errorf("%d requests are stored, want 3", len(all))
	}
	s.audit()
}

func TestADeadlinePassesOnAFullDisk(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Setup{})
	asked := s.create("unheard", 4*time.Second)
	mailed := s.mailedInTime(asked)
	// The inbox has been read for the deadline by now, which must not pass for a reply being heard.
	time.Sleep(time.Until(asked.ExpiresAt.Add(-time.Second)))
	lift := s.limitFiles(0)
	if time.Now().After(asked.ExpiresAt) {
		t.Skip("the machine is too busy to fill the disk before the deadline")
	}
	if mailed {
		s.answer("unheard", "yes")
	}
	time.Sleep(time.Until(asked.ExpiresAt.Add(time.Second)))
	lift()
	s.wantOutcome(asked, wire.StatusExpired, wire.ViaTransport)
}

func TestTheFileCannotGrow(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Setup{InMail: patientMail})
	info, err := os.Stat(filepath.Join(s.DataDir(), store.FileName))
	rig.Must(t, err)
	fillUpAndRecover(s, s.limitFiles(info.Size()+256<<10))
}

// fillUpAndRecover asks until the disk is full, and checks that all that was acknowledged outlasts that.
func fillUpAndRecover(s *site, makeRoom func()) {
	waiting := s.create("waiting", time.Hour)
	s.awaitMail("waiting")
	full, acknowledged := s.Client(rig.FullKey), []wire.Approval(nil)
	for n := 0; ; n++ {
		approval, err := full.Create(s.t.Context(), wire.Request{Summary: fmt.Sprint("filler ", n), Content: strings.Repeat("x", 20_000)})
		if unavailable(err) {
			break
		} else if err != nil || n > 1000 {
			s.t.Fatalf("after %d requests the disk is not full: %v", n, err)
		}
		acknowledged = append(acknowledged, approval)
	}
	// Nothing is asked meanwhile, and small writes may still fit: neither makes the daemon ready.
	for until := time.Now().Add(7 * time.Second); time.Now().Before(until); time.Sleep(250 * time.Millisecond) {
		if status := s.Probe("/readyz"); status != http.StatusServiceUnavailable {
			s.t.Fatalf("/readyz is %d on a full disk", status)
		}
	}
	s.answer("waiting", "yes")

	makeRoom()
	s.AwaitReady()
	s.wantOutcome(waiting, wire.StatusApproved, wire.ViaHuman)
	s.wantRoundTrip("afterwards")
	s.Kill()
	s.Up()
	for _, approval := range acknowledged {
		s.wantOutcome(approval, wire.StatusApproved, wire.ViaTier)
	}
	if stored := len(s.everything()); len(acknowledged) == 0 || stored != len(acknowledged)+2 {
		s.t.Errorf("%d requests are stored, and %d were acknowledged", stored, len(acknowledged)+2)
	}
	s.audit()
}

func unavailable(err error) bool {
	refusal, ok := errors.AsType[*wire.Error](err)
	return ok && refusal.Code == wire.CodeUnavailable
}
