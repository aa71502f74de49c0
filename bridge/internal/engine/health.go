package engine

import (
	"context"
	"time"

	"github.com/mayi/mayi/store"
)

const (
	// staleRead is twice the longest that a working daemon leaves the inbox unread.
	staleRead = 2 * time.Minute
	// distrustStoreFor is how long a failed write counts against the store, unless a request is stored first.
	distrustStoreFor = 5 * time.Second
)

// Health is the state of the store and the mail, as any replica sees it.
type Health struct {
	Now time.Time
	store.MailHealth
	Pending, Unsent int
	WriteFailed     bool
}

// Health fails only when the store cannot be read.
func (e *Engine) Health(ctx context.Context) (health Health, err error) {
	err = e.view(ctx, func(tx *store.Tx) error {
		totals := tx.Totals()
		health = Health{Now: tx.Now(), MailHealth: tx.MailHealth(), Pending: totals.Pending, Unsent: totals.Unsent}
		return nil
	})
	failedAt := e.writeFailedAt.Load()
	health.WriteFailed = failedAt != nil && e.options.Now().Sub(*failedAt) < distrustStoreFor
	return health, err
}

// NotReady says why a request could not be answered now, or is empty. It is fit for anyone to read.
func (h Health) NotReady() string {
	switch {
	case h.WriteFailed:
		return "a write to the store has just failed"
	case h.LoginRefused:
		return "the mail server refuses the inbox login"
	case h.InboxError != "":
		return "the inbox cannot be read"
	case h.InboxReadableSince.IsZero():
		return "the inbox has not been read yet"
	case h.Now.Sub(h.InboxReadAt) > staleRead:
		return "the inbox has not been read lately"
	}
	return ""
}
