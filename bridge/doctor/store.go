package doctor

import (
	"context"
	"time"

	"github.com/mayi/mayi/store"
)

// checkStore tries PostgreSQL. A file is the daemon's alone while it runs, and 'mayi store check' is for that.
func (e *exam) checkStore(ctx context.Context) {
	if e.settings == nil || e.settings.Store.URL == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	if err := store.CheckPostgres(ctx, e.settings.Store.URL.Reveal()); err != nil {
		e.found("store", Fail, err.Error(), "Correct store.url, or the server that it names.")
		return
	}
	e.ok("store", "PostgreSQL answers, and keeps a session to each connection")
}
