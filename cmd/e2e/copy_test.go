//go:build integration && unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

func TestMovingToPostgresAndBack(t *testing.T) {
	t.Parallel()
	_, url := rig.StartPostgres(t)
	onFile := rig.Setup{Mail: rig.StartLoopback(t)}
	first, second, third := rig.Start(t, onFile), rig.Prepare(t, onFile.OnPostgres(url)), rig.Prepare(t, onFile)
	scope := []string{"--tool", "Bash", "--session", "night"}
	asking := ask(t, first, "grant it", scope...)
	rig.Answer(t, onFile.Mail, rig.Alice, "grant it", "always")
	wantOutcome(t, asking, 0, wire.ViaHuman)
	id := createOn(t, first, wire.Request{Summary: "outlives two moves"})
	rig.Await(t, onFile.Mail, rig.Alice, "request", "outlives two moves")
	rig.Must(t, mailer.TokenFile(first.DataDir()).SaveToken(t.Context(), []byte("the token")))

	wantResult(t, first.Admin("store", "copy", "file", url), 1, "already running")
	first.Stop()
	wantResult(t, first.Admin("store", "copy", "file", "postgres"), 1, "store.url is not set")
	wantResult(t, second.Admin("store", "copy", "file", "postgres"), 1, "no such file")
	wantResult(t, second.Admin("store", "copy", first.DataDir(), "postgres"), 0, "requests: 2, grants: 1", "OAuth token: true")
	wantResult(t, second.Admin("store", "copy", first.DataDir(), "postgres"), 1, "not empty")

	second.Up()
	rig.Replicas{second}.LeaderFirst()
	wantOutcome(t, ask(t, second, "on PostgreSQL", scope...), 0, wire.ViaGrant)
	restored := rig.Prepare(t, onFile)
	rig.Must(t, os.Mkdir(restored.DataDir(), 0o700))
	wantResult(t, second.Admin("backup", filepath.Join(restored.DataDir(), store.FileName)), 0)
	wantResult(t, third.Admin("store", "copy", url, "file"), 1, "stop its daemons")
	second.Stop()
	wantResult(t, third.Admin("store", "copy", url, "file", "--json"), 0, `"requests": 3`)
	if token, err := mailer.TokenFile(third.DataDir()).LoadToken(t.Context()); string(token) != "the token" {
		t.Errorf("the token is %q, %v", token, err)
	}

	rig.Answer(t, onFile.Mail, rig.Alice, "outlives two moves", "yes")
	third.Up()
	wantSettledOn(t, third, id, wire.StatusApproved)
	wantOutcome(t, ask(t, third, "on a file again", scope...), 0, wire.ViaGrant)
	wantResult(t, third.Admin("audit", "verify"), 0, "whole")

	for _, leftBehind := range []*rig.Daemon{first, second, restored} {
		leftBehind.Up()
		wantSettledOn(t, leftBehind, id, wire.StatusDenied)
		wantResult(t, leftBehind.Admin("audit", "export"), 0, `"event":"restored"`, `"event":"revoked"`)
	}
}

func TestASignInOnOneHostServesAnother(t *testing.T) {
	t.Parallel()
	renewed := make(chan string, 99)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if token := r.FormValue("refresh_token"); token != "" {
			renewed <- token
		}
		// One answer serves for both steps of the device flow. The access token is always stale.
		fmt.Fprint(w, `{"device_code":"d","user_code":"u","verification_uri":"http://127.0.0.1/","interval":1,
			"access_token":"access","refresh_token":"from the sign-in","token_type":"Bearer","expires_in":5}`)
	}))
	t.Cleanup(provider.Close)
	_, url := rig.StartPostgres(t)
	setup := rig.Setup{Mail: rig.StartLoopback(t)}.OnPostgres(url)
	setup.Tables += fmt.Sprintf("[mail.oauth]\nclient_id = \"id\"\nscopes = [\"mail\"]\ndevice_url = %q\ntoken_url = %[1]q\n", provider.URL)
	here, there := rig.Prepare(t, setup), rig.Prepare(t, setup)
	for _, d := range []*rig.Daemon{here, there} {
		text, err := os.ReadFile(d.ConfigPath())
		rig.Must(t, err)
		rig.Must(t, os.WriteFile(d.ConfigPath(), regexp.MustCompile(`(?m)^password = .*$`).ReplaceAll(text, nil), 0o600))
	}
	wantResult(t, here.Admin("login"), 0, "Signed in")
	there.Up()
	rig.Eventually(t, "the other host to renew the token", func() bool { return len(renewed) > 0 })
	if token := <-renewed; token != "from the sign-in" {
		t.Errorf("it renewed with %q", token)
	}
}
