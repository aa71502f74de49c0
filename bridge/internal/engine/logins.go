package engine

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/mayi/mayi/store"
)

// How long the console's logins last.
const (
	SessionLife = 12 * time.Hour
	LinkLife    = 5 * time.Minute
)

// NewSession returns the secret of a console session for an admin.
func (e *Engine) NewSession(ctx context.Context, caller Caller) (secret string, err error) {
	return e.newLogin(ctx, caller, false, SessionLife)
}

// NewLink returns a secret that RedeemLink takes once.
func (e *Engine) NewLink(ctx context.Context, caller Caller) (secret string, err error) {
	return e.newLogin(ctx, caller, true, LinkLife)
}

func (e *Engine) newLogin(ctx context.Context, caller Caller, link bool, life time.Duration) (string, error) {
	if err := caller.RequireAdmin(); err != nil {
		return "", err
	}
	secret := rand.Text()
	return secret, e.update(ctx, func(c *change) error {
		c.SaveLogin(secret, store.Login{KeyHash: caller.hash, Link: link, ExpiresAt: c.Now().Add(life)})
		return nil
	})
}

// RedeemLink spends a link, and returns the admin who made it.
func (e *Engine) RedeemLink(ctx context.Context, secret string) (caller Caller, err error) {
	err = e.update(ctx, func(c *change) (err error) {
		if caller, err = c.settings.loggedIn(c.Tx, secret, true); err == nil {
			c.DeleteLogin(secret)
		}
		return err
	})
	return caller, err
}

// Session returns the admin of a console session. A session dies with its key.
func (e *Engine) Session(ctx context.Context, secret string) (caller Caller, err error) {
	err = e.view(ctx, func(tx *store.Tx) (err error) {
		caller, err = e.settings.Load().loggedIn(tx, secret, false)
		return err
	})
	return caller, err
}

// LogOut ends a console session.
func (e *Engine) LogOut(ctx context.Context, secret string) error {
	return e.update(ctx, func(c *change) error { c.DeleteLogin(secret); return nil })
}

func (s *settings) loggedIn(tx *store.Tx, secret string, link bool) (Caller, error) {
	login, found := tx.Login(secret)
	if caller, err := s.caller(login.KeyHash); found && err == nil && caller.admin && login.Link == link && tx.Now().Before(login.ExpiresAt) {
		return caller, nil
	}
	return Caller{}, errUnknownKey()
}
