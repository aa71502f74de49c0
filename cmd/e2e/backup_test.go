package e2e

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

// backedUp is a stopped daemon that has lost its data, and its last backup. After
// that backup its grant was revoked, and its pending request was denied just before a yes came by mail.
type backedUp struct {
	*rig.Daemon
	file             string
	granted, refused wire.Approval
	consoleLink      wire.ConsoleLink
}

func loseData(t *testing.T, mail rig.Mail) (b backedUp) {
	d := rig.Start(t, rig.Setup{Mail: mail, Top: fmt.Sprintf("approvers = [%q, %q]", rig.Alice, rig.Bob), InMail: "per_minute = 1000"})
	b.Daemon, b.file = d, filepath.Join(t.TempDir(), "nightly.db")
	admin := d.Client(rig.AdminKey)
	b.granted = submit(t, d, rig.AgentKey, wire.Request{Summary: "granted", Tool: "Bash", SessionID: "s"})
	wantResult(t, d.Admin("approve", b.granted.ID, "--always"), 0)
	b.refused = submit(t, d, rig.AgentKey, wire.Request{Summary: "drop the table", Tool: "SQL", SessionID: "s"})
	rig.Await(t, mail, rig.Bob, "request", "drop the table")
	var err error
	b.consoleLink, err = admin.ConsoleLink(t.Context())
	rig.Must(t, err)

	wantResult(t, d.Admin("backup", b.file, "--json"), 0, `"pending": 1`, `"grants": 1`)

	wantResult(t, d.Admin("deny", b.refused.ID), 0)
	rig.Answer(t, mail, rig.Alice, "drop the table", "always")
	rig.Eventually(t, "the late yes to be read", func() bool { return strings.Contains(d.Stderr(), "already decided") })
	rig.Must(t, d.Client(rig.AgentKey).EndSession(t.Context(), "s"))
	d.Stop()
	rig.Must(t, os.RemoveAll(d.DataDir()))
	return b
}

func TestRestoreRevivesNothing(t *testing.T) {
	t.Parallel()
	b := loseData(t, rig.StartLoopback(t))
	wantResult(t, b.Admin("restore", b.file), 0, "requests cancelled: 1", "Grants revoked: 1")
	b.wantNothingRevived(t)
}

func TestABackupPutInPlaceRevivesNothing(t *testing.T) {
	t.Parallel()
	b := loseData(t, rig.StartLoopback(t))
	rig.Must(t, os.Mkdir(b.DataDir(), 0o700))
	rig.Must(t, os.Rename(b.file, filepath.Join(b.DataDir(), store.FileName)))
	b.wantNothingRevived(t)
}

func (b backedUp) wantNothingRevived(t *testing.T) {
	d, mail := b.Daemon, b.Mail
	d.Up()
	rig.Eventually(t, "the late yes to be read and acknowledged again", func() bool { return strings.Contains(d.Stderr(), "detail=already_decided") })
	if strings.Contains(d.Stderr(), "detail=notice") {
		t.Error("an approver was told of an outcome that contradicts the real one")
	}

	wantStanding(t, d, b.granted.ID, wire.StatusApproved, wire.ViaHuman)
	if reason := wantStanding(t, d, b.refused.ID, wire.StatusDenied, wire.ViaCancelled).Reason; !strings.Contains(reason, "restored") {
		t.Errorf("the reason is %q", reason)
	}
	for _, tool := range []string{"Bash", "SQL"} {
		again := submit(t, d, rig.AgentKey, wire.Request{Summary: "again " + tool, Tool: tool, SessionID: "s"})
		wantStanding(t, d, again.ID, wire.StatusPending, "")
		rig.Answer(t, mail, rig.Alice, "again "+tool, "yes")
		wantStanding(t, d, again.ID, wire.StatusApproved, wire.ViaHuman)
	}
	if signsIn(t, b.consoleLink) {
		t.Error("a console link from before the backup works")
	}
	wantResult(t, d.Admin("audit", "verify"), 0, "is whole")
	d.Stop()
	d.Up()
	if count := strings.Count(d.Admin("audit", "export").Stdout, `"event":"restored"`); count != 1 {
		t.Errorf("the store was disarmed %d times", count)
	}
}

// signsIn reports whether a link gets a session cookie.
func signsIn(t *testing.T, link wire.ConsoleLink) bool {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, link.URL, nil)
	rig.Must(t, err)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	rig.Must(t, err)
	defer response.Body.Close()
	return len(response.Cookies()) > 0
}

func wantFiles(t *testing.T, dir, names string) {
	t.Helper()
	found, err := fs.Glob(os.DirFS(dir), "*")
	rig.Must(t, err)
	if got := strings.Join(found, " "); got != names {
		t.Fatalf("the folder holds %q, want %q", got, names)
	}
}

func TestBackupAndRestoreReplaceNothingAndLeaveNoPart(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t)})
	submit(t, d, rig.FullKey, wire.Request{Summary: "kept"})
	dir := t.TempDir()
	file := filepath.Join(dir, "one.db")

	wantResult(t, rig.Run(t, d.As(rig.AgentKey, "backup", file), ""), 1, "admin key")
	wantResult(t, d.Admin("backup", filepath.Join(dir, "absent", "one.db")), 1, "cannot write in")
	impostor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<h1>Sign in</h1>") }))
	defer impostor.Close()
	wantResult(t, d.Admin("backup", file, "--url", impostor.URL), 1, "cannot be used")
	wantFiles(t, dir, "")

	wantResult(t, d.Admin("backup", file), 0, "checked")
	if info, err := os.Stat(file); err != nil || (runtime.GOOS != "windows" && info.Mode().Perm() != 0o600) {
		t.Fatalf("the backup is %v (%v)", info, err)
	}
	saved, err := os.ReadFile(file)
	rig.Must(t, err)
	submit(t, d, rig.FullKey, wire.Request{Summary: "later"})
	wantResult(t, d.Admin("backup", file), 1, "already exists")
	wantResult(t, d.Admin("restore", file), 1, "already exists")
	if now, _ := os.ReadFile(file); !bytes.Equal(now, saved) {
		t.Fatal("the backup was changed")
	}
	wantFiles(t, dir, "one.db")

	piped := d.Admin("backup", "-").Stdout
	d.Stop()
	rig.Must(t, os.RemoveAll(d.DataDir()))
	restore := func(input string) rig.Result {
		return rig.Run(t, rig.Command(t, "restore", "-", "--data-dir", d.DataDir()), input)
	}
	for _, damaged := range []string{"", piped[:len(piped)/2], strings.ReplaceAll(piped, "later", "LATER")} {
		wantResult(t, restore(damaged), 1, "damaged")
		wantFiles(t, d.DataDir(), "")
	}
	wantResult(t, restore(piped), 0, "Restored")
	wantFiles(t, d.DataDir(), store.FileName)
	d.Up()
	wantResult(t, d.Admin("list"), 0, "kept", "later")
}
