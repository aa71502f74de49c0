package service

import (
	"context"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
)

// Authenticate returns the holder of a key.
func (s *Service) Authenticate(key string) (auth.Caller, error) {
	return s.settings.Load().keys.Authenticate(key)
}

// Admit fails once the caller's secret is removed, or has another name or role.
func (s *Service) Admit(caller auth.Caller) error { return s.settings.Load().keys.Admit(caller) }

// LogIn returns the secret of a new login to the console.
func (s *Service) LogIn(ctx context.Context, caller auth.Caller) (secret string, err error) {
	return s.newLogin(ctx, caller, false)
}

// NewLink returns a secret that RedeemLink takes once.
func (s *Service) NewLink(ctx context.Context, caller auth.Caller) (secret string, err error) {
	return s.newLogin(ctx, caller, true)
}

func (s *Service) newLogin(ctx context.Context, caller auth.Caller, link bool) (secret string, err error) {
	err = s.update(ctx, func(tx *transaction) (err error) {
		secret, err = auth.NewLogin(tx.Tx, caller, link)
		return err
	})
	return secret, err
}

// RedeemLink spends a link, and returns who made it.
func (s *Service) RedeemLink(ctx context.Context, secret string) (caller auth.Caller, err error) {
	err = s.update(ctx, func(tx *transaction) (err error) {
		caller, err = tx.settings.keys.LoggedIn(tx.Tx, secret, true)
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
		caller, err = tx.settings.keys.LoggedIn(tx.Tx, secret, false)
		return err
	})
	return caller, err
}

// LogOut ends a login.
func (s *Service) LogOut(ctx context.Context, secret string) error {
	return s.update(ctx, func(tx *transaction) error { tx.DeleteLogin(secret); return nil })
}
