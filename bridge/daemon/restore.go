package daemon

import (
	"context"
	"log/slog"

	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Disarm makes a store that came from a backup safe to serve: it cancels the
// pending requests and revokes the grants, which may have been refused or revoked
// since, and returns how many. It also drops unsent mail and console logins.
func Disarm(ctx context.Context, s *store.Store, language config.Language) (requests, grants int, err error) {
	return service.New(service.Options{Config: &config.Config{Language: language}, Store: s, Log: slog.New(slog.DiscardHandler)}).Disarm(ctx)
}
