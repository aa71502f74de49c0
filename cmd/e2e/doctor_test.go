package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/doctor"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestDoctorsReplyDecidesNothing(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail})
	asking := ask(t, d, "drop the table")
	rig.Await(t, mail, rig.Alice, "request", "drop the table")

	examining := rig.Launch(t, d.As(rig.AgentKey, "doctor", "--reply", "--config", d.ConfigPath()))
	rig.Send(t, mail, rig.Await(t, mail, rig.Alice, "doctor", "please reply").Reply("yes"))
	wantResult(t, examining.Wait(), 0, "is ready", "share a user", "read back", "reads as allow", "verified by token")

	rig.Answer(t, mail, rig.Alice, "drop the table", "no")
	wantOutcome(t, asking, 1, wire.ViaHuman)
}

func TestDoctorFailsAsJSON(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	result := rig.Prepare(t, rig.Setup{Mail: mail, InMail: `username = "stranger"`}).Admin("doctor", "--json")
	var report struct {
		OK       bool
		Findings []doctor.Finding
	}
	rig.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	refused := slices.ContainsFunc(report.Findings, func(f doctor.Finding) bool { return f.Check == "imap" && f.Status == doctor.Fail && f.Fix != "" })
	if result.Code != 1 || report.OK || !refused {
		t.Errorf("got %+v", result)
	}
}

func TestLoginKeepsTheTokenInTheDataFolder(t *testing.T) {
	t.Parallel()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/device" {
			fmt.Fprintf(w, `{"device_code":"d","user_code":"ABCD-EFGH","verification_uri":"http://%s/enter","interval":1}`, r.Host)
		} else {
			fmt.Fprint(w, `{"access_token":"secret-access","refresh_token":"secret-refresh","expires_in":3600}`)
		}
	}))
	defer provider.Close()
	d := rig.Prepare(t, rig.Setup{Mail: rig.StartLoopback(t)})
	wantResult(t, d.Admin("login"), 1, "[mail.oauth]")

	account := d.Mail.Account(rig.Bridge)
	rig.Must(t, os.WriteFile(d.ConfigPath(), fmt.Appendf(nil,
		"[mail]\naddress = %q\nsmtp = %q\nimap = %q\n[mail.oauth]\nprovider = \"microsoft\"\nclient_id = \"c\"\ndevice_url = %q\ntoken_url = %q\n",
		rig.Bridge, account.SMTP.URL("smtp"), account.IMAP.URL("imap"), provider.URL+"/device", provider.URL+"/token"), 0o600))
	wantResult(t, d.Admin("doctor"), 1, "nobody has signed in", "mayi login")
	result := d.Admin("login")
	wantResult(t, result, 0, "ABCD-EFGH", provider.URL+"/enter", "Signed in")
	stored, err := os.ReadFile(filepath.Join(d.DataDir(), "oauth-token.json"))
	if err != nil || !strings.Contains(string(stored), "secret-refresh") || strings.Contains(result.Stdout+result.Stderr, "secret-") {
		t.Errorf("stored %q (%v), and printed %+v", stored, err, result)
	}
}
