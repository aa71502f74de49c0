package stores

import (
	"context"
	"io"

	"github.com/mayi/mayi/store"
)

// Check reads all of a store's file, if it is one, and verifies the audit chain.
func Check(ctx context.Context, place Place) (store.Chain, error) {
	if place.URL == "" {
		if err := store.CheckFile(place.Dir); err != nil {
			return store.Chain{}, err
		}
	}
	opened, _, err := place.open(ctx)
	if err != nil {
		return store.Chain{}, err
	}
	defer opened.Close()
	export, sink := io.Pipe()
	defer export.Close()
	go func() { sink.CloseWithError(opened.ExportAudit(ctx, sink)) }()
	return store.VerifyAudit(export)
}
