package mailer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/mayi/mayi/config"
)

// fakeProvider issues "access-N" and "refresh-N". As at Microsoft, each renewal replaces the refresh token.
type fakeProvider struct {
	*httptest.Server
	mu         sync.Mutex
	issued     int
	polls      int
	challenge  string
	outage     bool
	noRefresh  bool
	onRenewing func()
}

func startProvider(t *testing.T) *fakeProvider {
	p := &fakeProvider{}
	p.Server = httptest.NewServer(p)
	t.Cleanup(p.Close)
	return p
}

func (p *fakeProvider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch {
	case p.outage || r.FormValue("client_id") != "the-client":
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.URL.Path == "/device":
		fmt.Fprintf(w, `{"device_code":"the-device","user_code":"ABCD","verification_uri":%q,"expires_in":900,"interval":1}`, p.URL+"/enter")
	case r.URL.Path == "/authorize":
		p.challenge = r.FormValue("code_challenge")
		p.noRefresh = p.noRefresh || r.FormValue("access_type") != "offline"
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=the-code&state="+r.FormValue("state"), http.StatusFound)
	default:
		p.issue(w, r)
	}
}

func (p *fakeProvider) issue(w http.ResponseWriter, r *http.Request) {
	refusal := "invalid_grant"
	switch {
	case r.FormValue("device_code") == "the-device":
		if p.polls++; p.polls == 1 {
			refusal = "authorization_pending"
		} else {
			refusal = ""
		}
	case r.FormValue("code") == "the-code" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == p.challenge:
		refusal = ""
	case r.FormValue("refresh_token") == fmt.Sprint("refresh-", p.issued):
		if refusal = ""; p.onRenewing != nil {
			p.onRenewing()
		}
	}
	if refusal != "" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":%q}`, refusal)
		return
	}
	p.issued++
	refresh := fmt.Sprint("refresh-", p.issued)
	if p.noRefresh {
		refresh = ""
	}
	fmt.Fprintf(w, `{"access_token":"access-%d","refresh_token":%q,"token_type":"Bearer","expires_in":3600}`, p.issued, refresh)
}

func (p *fakeProvider) settings(name string, mail config.Mail) config.Mail {
	mail.Password = ""
	mail.OAuth = &config.OAuth{Provider: name, ClientID: "the-client", AuthURL: p.URL + "/authorize", DeviceURL: p.URL + "/device", TokenURL: p.URL + "/token"}
	return mail
}

func browse(t *testing.T, address string) int {
	t.Helper()
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func storeToken(t *testing.T, store TokenStore, access, refresh string, life time.Duration) {
	encoded, err := json.Marshal(oauth2.Token{AccessToken: access, RefreshToken: refresh, Expiry: time.Now().Add(life)})
	if err := errors.Join(err, store.SaveToken(t.Context(), encoded)); err != nil {
		t.Error(err)
	}
}

func expectStored(t *testing.T, store TokenStore, refresh string) {
	t.Helper()
	if stored, err := store.LoadToken(t.Context()); err != nil || !strings.Contains(string(stored), `"`+refresh+`"`) {
		t.Errorf("the store holds %s (%v), want %s", stored, err, refresh)
	}
}

func bearerSMTP(t *testing.T, token string) *fakeSMTP {
	server := (&fakeSMTP{fakeServer{security: config.Plaintext, mechanisms: "LOGIN XOAUTH2"}}).start(t)
	server.locked(func() { server.secret = token })
	return server
}

func TestSignInByDeviceCode(t *testing.T) {
	t.Parallel()
	provider, store := startProvider(t), TokenFile(t.TempDir()+"/data")
	var shown SignInStep
	if err := SignIn(t.Context(), provider.settings("microsoft", config.Mail{}), store, func(step SignInStep) { shown = step }); err != nil {
		t.Fatal(err)
	}
	if shown != (SignInStep{URL: provider.URL + "/enter", Code: "ABCD"}) {
		t.Errorf("showed %+v", shown)
	}
	expectStored(t, store, "refresh-1")
	if info, err := os.Stat(string(store.(tokenFile))); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the file is %v (%v)", info, err)
	}
}

