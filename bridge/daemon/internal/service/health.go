package service

import (
	"context"
	"reflect"
	"time"

	"github.com/mayi/mayi/store"
)

// staleRead is twice the longest that a working daemon leaves the inbox unread.
const staleRead = 2 * time.Minute

// Health is the state of the store and the mail, as any replica sees it.
type Health struct {
	Now time.Time
	store.MailHealth
	store.Totals
	WriteFailed bool
}

// Health fails only when the store cannot be read.
func (s *Service) Health(ctx context.Context) (health Health, err error) {
	err = s.view(ctx, func(tx *transaction) error {
		health = Health{Now: tx.Now(), MailHealth: tx.MailHealth(), Totals: tx.Totals()}
		return nil
	})
	if err == nil && s.writeFailed.Load() {
		s.probeStore(ctx)
	}
	health.WriteFailed = s.writeFailed.Load()
	return health, err
}

// probeStore is how a daemon becomes ready again: while it is not, a load balancer sends it nothing to write.
func (s *Service) probeStore(ctx context.Context) {
	if !s.probing.TryLock() {
		return
	}
	defer s.probing.Unlock()
	if s.store.Probe(ctx) == nil {
		s.writeFailed.Store(false)
	}
}

// NotReady says why a request could not be answered now, or is empty. It is fit for anyone to read.
func (h Health) NotReady() string {
	switch {
	case h.WriteFailed:
		return "the store cannot be written"
	case h.LoginRefused:
		return "the mail server refuses the inbox login"
	case h.InboxCause != nil:
		return "the inbox cannot be read"
	case h.InboxReadableSince.IsZero():
		return "the inbox has not been read yet"
	case h.Now.Sub(h.InboxReadAt) > staleRead:
		return "the inbox has not been read lately"
	}
	return ""
}

// saveHealth writes only if something has changed.
func (tx *transaction) saveHealth(health store.MailHealth) {
	health.InboxCause, health.SendCause = withoutTokens(health.InboxCause), withoutTokens(health.SendCause)
	if !reflect.DeepEqual(health, tx.MailHealth()) {
		tx.SaveMailHealth(health)
	}
}
