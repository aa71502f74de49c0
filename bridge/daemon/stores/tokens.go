package stores

import (
	"context"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Tokens is where the daemon with these settings keeps the mailbox's OAuth token. It may be used while that daemon runs.
func Tokens(settings *config.Config) mailer.TokenStore {
	if settings.Store.URL == "" {
		return mailer.TokenFile(settings.DataDir)
	}
	return sharedTokens{settings.Store.URL}
}

// sharedTokens connects for each call, so there is nothing to close.
type sharedTokens struct{ url config.Secret }

func (t sharedTokens) LoadToken(ctx context.Context) ([]byte, error) {
	s, err := store.OpenPostgres(ctx, t.url.Reveal())
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.LoadToken(ctx)
}

func (t sharedTokens) SaveToken(ctx context.Context, token []byte) error {
	s, err := store.OpenPostgres(ctx, t.url.Reveal())
	if err != nil {
		return err
	}
	defer s.Close()
	return s.SaveToken(ctx, token)
}
