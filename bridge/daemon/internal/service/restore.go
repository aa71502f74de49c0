package service

import (
	"context"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/store"
)

// Disarm ends all that could still allow something in a store that came from a
// backup, and returns how many requests and grants that was.
//
// The backup cannot know which of its pending requests were refused since, nor
// which grants and logins were ended. Its mailbox cursor is old too, so a yes
// that once lost to a refusal would be read again, and this time win.
func (s *Service) Disarm(ctx context.Context) (requests, grants int, err error) {
	// The store's own error is returned: it is for the operator.
	err = s.store.Update(ctx, func(raw *store.Tx) error {
		requests, grants = s.begin(raw).disarm()
		return nil
	})
	return requests, grants, err
}

// disarmIfBackup comes before the service's first use of the store, however late the store can be reached.
func (s *Service) disarmIfBackup(ctx context.Context) error {
	if s.notBackup.Load() {
		return nil
	}
	err := s.store.Update(ctx, func(raw *store.Tx) error {
		// Once notBackup is set, the mark is that of a backup which this daemon is taking.
		if !s.notBackup.Load() && raw.IsBackup() {
			s.begin(raw).disarm()
		}
		return nil
	})
	if err == nil {
		s.notBackup.Store(true)
	}
	return err
}

func (tx *transaction) disarm() (requests, grants int) {
	totals, held := tx.Totals(), tx.Grants("")
	tx.audit(store.Entry{
		Event: store.EventRestored, Actor: lifecycle.System, Cause: &store.Cause{Code: "cause.backup_of", Text: totals.LastEntryAt.Format(time.RFC3339)},
	})
	for r := range tx.Requests(store.Filter{Status: store.Pending}) {
		tx.apply(lifecycle.Force(&r, tx.Now(), lifecycle.Cancelled(store.Cause{Code: "reason.restored"})))
	}
	for _, grant := range held {
		tx.revoke(grant, lifecycle.System, &store.Cause{Code: "cause.store_restored"})
	}
	// A message may have been delivered since, and the yes to a parked call used.
	for sessions, next := tx.Sessions("", "", batch); ; sessions, next = tx.Sessions("", next, batch) {
		for _, session := range sessions {
			if session.Runner != "" || session.Unread > 0 {
				tx.clearSession(session.Key, session.ID, lifecycle.Outcome{}, lifecycle.System, "cause.store_restored")
			}
		}
		if next == "" {
			break
		}
	}
	// What was unsent then has most likely gone out since.
	for mail := range tx.Outbox("") {
		tx.DeleteMail(mail)
	}
	tx.DeleteLogins()
	tx.MarkRestored()
	return totals.Pending, len(held)
}
