// Package oauth signs in to a mailbox's provider, and keeps its access token fresh.
package oauth

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/oauth2"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/internal/login"
)

// Store keeps the token.
type Store interface {
	// LoadToken returns nil, nil when nobody has signed in.
	LoadToken(ctx context.Context) ([]byte, error)
	SaveToken(ctx context.Context, token []byte) error
}

func clientFor(cfg config.OAuth) *oauth2.Config {
	return &oauth2.Config{
		ClientID:     cfg.ClientID,
		ClientSecret: cfg.ClientSecret.Reveal(),
		Scopes:       cfg.Scopes,
		Endpoint:     oauth2.Endpoint{AuthURL: cfg.AuthURL, DeviceAuthURL: cfg.DeviceURL, TokenURL: cfg.TokenURL, AuthStyle: oauth2.AuthStyleInParams},
	}
}

// Tokens hands out a live access token, renewing the stored one when it runs out.
type Tokens struct {
	client *oauth2.Config
	store  Store

	turn    chan struct{} // a lock that a context can give up on; it guards the rest
	stored  []byte        // what the store held when last seen
	current *oauth2.Token // that, or a renewal of it
	unsaved bool
}

// NewTokens asks nothing of the provider or the store yet.
func NewTokens(cfg config.OAuth, store Store) *Tokens {
	return &Tokens{client: clientFor(cfg), store: store, turn: make(chan struct{}, 1)}
}

// Get returns a token other than the refused one, and whether it has just been issued.
func (t *Tokens) Get(ctx context.Context, timeout time.Duration, refused config.Secret) (token config.Secret, renewed bool, err error) {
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
	renewed = !t.current.Valid() || t.current.AccessToken == refused.Reveal()
	if renewed {
		if err := t.renew(ctx); err != nil {
			return "", false, err
		}
	}
	// A full disk must not stop the mail: the token works from memory, and the next login saves it.
	t.unsaved = t.unsaved && t.save(ctx) != nil
	return config.Secret(t.current.AccessToken), renewed, nil
}

func (t *Tokens) load(ctx context.Context) error {
	stored, err := t.store.LoadToken(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("reading the OAuth token: %w", err)
	case len(stored) == 0:
		return fmt.Errorf("%w, since nobody has signed in", login.ErrSignIn)
	case bytes.Equal(stored, t.stored):
		return nil
	}
	var token oauth2.Token
	if json.Unmarshal(stored, &token) != nil || token.RefreshToken == "" {
		return fmt.Errorf("%w, since the stored OAuth token is damaged", login.ErrSignIn)
	}
	t.stored, t.current, t.unsaved = stored, &token, false
	return nil
}

func (t *Tokens) renew(ctx context.Context) error {
	token, err := t.client.TokenSource(ctx, &oauth2.Token{RefreshToken: t.current.RefreshToken}).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusesGrant(refusal) {
		return fmt.Errorf("%w, since the sign-in is no longer valid: %w", login.ErrSignIn, err)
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
func (t *Tokens) save(ctx context.Context) error {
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

// AwaitSignIn returns when ctx ends or the store comes to hold a token that has not been tried.
func (t *Tokens) AwaitSignIn(ctx context.Context, every time.Duration) {
	t.turn <- struct{}{}
	tried := t.stored
	<-t.turn
	for ticks := time.Tick(every); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		if stored, err := t.store.LoadToken(ctx); err == nil && json.Valid(stored) && !bytes.Equal(stored, tried) {
			return
		}
	}
}
