// Package login holds what SMTP and IMAP share about logging in: credentials, SASL and refusals.
package login

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mayi/mayi/config"
)

// ErrRefused means that the credentials are wrong, revoked or missing, and not that a server is busy or away.
var ErrRefused = errors.New("login refused")

// These refusals are found on our side, so no server has words for them. Each is also ErrRefused.
var (
	ErrSignIn      = fmt.Errorf("%w: run 'mayi login'", ErrRefused)
	ErrNoMechanism = fmt.Errorf("%w: no way to log in", ErrRefused)
)

// Credentials are what one attempt logs in with.
type Credentials struct {
	Username string
	Secret   config.Secret
	Bearer   bool // the secret is an OAuth access token
}

// Conceal keeps the secret out of the logs when a server echoes a command that it dislikes.
func (c Credentials) Conceal(text string) string {
	if c.Secret == "" {
		return text
	}
	return strings.ReplaceAll(text, c.Secret.Reveal(), fmt.Sprint(c.Secret))
}
