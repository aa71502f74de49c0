// Package login holds what SMTP and IMAP share about logging in: credentials, SASL and refusals.
package login

import (
	"errors"
	"fmt"
)

// ErrRefused means that the credentials are wrong, revoked or missing, and not that a server is busy or away.
var ErrRefused = errors.New("login refused")

// These refusals are found on our side, so no server has words for them. Each is also ErrRefused.
var (
	ErrSignIn      = fmt.Errorf("%w: run 'mayi login'", ErrRefused)
	ErrNoMechanism = fmt.Errorf("%w: no way to log in", ErrRefused)
)
