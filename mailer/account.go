package mailer

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/internal/imap"
	"github.com/mayi/mayi/mailer/internal/link"
	"github.com/mayi/mayi/mailer/internal/login"
	"github.com/mayi/mayi/mailer/internal/oauth"
	"github.com/mayi/mayi/mailer/internal/smtp"
)

// ErrLoginRefused means that the credentials are wrong, revoked or missing, and not that a server is busy or away.
var ErrLoginRefused = login.ErrRefused

// Account is a mailbox: its two servers and how to log in to them. It is safe for concurrent use.
type Account struct {
	cfg    config.Mail
	roots  *x509.CertPool // nil for the system's
	tokens *oauth.Tokens  // nil with a password
	timing timing
}

// timing holds every wait of the transport. docs/mailboxes.md states them.
type timing struct {
	answer     time.Duration // silence allowed in a dial or command
	revive     time.Duration // the same, for the first command after a rest: a redial is cheap
	accept     time.Duration // the same, after a mail's last byte: giving up may send it twice
	dateSearch time.Duration // the same, in a search of a whole folder
	keepSMTP   time.Duration // how long an unused SMTP connection stays open

	quietPoll time.Duration // between readings when nothing is pending
	checkGap  time.Duration // between readings that Check asks for
	junkWait  time.Duration // how long a report waits for the other folders to be read
	holdYes   time.Duration // how long a yes waits for a folder that cannot be read

	retries    retries
	signInPoll time.Duration // between checks for a new OAuth token, while logins are refused

	skipBlocking time.Duration // a message that the server withholds is skipped after this, if it hands over a later one
	skipAlone    time.Duration // and after this in any case
}

func defaultTiming() timing {
	return timing{
		answer: 20 * time.Second, revive: 5 * time.Second, accept: 30 * time.Second, dateSearch: 2 * time.Minute, keepSMTP: 30 * time.Second,
		quietPoll: 50 * time.Second, checkGap: 100 * time.Millisecond, junkWait: time.Second, holdYes: 10 * time.Second,
		retries: retries{
			calm:   doubling(250*time.Millisecond, 10*time.Second),
			urgent: doubling(250*time.Millisecond, 3*time.Second),
			login:  doubling(2*time.Second, time.Minute),
		},
		signInPoll:   time.Second,
		skipBlocking: 10 * time.Second, skipAlone: 2 * time.Minute,
	}
}

// retries are the pauses after failures in a row: while nothing is pending, while something is, and after a refused login.
// Whoever counts failures takes a copy.
type retries struct{ calm, urgent, login backoff.ExponentialBackOff }

func doubling(first, most time.Duration) backoff.ExponentialBackOff {
	return backoff.ExponentialBackOff{InitialInterval: first, Multiplier: 2, MaxInterval: most}
}

// NewAccount dials nothing. The token store is used only with cfg.OAuth, and may be nil without it.
func NewAccount(cfg config.Mail, tokens TokenStore) (*Account, error) {
	a := &Account{cfg: cfg, timing: defaultTiming()}
	if cfg.CAFile != "" {
		// The file adds to the system's authorities, if it has any: often only one of the two servers is private.
		system, _ := x509.SystemCertPool()
		a.roots = cmp.Or(system, x509.NewCertPool())
		if err := config.AddCAs(a.roots, cfg.CAFile); err != nil {
			return nil, fmt.Errorf("mail.ca_file: %w", err)
		}
	}
	if cfg.OAuth != nil {
		if tokens == nil {
			return nil, errors.New("mail.oauth needs a place to keep its token")
		}
		a.tokens = oauth.NewTokens(*cfg.OAuth, tokens)
	}
	return a, nil
}

func (a *Account) server(endpoint config.Endpoint) link.Server {
	return link.Server{
		Endpoint: endpoint, TLS: &tls.Config{ServerName: endpoint.Host, RootCAs: a.roots, MinVersion: tls.VersionTLS12},
		Answer: a.timing.answer, Revive: a.timing.revive,
	}
}

func (a *Account) connectSMTP(ctx context.Context) (*smtp.Session, error) {
	return withCredentials(ctx, a, a.cfg.SMTPUsername(), func(credentials login.Credentials) (*smtp.Session, error) {
		return smtp.Dial(ctx, a.server(a.cfg.SMTP), a.cfg.HelloName(), credentials)
	})
}

func (a *Account) connectIMAP(ctx context.Context) (*imap.Session, error) {
	return withCredentials(ctx, a, cmp.Or(a.cfg.Username, a.cfg.Address), func(credentials login.Credentials) (*imap.Session, error) {
		return imap.Dial(ctx, a.server(a.cfg.IMAP), credentials)
	})
}

// withCredentials calls connect, and once more with a new access token if a kept one is refused,
// since a provider may revoke a token before its time.
func withCredentials[T any](ctx context.Context, a *Account, username string, connect func(login.Credentials) (*T, error)) (*T, error) {
	if a.tokens == nil {
		return connect(login.Credentials{Username: username, Secret: a.cfg.Password})
	}
	var refused config.Secret
	for {
		token, renewed, err := a.tokens.Get(ctx, a.timing.answer, refused)
		if err != nil {
			return nil, err
		}
		connection, err := connect(login.Credentials{Username: username, Secret: token, Bearer: true})
		if !errors.Is(err, ErrLoginRefused) || renewed || refused != "" {
			return connection, err
		}
		refused = token
	}
}
