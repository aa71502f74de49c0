package service

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/store"
)

// How long a login to the console lasts, and a link that can be traded for one.
const (
	LoginLife = 12 * time.Hour
	LinkLife  = 5 * time.Minute
)

// Authenticate returns the holder of a key.
func (s *Service) Authenticate(key string) (auth.Caller, error) {
	return s.settings.Load().keys.Authenticate(key)
}

// Admit fails once the caller's secret is removed, or has another name or role.
func (s *Service) Admit(caller auth.Caller) error { return s.settings.Load().keys.Admit(caller) }

// LogIn returns the secret of a new login to the console.
func (s *Service) LogIn(ctx context.Context, caller auth.Caller) (secret string, err error) {
	return s.newLogin(ctx, caller, false, LoginLife)
}

// NewLink returns a secret that RedeemLink takes once.
func (s *Service) NewLink(ctx context.Context, caller auth.Caller) (secret string, err error) {
	return s.newLogin(ctx, caller, true, LinkLife)
}

func (s *Service) newLogin(ctx context.Context, caller auth.Caller, link bool, life time.Duration) (string, error) {
	if err := caller.RequireSeesAll(); err != nil {
		return "", err
	}
	secret := rand.Text()
	return secret, s.update(ctx, func(tx *transaction) error {
		tx.SaveLogin(secret, store.Login{KeyHash: caller.KeyHash(), Link: link, ExpiresAt: tx.Now().Add(life)})
		return nil
	})
}

// RedeemLink spends a link, and returns who made it.
func (s *Service) RedeemLink(ctx context.Context, secret string) (caller auth.Caller, err error) {
	err = s.update(ctx, func(tx *transaction) (err error) {
		caller, err = tx.holder(secret, true)
		if err == nil {
			tx.DeleteLogin(secret)
		}
		return err
	})
	return caller, err
}

// LoggedIn returns the holder of a login to the console.
func (s *Service) LoggedIn(ctx context.Context, secret string) (caller auth.Caller, err error) {
	err = s.view(ctx, func(tx *transaction) (err error) {
		caller, err = tx.holder(secret, false)
		return err
	})
	return caller, err
}

// holder returns the holder of a login or a link. Both die with their key.
func (tx *transaction) holder(secret string, link bool) (auth.Caller, error) {
	login, found := tx.Login(secret)
	caller, err := tx.settings.keys.Holder(login.KeyHash)
	if !found || err != nil || !caller.SeesAll() || login.Link != link || !tx.Now().Before(login.ExpiresAt) {
		return auth.Caller{}, auth.UnknownKey()
	}
	return caller, nil
}

// LogOut ends a login.
func (s *Service) LogOut(ctx context.Context, secret string) error {
	return s.update(ctx, func(tx *transaction) error { tx.DeleteLogin(secret); return nil })
}
