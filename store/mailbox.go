package store

import (
	"bytes"
	"context"

	"github.com/mayi/mayi/store/internal/kv"
)

const healthKey = "mail-health"

func cursorKey(mailbox, folder string) string { return "cursor/" + term(mailbox) + term(folder) }

// Cursor returns how far a folder of a mailbox has been read.
func (t *Tx) Cursor(mailbox, folder string) (Cursor, bool) {
	return load[Cursor](t, kv.Values, cursorKey(mailbox, folder))
}

// SaveCursor stores how far a folder of a mailbox has been read.
func (t *Tx) SaveCursor(mailbox, folder string, c Cursor) {
	t.put(kv.Values, cursorKey(mailbox, folder), encode(t, c))
}

// MailHealth returns the last saved state of the mail connections.
func (t *Tx) MailHealth() MailHealth {
	health, _ := load[MailHealth](t, kv.Values, healthKey)
	return health
}

// SaveMailHealth stores the state of the mail connections.
func (t *Tx) SaveMailHealth(h MailHealth) { t.put(kv.Values, healthKey, encode(t, h)) }

// LoadToken returns the mailbox's OAuth token that replicas share, or nil if nobody has signed in.
func (s *Store) LoadToken(ctx context.Context) (token []byte, err error) {
	err = s.View(ctx, func(t *Tx) error {
		stored, _ := t.get(kv.Values, kv.OAuthToken)
		token = bytes.Clone(stored)
		return nil
	})
	return token, err
}

// SaveToken stores the mailbox's OAuth token.
func (s *Store) SaveToken(ctx context.Context, token []byte) error {
	return s.Update(ctx, func(t *Tx) error {
		t.put(kv.Values, kv.OAuthToken, token)
		return nil
	})
}
