package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/store"
)

// This file is the service as package outbox uses it.

// WatchOutbox signals that mail has been queued, until stop is called.
func (s *Service) WatchOutbox() (queued <-chan struct{}, stop func()) {
	return s.store.Watch(store.OutboxTopic)
}

// NextMail returns the first queued mail that choose takes, or nil. Keys take turns, beginning after lastKey.
// choose says too whether to look further.
func (s *Service) NextMail(ctx context.Context, lastKey string, choose func(store.Mail) (take, goOn bool)) (next *lifecycle.Outgoing, empty bool, err error) {
	err = s.view(ctx, func(tx *transaction) error {
		empty = tx.Totals().Unsent == 0
		if empty {
			return nil
		}
		for mail := range tx.Outbox(lastKey) {
			take, goOn := choose(mail)
			if take {
				next = tx.outgoing(mail)
			}
			if next != nil || !goOn {
				break
			}
		}
		return nil
	})
	return next, empty && err == nil, err
}

// outgoing is nil for the mail of a request that is about to be found expired, and for one that waits for its patch.
func (tx *transaction) outgoing(mail store.Mail) *lifecycle.Outgoing {
	var status *lifecycle.Status
	if mail.Kind == store.MailStatus {
		status = tx.status(mail.To)
	}
	if mail.RequestID == "" {
		return &lifecycle.Outgoing{Mail: mail, Status: status, Unwanted: !tx.settings.IsApprover(mail.To)}
	}
	r, found := tx.Request(mail.RequestID)
	if !found || r.Status == store.Pending && !tx.Now().Before(r.ExpiresAt) {
		return nil
	}
	if mail.Kind == store.MailPatch && lifecycle.AwaitsPatch(&r, tx.Now()) {
		return nil
	}
	tx.LoadBody(&r)
	outgoing := lifecycle.OutgoingOf(mail, r)
	if mail.Kind == store.MailPatch && tx.HasPatch(r.ID) {
		patch, _ := tx.Patch(r.ID)
		outgoing.Patch = &patch
	}
	runner, _ := tx.Runner(r.Key, r.Runner)
	outgoing.Unwanted, outgoing.Status, outgoing.Machine = !tx.HasApprover(mail.To, mail.Key), status, runner.Machine
	session, _ := tx.Session(r.Key, r.SessionID)
	outgoing.Stopped = session.Stopped()
	if mail.Kind != store.MailRequest && mail.Kind != store.MailReminder {
		return &outgoing
	}
	outgoing.OthersWaiting, outgoing.MoreWaiting = tx.othersWaiting(mail)
	if r.Activity != nil {
		outgoing.Parked = tx.parkedIn(r.Key, r.SessionID)
		for _, id := range r.Activity.Denied {
			if denied, found := tx.Request(id); found {
				outgoing.Denied = append(outgoing.Denied, lifecycle.SnapshotOf(denied))
			}
		}
	}
	return &outgoing
}

// othersWaiting counts the other requests that wait for a mail's recipient. It reads only so many.
func (tx *transaction) othersWaiting(mail store.Mail) (count int, more bool) {
	const most = 30
	read := 0
	for r := range tx.Requests(store.Filter{Status: store.Pending}) {
		read++
		if read > most {
			return count, true
		}
		undecided := func(v store.Voter) bool { return v.Address == mail.To && v.Vote == nil && !v.Removed }
		if r.ID != mail.RequestID && !r.NoReply && slices.ContainsFunc(r.Voters, undecided) {
			count++
		}
	}
	return count, false
}

// QueuedMail returns all the unsent mail.
func (s *Service) QueuedMail(ctx context.Context) (queued []store.Mail, err error) {
	err = s.view(ctx, func(tx *transaction) error { queued = slices.Collect(tx.Outbox("")); return nil })
	return queued, err
}

// MailSent notes that the server took a mail.
func (s *Service) MailSent(ctx context.Context, mail store.Mail) error {
	return s.update(ctx, func(tx *transaction) error {
		tx.DeleteMail(mail)
		tx.sendingWorked(mail.To)
		if r, found := tx.Request(mail.RequestID); found {
			tx.step(&r, func(t *lifecycle.Transition) { t.Sent(mail) })
		}
		return nil
	})
}

// GiveUp takes mail out of the queue unsent.
func (s *Service) GiveUp(ctx context.Context, failed map[store.Mail]lifecycle.Failure) error {
	mails := slices.SortedFunc(maps.Keys(failed), func(a, b store.Mail) int { return cmp.Compare(a.ID, b.ID) })
	return s.update(ctx, func(tx *transaction) error {
		for _, mail := range mails {
			r, found := tx.Request(mail.RequestID)
			if tx.DeleteMail(mail) && found {
				tx.step(&r, func(t *lifecycle.Transition) { t.Unsent(mail, failed[mail]) })
			}
		}
		return nil
	})
}

// SendingFails notes why mail to one address does not go out or, if to is empty, why none does.
func (s *Service) SendingFails(ctx context.Context, cause store.Cause, to string) error {
	return s.update(ctx, func(tx *transaction) error {
		tx.sendingFailed(cause, to)
		return nil
	})
}

func (tx *transaction) sendingFailed(cause store.Cause, to string) {
	health := tx.MailHealth()
	if health.SendCause == nil {
		health.SendFailingSince = tx.Now()
	}
	health.SendCause, health.SendFailingTo = &cause, to
	tx.saveHealth(health)
}

// LoginWorks notes that the SMTP server has taken the login.
func (s *Service) LoginWorks(ctx context.Context) error {
	return s.update(ctx, func(tx *transaction) error {
		tx.sendingWorked("")
		return nil
	})
}

// sendingWorked notes that the server took a mail to that address or, if to is empty, a login.
// No mail will ever reach an approver who was removed, so any success ends their failure.
func (tx *transaction) sendingWorked(to string) {
	health := tx.MailHealth()
	if to != "" {
		health.SentAt = tx.Now()
	}
	if failing := health.SendFailingTo; failing == "" || failing == to || !tx.settings.IsApprover(failing) && !tx.stale() {
		health.SendCause, health.SendFailingSince, health.SendFailingTo = nil, time.Time{}, ""
	}
	tx.saveHealth(health)
}
