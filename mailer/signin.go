package mailer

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
	"time"

	"golang.org/x/oauth2"

	"github.com/mayi/mayi/config"
)

// SignInStep is what a person must do to sign in: open URL and, unless it is empty, enter Code there.
type SignInStep struct{ URL, Code string }

// SignIn gets an OAuth token for the mailbox and saves it. It calls show once, and waits for the
// person. Where the provider has a device flow (RFC 8628) it uses that, which needs no browser on
// this machine; otherwise a redirect to loopback (RFC 8252). A failure leaves the store as it was.
func SignIn(ctx context.Context, cfg config.Mail, tokens TokenStore, show func(SignInStep)) error {
	if cfg.OAuth == nil {
		return errors.New("the mailbox logs in with a password; to use OAuth, replace it with a [mail.oauth] table")
	}
	client := oauthClient(*cfg.OAuth)
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Timeout: defaultTiming().answer})
	var token *oauth2.Token
	var err error
	// Google's device flow does not grant the mail scope.
	if cfg.OAuth.DeviceURL == "" || cfg.OAuth.Provider == "google" && cfg.OAuth.AuthURL != "" {
		token, err = signInByRedirect(ctx, client, cmp.Or(cfg.Username, cfg.Address), show)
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

func signInByDevice(ctx context.Context, client *oauth2.Config, show func(SignInStep)) (*oauth2.Token, error) {
	device, err := client.DeviceAuth(ctx)
	if err != nil {
		return nil, err
	}
	show(SignInStep{URL: device.VerificationURI, Code: device.UserCode})
	token, err := client.DeviceAccessToken(ctx, device)
	if err != nil && !device.Expiry.IsZero() && !time.Now().Before(device.Expiry) {
		return nil, errors.New("the code expired before it was entered")
	}
	return token, err
}

func signInByRedirect(ctx context.Context, client *oauth2.Config, username string, show func(SignInStep)) (*oauth2.Token, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	state, verifier, answers := rand.Text(), oauth2.GenerateVerifier(), make(chan url.Values, 1)
	server := &http.Server{Handler: redirectHandler(state, answers), ReadHeaderTimeout: defaultTiming().answer}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	client.RedirectURL = "http://" + listener.Addr().String() + "/"
	// Google gives a refresh token only along with a consent screen.
	show(SignInStep{URL: client.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oauth2.AccessTypeOffline,
		oauth2.SetAuthURLParam("prompt", "consent"), oauth2.SetAuthURLParam("login_hint", username))})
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
