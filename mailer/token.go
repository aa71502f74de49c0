package mailer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"github.com/mayi/mayi/mailer/internal/oauth"

	"github.com/mayi/mayi/config"
)

// TokenStore keeps the mailbox's OAuth token. It is read before every login, so a token that
// another process saves takes effect without a restart.
type TokenStore = oauth.Store

// TokenFile keeps the token in dataDir, in a file that only its owner can read.
func TokenFile(dataDir string) TokenStore {
	return tokenFile(filepath.Join(dataDir, "oauth-token.json"))
}

type tokenFile string

func (path tokenFile) LoadToken(context.Context) ([]byte, error) {
	token, err := os.ReadFile(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return token, err
}

func (path tokenFile) SaveToken(_ context.Context, token []byte) error {
	if err := os.MkdirAll(filepath.Dir(string(path)), 0o700); err != nil {
		return err
	}
	return atomicwriter.WriteFile(string(path), token, 0o600)
}

// SignInStep is what a person must do to sign in: open URL and, unless it is empty, enter Code there.
type SignInStep = oauth.Step

// SignIn gets an OAuth token for the mailbox and saves it. It calls show once, and waits for the
// person. Where the provider has a device flow (RFC 8628) it uses that, which needs no browser on
// this machine; otherwise a redirect to loopback (RFC 8252). A failure leaves the store as it was.
func SignIn(ctx context.Context, cfg config.Mail, tokens TokenStore, show func(SignInStep)) error {
	if cfg.OAuth == nil {
		return errors.New("the mailbox logs in with a password; to use OAuth, replace it with a [mail.oauth] table")
	}
	return oauth.SignIn(ctx, cfg, tokens, show)
}
