package auth

import (
	"crypto/rand"
	"time"

	"github.com/mayi/mayi/store"
)

// How long a login to the console lasts, and a link that can be traded for one.
const (
	LoginLife = 12 * time.Hour
	LinkLife  = 5 * time.Minute
)

// NewLogin stores a login to the console or, with link, a link to one. It returns the secret.
func NewLogin(tx *store.Tx, caller Caller, link bool) (secret string, err error) {
	err = caller.RequireSeesAll()
	if err != nil {
		return "", err
	}
	life := LoginLife
	if link {
		life = LinkLife
	}
	secret = rand.Text()
	tx.SaveLogin(secret, store.Login{KeyHash: caller.hash, Link: link, ExpiresAt: tx.Now().Add(life)})
	return secret, nil
}

// LoggedIn returns the holder of a login or a link. Both die with their key.
func (k Keyring) LoggedIn(tx *store.Tx, secret string, link bool) (Caller, error) {
	login, found := tx.Login(secret)
	caller, err := k.Holder(login.KeyHash)
	if !found || err != nil || !caller.SeesAll() || login.Link != link || !tx.Now().Before(login.ExpiresAt) {
		return Caller{}, errUnknownKey()
	}
	return caller, nil
}