func TestSignInByRedirect(t *testing.T) {
	provider, store := startProvider(t), TokenFile(t.TempDir())
	redirect := func(step SignInStep, query string) string {
		asked, err := url.Parse(step.URL)
		if err != nil {
			t.Fatal(err)
		}
		return asked.Query().Get("redirect_uri") + "?" + strings.Replace(query, "STATE", asked.Query().Get("state"), 1)
	}
	cfg := provider.settings("google", config.Mail{Address: fakeUser})
	if err := SignIn(t.Context(), cfg, store, func(step SignInStep) {
		if browse(t, redirect(step, "code=stray&state=other")) != http.StatusBadRequest || browse(t, step.URL) != http.StatusOK {
			t.Error("the wrong redirect was taken")
		}
	}); err != nil {
		t.Fatal(err)
	}

	err := SignIn(t.Context(), cfg, store, func(step SignInStep) { browse(t, redirect(step, "error=access_denied&state=STATE")) })
	if err == nil || !strings.Contains(err.Error(), "access_denied") {
		t.Errorf("a refusal gave %v", err)
	}
	provider.noRefresh = true
	if err := SignIn(t.Context(), cfg, store, func(step SignInStep) { browse(t, step.URL) }); err == nil {
		t.Error("a sign-in that cannot be renewed was taken")
	}
	expectStored(t, store, "refresh-1")
}

func TestAccessTokenIsRenewed(t *testing.T) {
	for name, life := range map[string]time.Duration{"expired": -time.Hour, "revoked early": time.Hour} {
		t.Run(name, func(t *testing.T) {
			provider, store := startProvider(t), TokenFile(t.TempDir())
			storeToken(t, store, "access-0", "refresh-0", life)
			s := testSender(t, quickAccount(t, provider.settings("microsoft", bearerSMTP(t, "access-1").settings()), store))
			mustSend(t, s)
			s.Close()
			mustSend(t, s)
			expectStored(t, store, "refresh-1")
		})
	}
}

func TestTokenFailuresAreSorted(t *testing.T) {
	for name, c := range map[string]struct {
		refresh         string
		outage, refused bool
	}{
		"never signed in":          {"", false, true},
		"revoked":                  {"refresh-old", false, true},
		"refused by the mail host": {"refresh-0", false, true},
		"provider down":            {"refresh-0", true, false},
	} {
		provider, store := startProvider(t), TokenFile(t.TempDir())
		if provider.outage = c.outage; c.refresh != "" {
			storeToken(t, store, "access-0", c.refresh, -time.Hour)
		}
		server := bearerSMTP(t, "another")
		got := sendOne(t.Context(), t, testSender(t, quickAccount(t, provider.settings("microsoft", server.settings()), store)))
		if got == nil || got.Permanent != c.refused || errors.Is(got, ErrLoginRefused) != c.refused || !got.AllMail || server.count("AUTH") > 1 {
			t.Errorf("%s: got %+v after %d logins", name, got, server.count("AUTH"))
		}
	}
}

func TestSignInDuringARenewalIsKept(t *testing.T) {
	provider, store := startProvider(t), TokenFile(t.TempDir())
	storeToken(t, store, "access-0", "refresh-0", -time.Hour)
	provider.onRenewing = func() { storeToken(t, store, "access-new", "refresh-new", time.Hour) }
	mustSend(t, testSender(t, quickAccount(t, provider.settings("microsoft", bearerSMTP(t, "access-1").settings()), store)))
	expectStored(t, store, "refresh-new")
}

type fullStore struct {
	TokenStore
	full bool
}

func (s *fullStore) SaveToken(ctx context.Context, token []byte) error {
	if s.full {
		return errors.New("the disk is full")
	}
	return s.TokenStore.SaveToken(ctx, token)
}

func TestRenewalOutlastsAFullDisk(t *testing.T) {
	provider, store := startProvider(t), &fullStore{TokenStore: TokenFile(t.TempDir())}
	storeToken(t, store, "access-0", "refresh-0", -time.Hour)
	s := testSender(t, quickAccount(t, provider.settings("microsoft", bearerSMTP(t, "access-1").settings()), store))
	for _, store.full = range []bool{true, true, false} {
		mustSend(t, s)
		s.Close()
	}
	expectStored(t, store, "refresh-1")
}

func TestWatcherTakesUpANewSignIn(t *testing.T) {
	for _, caps := range []string{"AUTH=XOAUTH2", "AUTH=XOAUTH2 SASL-IR"} {
		server := plainIMAP(nil)
		server.loginCaps, server.mechanisms = caps, "XOAUTH2"
		server.start(t).add("INBOX", "yes")
		store := TokenFile(t.TempDir())
		storeToken(t, store, "access-old", "refresh-old", time.Hour)
		a := quickAccount(t, startProvider(t).settings("microsoft", server.settings()), store)
		a.timing.retries.login = doubling(time.Hour, time.Hour)
		r := pending()
		if err := watch(t, a, r).awaitFailure(); !errors.Is(err, ErrLoginRefused) {
			t.Fatalf("got %v", err)
		}
		storeToken(t, store, fakePassword, "refresh-new", time.Hour)
		r.expect("yes")
	}
}
