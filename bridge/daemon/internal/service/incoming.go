package service

import (
	"context"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// This file is the service as package inbox uses it.

const (
	// MaxTokens bounds the look-ups that one mail can cause.
	MaxTokens = 16
	// maxFooters is how many paragraphs are remembered as one approver's footers.
	maxFooters = 64
	// recordReadsEvery spares the disk a write for each read of a healthy inbox.
	recordReadsEvery = 5 * time.Second
)

// Receive gives a mail its effect on the request whose token it carries, once.
func (s *Service) Receive(ctx context.Context, received lifecycle.Incoming) error {
	return s.update(ctx, func(tx *transaction) error {
		m, requests := received, tx.requestsOf(received.Tokens)
		m.Rewrite(tx.stripTokens)
		m.Ambiguous = len(requests) > 1 || len(m.Tokens) > MaxTokens
		if len(requests) == 0 {
			tx.receiveUnasked(m)
		}
		for _, r := range requests {
			if tx.hasSeen(r.ID, m) {
				continue
			}
			tx.markSeen(r.ID, m)
			t := tx.step(&r, func(t *lifecycle.Transition) { t.Receive(m) })
			if t.BouncedFrom != "" {
				tx.sendingFailed(m.Bounce.Cause, t.BouncedFrom)
			}
		}
		return nil
	})
}

// hasSeen reports whether a mail has had its effect on a request or, with no requestID, as one without a token.
func (tx *transaction) hasSeen(requestID string, m lifecycle.Incoming) bool {
	return slices.ContainsFunc(m.Fingerprints(), func(fingerprint string) bool { return tx.SeenReply(requestID, fingerprint) })
}

func (tx *transaction) markSeen(requestID string, m lifecycle.Incoming) {
	for _, fingerprint := range m.Fingerprints() {
		tx.MarkReply(requestID, fingerprint)
	}
}

func (tx *transaction) requestsOf(tokens []string) (requests []store.Request) {
	for _, token := range tokens {
		r, found := tx.RequestByToken(token)
		if found && !slices.ContainsFunc(requests, func(other store.Request) bool { return other.ID == r.ID }) {
			requests = append(requests, r)
		}
	}
	return requests
}

func (tx *transaction) rememberFooters(approver string, hashes []string) {
	known := slices.DeleteFunc(tx.Footers(approver), func(hash string) bool { return slices.Contains(hashes, hash) })
	known = append(known, hashes...)
	tx.SaveFooters(approver, known[max(0, len(known)-maxFooters):])
}

// Skip records a message that could not be read. One that the server withheld may be anybody's
// reply, so each approver who is waited for is told, in the thread of their latest request.
func (s *Service) Skip(ctx context.Context, cause store.Cause) error {
	return s.update(ctx, func(tx *transaction) error {
		tx.audit(store.Entry{Event: store.EventIgnored, Cause: &cause})
		if cause.Because[0].Code != "inbox.withheld" || tx.settings.Replies.Acknowledge == config.AcknowledgeNone {
			return nil
		}
		told := map[string]bool{}
		for r := range tx.Requests(store.Filter{Status: store.Pending, NewestFirst: true}) {
			for _, voter := range r.Voters {
				mail := store.Mail{Kind: store.AckNotCounted, To: voter.Address, Cause: &cause}
				if !r.NoReply && voter.Vote == nil && !voter.MailedAt.IsZero() && !told[mail.To] && tx.mayAnswer(r.ID, &mail) {
					told[mail.To] = true
					tx.queue(&r, mail)
				}
			}
		}
		return nil
	})
}

// Stale reports whether another replica knows approvers whom this one's settings may lack.
func (s *Service) Stale(ctx context.Context) (stale bool, err error) {
	err = s.view(ctx, func(tx *transaction) error { stale = tx.stale(); return nil })
	return stale, err
}

// Cursor returns how far a folder of a mailbox has been read.
func (s *Service) Cursor(ctx context.Context, mailbox, folder string) (cursor store.Cursor, found bool, err error) {
	err = s.view(ctx, func(tx *transaction) error { cursor, found = tx.Cursor(mailbox, folder); return nil })
	return cursor, found, err
}

// SaveCursor replaces what Cursor returns.
func (s *Service) SaveCursor(ctx context.Context, mailbox, folder string, cursor store.Cursor) error {
	return s.update(ctx, func(tx *transaction) error { tx.SaveCursor(mailbox, folder, cursor); return nil })
}

// OldestPending returns when the oldest pending request was made, or zero.
func (s *Service) OldestPending(ctx context.Context) (oldest time.Time, err error) {
	err = s.view(ctx, func(tx *transaction) error {
		for r := range tx.Requests(store.Filter{Status: store.Pending}) {
			oldest = r.CreatedAt
			break
		}
		return nil
	})
	return oldest, err
}

// InboxRead notes, where every replica finds it, that the inbox has just been read.
func (s *Service) InboxRead(ctx context.Context) error {
	return s.update(ctx, func(tx *transaction) error {
		health, now := tx.MailHealth(), tx.Now()
		broken := health.InboxReadableSince.IsZero() || health.InboxDown || health.InboxReadAt.After(now)
		if !broken && now.Sub(health.InboxReadAt) < recordReadsEvery && len(tx.Due(now.Add(lifecycle.ReadBeforeDeadline), 1)) == 0 {
			return nil
		}
		if broken {
			health.InboxReadableSince = now
		}
		health.InboxReadAt, health.InboxFailingSince = now, time.Time{}
		health.InboxCause, health.LoginRefused, health.InboxDown = nil, false, false
		tx.saveHealth(health)
		return nil
	})
}

// InboxFails notes why the inbox cannot be read. If the login is refused, the pending requests made
// since newSince are denied, as they would have been had that been known. A zero newSince denies none.
func (s *Service) InboxFails(ctx context.Context, cause store.Cause, loginRefused bool, newSince time.Time) error {
	return s.update(ctx, func(tx *transaction) error {
		health := tx.MailHealth()
		if health.InboxCause == nil {
			health.InboxFailingSince = tx.Now()
		}
		health.InboxReadableSince, health.InboxCause, health.LoginRefused = time.Time{}, &cause, loginRefused
		tx.saveHealth(health)
		if !loginRefused || newSince.IsZero() {
			return nil
		}
		for r := range tx.Requests(store.Filter{Status: store.Pending, NewestFirst: true}) {
			if r.CreatedAt.Before(newSince) {
				break
			}
			tx.settleIfOpen(&r, lifecycle.LoginRefused(tx.MailHealth()))
		}
		return nil
	})
}
