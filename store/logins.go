package store

import (
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

// Login is a session of the console, or a link that can be traded for one.
// It is filed under a hash of its secret, so the store holds nothing to log in with.
type Login struct {
	// KeyHash is the SHA-256 of the admin key that it stands for.
	KeyHash   string    `json:"key_hash"`
	Link      bool      `json:"link,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Login returns the login with that secret, expired or not.
func (t *Tx) Login(secret string) (Login, bool) { return load[Login](t, kv.Logins, term(secret)) }

// SaveLogin stores a login, and clears away those that have expired.
func (t *Tx) SaveLogin(secret string, l Login) {
	for pair := range t.walk(kv.Logins, kv.Span{}) {
		if decode[Login](t, pair.Value).ExpiresAt.Before(t.now) {
			t.delete(kv.Logins, pair.Key)
		}
	}
	t.put(kv.Logins, term(secret), encode(t, l))
}

// DeleteLogin ends a login.
func (t *Tx) DeleteLogin(secret string) { t.delete(kv.Logins, term(secret)) }
