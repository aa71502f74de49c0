package imap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mayi/mayi/mailer/internal/login"
)

func (s *Session) logIn(ctx context.Context, credentials login.Credentials) error {
	if err := s.do(ctx, "logging in", s.server.Answer, func() error { return authenticate(s.client, credentials) }); err != nil {
		return err
	}
	// Some servers list IDLE and ID only after the login.
	caps, err := call(ctx, s, "CAPABILITY", s.server.Answer, func() (imap.CapSet, error) { return s.client.Capability().Wait() })
	s.CanIdle, s.wantsID = caps.Has(imap.CapIdle), caps.Has(imap.CapID)
	s.marksOnRequest = caps.Has(imap.CapSpecialUse) && caps.Has(imap.CapListExtended)
	return err
}

func authenticate(client *imapclient.Client, credentials login.Credentials) error {
	if client.State() == imap.ConnStateAuthenticated {
		return nil
	}
	caps := client.Caps()
	if caps == nil {
		return errors.New("the server did not list its capabilities")
	}
	// The LOGIN command is what every server has, but only SASL is defined beyond ASCII.
	password := credentials.Secret.Reveal()
	needsSASL := credentials.Bearer || password == "" || caps.Has(imap.CapLoginDisabled) ||
		caps.Has(imap.AuthCap("PLAIN")) && strings.ContainsFunc(credentials.Username+password, func(r rune) bool { return r > unicode.MaxASCII })
	if !needsSASL {
		return loginError(client.Login(credentials.Username, password).Wait(), credentials)
	}
	mechanism, err := credentials.Mechanism(func(name string) bool { return caps.Has(imap.AuthCap(name)) })
	if err != nil {
		return err
	}
	return loginError(client.Authenticate(mechanism), credentials)
}

func loginError(err error, credentials login.Credentials) error {
	reply, ok := errors.AsType[*imap.Error](err)
	if !ok {
		return err
	}
	refused := refusesLogin(reply)
	reply.Text = credentials.Conceal(reply.Text)
	if refused {
		return fmt.Errorf("%w: %w", login.ErrRefused, reply)
	}
	return reply
}

// refusesLogin tells bad credentials from a busy server: by RFC 5530's codes, else by the wording.
func refusesLogin(reply *imap.Error) bool {
	switch reply.Code {
	case imap.ResponseCodeAuthenticationFailed, imap.ResponseCodeAuthorizationFailed, imap.ResponseCodeExpired:
		return true
	case imap.ResponseCodeUnavailable, imap.ResponseCodeLimit, imap.ResponseCodeInUse, imap.ResponseCodeServerBug, imap.ResponseCodeOverQuota:
		return false
	}
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(reply.Text), phrase) })
	}
	busy := mentions("too many", "limit", "exceeded", "try again", "later", "temporar", "unavailable", "busy")
	return reply.Type == imap.StatusResponseTypeNo && (!busy || mentions("password", "credentials"))
}
