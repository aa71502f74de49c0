// Package stores opens, checks and copies a daemon's store, in a data folder or in PostgreSQL.
package stores

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Place is where a store is: in PostgreSQL if URL is set, else in Dir.
type Place struct {
	Dir string
	URL config.Secret
}

// Result is what was copied.
type Result struct {
	store.Copied
	OAuthToken bool `json:"oauth_token"`
}

// Copy fills an empty store from another, and brings the mailbox's OAuth token along.
func Copy(ctx context.Context, from, to Place) (Result, error) {
	if from == to {
		return Result{}, errors.New("the source and the target are the same")
	}
	if from.URL == "" { // opening would create it
		if _, err := os.Stat(filepath.Join(from.Dir, store.FileName)); err != nil {
			return Result{}, fmt.Errorf("the source: %w", err)
		}
	}
	source, sourceTokens, err := from.Open(ctx, time.Now)
	if err != nil {
		return Result{}, fmt.Errorf("the source: %w", err)
	}
	defer source.Close()
	token, err := sourceTokens.LoadToken(ctx)
	if err != nil {
		return Result{}, fmt.Errorf("the source: %w", err)
	}
	target, targetTokens, err := to.Open(ctx, time.Now)
	if err != nil {
		return Result{}, fmt.Errorf("the target: %w", err)
	}
	defer target.Close()
	copied, err := store.Copy(ctx, source, target)
	if err != nil {
		return Result{}, err
	}
	if len(token) > 0 {
		if err := targetTokens.SaveToken(ctx, token); err != nil {
			return Result{}, fmt.Errorf("all is copied but the OAuth token, so run 'mayi login': %w", err)
		}
	}
	return Result{copied, len(token) > 0}, nil
}

// Open returns the store, and where the mailbox's OAuth token is kept beside it. A store in a file takes its time from now.
func (p Place) Open(ctx context.Context, now func() time.Time) (*store.Store, mailer.TokenStore, error) {
	if p.URL != "" {
		s, err := store.OpenPostgres(ctx, p.URL.Reveal())
		return s, s, err
	}
	s, err := store.OpenFile(p.Dir, now)
	return s, mailer.TokenFile(p.Dir), err
}
