package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/mayi/mayi/config"
)

// Step is what a person must do: open URL and, unless it is empty, enter Code there.
type Step struct{ URL, Code string }

// answerWithin bounds each exchange with the provider or the browser.
const answerWithin = 20 * time.Second

// SignIn gets a token by the device flow if cfg has one, and otherwise by a redirect to loopback.
func SignIn(ctx context.Context, cfg config.Mail, tokens Store, show func(Step)) error {
	client := clientFor(*cfg.OAuth)
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Timeout: answerWithin})
	var token *oauth2.Token
	var err error
	// Google's device flow does not grant the mail scope.
	if cfg.OAuth.DeviceURL == "" || cfg.OAuth.Provider == "google" && cfg.OAuth.AuthURL != "" {
		token, err = signInByRedirect(ctx, client, cfg, show)
	} else {
		token, err = signInByDevice(ctx, client, show)
	}
	if err != nil {
		return fmt.Errorf("signing in: %w", err)
	}
	if token.RefreshToken == "" {
		return errors.New("the provider gave no refresh token, so the sign-in would not last; mail.oauth.scopes may lack offline_access")
	}
	encoded, err := json.Marshal(token)
	if err != nil {
		return err
	}
	if err := tokens.SaveToken(ctx, encoded); err != nil {
		return fmt.Errorf("saving the token: %w", err)
	}
	return nil
}

func signInByDevice(ctx context.Context, client *oauth2.Config, show func(Step)) (*oauth2.Token, error) {
	device, err := client.DeviceAuth(ctx)
	if err != nil {
		return nil, err
	}
	show(Step{URL: device.VerificationURI, Code: device.UserCode})
	token, err := client.DeviceAccessToken(ctx, device)
	if err != nil && !device.Expiry.IsZero() && !time.Now().Before(device.Expiry) {
		return nil, errors.New("the code expired before it was entered")
	}
	return token, err
}

func signInByRedirect(ctx context.Context, client *oauth2.Config, cfg config.Mail, show func(Step)) (*oauth2.Token, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	state, verifier, answers := rand.Text(), oauth2.GenerateVerifier(), make(chan url.Values, 1)
	server := &http.Server{Handler: redirectHandler(state, answers), ReadHeaderTimeout: answerWithin}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	client.RedirectURL = "http://" + listener.Addr().String() + "/"
	if cfg.OAuth.Provider == "microsoft" { // its portal registers http://localhost, for any port, and no address by number
		client.RedirectURL = strings.Replace(client.RedirectURL, "127.0.0.1", "localhost", 1)
	}
	// Google gives a refresh token only along with a consent screen.
	show(Step{URL: client.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oauth2.AccessTypeOffline,
		oauth2.SetAuthURLParam("prompt", "consent"), oauth2.SetAuthURLParam("login_hint", cmp.Or(cfg.Username, cfg.Address)))})
	select {
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("the provider answered %q", cmp.Or(answer.Get("error_description"), answer.Get("error")))
		}
		return client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(verifier))
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// redirectHandler passes on the first redirect that carries the state. Any page in the browser can send others.
func redirectHandler(state string, answers chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that mayi is waiting for.", http.StatusBadRequest)
			return
		}
		// The page goes out whole before the answer does, which closes the server.
		const page = "mayi has the answer. Close this page and go back to the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		_, _ = fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
}
