package stores

import (
	"context"
	"time"

	"github.com/mayi/mayi/store"
)

// Check reads all of a store's file, if it is one, and verifies the audit chain.
func Check(ctx context.Context, place Place) (store.Chain, error) {
	if place.URL == "" {
		if err := store.CheckFile(place.Dir); err != nil {
			return store.Chain{}, err
		}
	}
	opened, _, err := place.Open(ctx, time.Now)
	if err != nil {
		return store.Chain{}, err
	}
	defer opened.Close()
	return opened.VerifyAudit(ctx)
}
