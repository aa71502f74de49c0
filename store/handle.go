package store

import (
	"encoding/base64"

	"github.com/mayi/mayi/store/internal/kv"
)

// SessionHandle names a key's session in an address. It is short, and does not show the ID, which may hold a credential.
func SessionHandle(key, id string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(sessionKey(key, id)[len(sessionRecords):]))
}

// SessionByHandle returns the session that SessionHandle named.
func (t *Tx) SessionByHandle(handle string) (Session, bool) {
	terms, err := base64.RawURLEncoding.DecodeString(handle)
	if err != nil || len(terms) != 2*termSize {
		return Session{}, false
	}
	return load[Session](t, kv.Sessions, sessionRecords+string(terms))
}
