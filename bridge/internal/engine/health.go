package engine

import (
	"context"
	"time"

	"github.com/mayi/mayi/store"
)

// staleRead is twice the longest that a working daemon leaves the inbox unread.
const staleRead = 2 * time.Minute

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
	if err == nil && e.writeFailed.Load() {
		e.probeStore(ctx)
	}
	health.WriteFailed = e.writeFailed.Load()
	return health, err
}

// probeStore is how a daemon becomes ready again: while it is not, a load balancer sends it nothing to write.
func (e *Engine) probeStore(ctx context.Context) {
	if !e.probing.TryLock() {
		return
	}
	defer e.probing.Unlock()
	if e.store.Probe(ctx) == nil {
		e.writeFailed.Store(false)
	}
}

// NotReady says why a request could not be answered now, or is empty. It is fit for anyone to read.
func (h Health) NotReady() string {
	switch {
	case h.WriteFailed:
		return "the store cannot be written"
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
