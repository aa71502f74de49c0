package mailer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/oauth2"

	"github.com/mayi/mayi/config"
)

// TokenStore keeps the mailbox's OAuth token. It is read before every login, so a token that
// another process saves takes effect without a restart.
type TokenStore interface {
	// LoadToken returns nil, nil when nobody has signed in.
	LoadToken(ctx context.Context) ([]byte, error)
	SaveToken(ctx context.Context, token []byte) error
}

// TokenFile keeps the token in dataDir, in a file that only its owner can read.
func TokenFile(dataDir string) TokenStore {
	return tokenFile(filepath.Join(dataDir, "oauth-token.json"))
}

type tokenFile string

func (path tokenFile) LoadToken(context.Context) ([]byte, error) {
	token, err := os.ReadFile(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return token, err
}

func (path tokenFile) SaveToken(_ context.Context, token []byte) error {
	dir := filepath.Dir(string(path))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".oauth-token-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(token)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), string(path))
}

func oauthClient(cfg config.OAuth) *oauth2.Config {
	return &oauth2.Config{
		ClientID:     cfg.ClientID,
		ClientSecret: cfg.ClientSecret.Reveal(),
		Scopes:       cfg.Scopes,
		Endpoint:     oauth2.Endpoint{AuthURL: cfg.AuthURL, DeviceAuthURL: cfg.DeviceURL, TokenURL: cfg.TokenURL, AuthStyle: oauth2.AuthStyleInParams},
	}
}

// accessTokens hands out a live access token, renewing the stored one when it runs out.
type accessTokens struct {
	client *oauth2.Config
	store  TokenStore

	turn    chan struct{} // a lock that a context can give up on; it guards the rest
	stored  []byte        // what the store held when last seen
	current *oauth2.Token // that, or a renewal of it
	unsaved bool
}

func newAccessTokens(cfg config.OAuth, store TokenStore) *accessTokens {
	return &accessTokens{client: oauthClient(cfg), store: store, turn: make(chan struct{}, 1)}
}

// get returns a token other than the refused one, and whether it has just been issued.
func (t *accessTokens) get(ctx context.Context, timeout time.Duration, refused config.Secret) (token config.Secret, renewed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return "", false, fmt.Errorf("renewing the OAuth token: %w", ctx.Err())
	}
	if err := t.load(ctx); err != nil {
		return "", false, err
	}
	if renewed = !t.current.Valid() || t.current.AccessToken == refused.Reveal(); renewed {
		if err := t.renew(ctx); err != nil {
			return "", false, err
		}
	}
	// A full disk must not stop the mail: the token works from memory, and the next login saves it.
	t.unsaved = t.unsaved && t.save(ctx) != nil
	return config.Secret(t.current.AccessToken), renewed, nil
}

func (t *accessTokens) load(ctx context.Context) error {
	stored, err := t.store.LoadToken(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("reading the OAuth token: %w", err)
	case len(stored) == 0:
		return fmt.Errorf("%w: nobody has signed in; run 'mayi login'", ErrLoginRefused)
	case bytes.Equal(stored, t.stored):
		return nil
	}
	var token oauth2.Token
	if json.Unmarshal(stored, &token) != nil || token.RefreshToken == "" {
		return fmt.Errorf("%w: the stored OAuth token is damaged; run 'mayi login'", ErrLoginRefused)
	}
	t.stored, t.current, t.unsaved = stored, &token, false
	return nil
}

func (t *accessTokens) renew(ctx context.Context) error {
	token, err := t.client.TokenSource(ctx, &oauth2.Token{RefreshToken: t.current.RefreshToken}).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusesGrant(refusal) {
		return fmt.Errorf("%w: the sign-in is no longer valid; run 'mayi login': %w", ErrLoginRefused, err)
	} else if err != nil {
		return fmt.Errorf("renewing the OAuth token: %w", err)
	}
	t.current, t.unsaved = token, true
	return nil
}

// refusesGrant recognises the error response of RFC 6749, 5.2, as opposed to an outage or a rate limit.
func refusesGrant(e *oauth2.RetrieveError) bool {
	status := e.Response.StatusCode
	return (status == http.StatusBadRequest || status == http.StatusUnauthorized) &&
		e.ErrorCode != "" && e.ErrorCode != "temporarily_unavailable"
}

// save leaves alone a sign-in that was made during the renewal.
func (t *accessTokens) save(ctx context.Context) error {
	stored, err := t.store.LoadToken(ctx)
	if err != nil || !bytes.Equal(stored, t.stored) {
		return err
	}
	encoded, err := json.Marshal(t.current)
	if err != nil {
		return err
	}
	if err := t.store.SaveToken(ctx, encoded); err != nil {
		return err
	}
	t.stored = encoded
	return nil
}

// awaitSignIn returns when ctx ends or the store comes to hold a token that has not been tried.
func (t *accessTokens) awaitSignIn(ctx context.Context, every time.Duration) {
	t.turn <- struct{}{}
	tried := t.stored
	<-t.turn
	for pause(ctx, every, nil) {
		if stored, err := t.store.LoadToken(ctx); err == nil && json.Valid(stored) && !bytes.Equal(stored, tried) {
			return
		}
	}
}
