package mailer

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/internal/link"
)

// imapSession is a connection that is logged in. One goroutine owns it, since IDLE blocks every other command.
type imapSession struct {
	link   *link.Conn
	client *imapclient.Client
	timing timing

	canIdle, wantsID bool
	marksOnRequest   bool // LIST may be asked for the special uses of folders
	idling           *imapclient.IdleCommand
	// arrived holds a hint that the open folder has grown.
	arrived chan struct{}
	catcher bodyCatcher
	// lost is set once a command has failed for any reason but the server's NO or BAD.
	lost bool
}

// imapCall runs a command under the watchdog.
func imapCall[T any](ctx context.Context, s *imapSession, name string, silence time.Duration, command func() (T, error)) (T, error) {
	result, err := link.Call(ctx, s.link, silence, command)
	if err == nil {
		return result, nil
	}
	if _, answered := errors.AsType[*imap.Error](err); !answered && !errors.Is(err, ErrLoginRefused) {
		s.lost = true
		// After an ID response, go-imap blames every failure on a parse error that it has kept.
		err = s.link.Explain(err)
	}
	return result, fmt.Errorf("%s: %w", name, err)
}

func (s *imapSession) do(ctx context.Context, name string, silence time.Duration, command func() error) error {
	_, err := imapCall(ctx, s, name, silence, func() (struct{}, error) { return struct{}{}, command() })
	return err
}

func (a *Account) connectIMAP(ctx context.Context) (*imapSession, error) {
	s, err := withCredentials(ctx, a, a.dialIMAP)
	if err != nil || !s.wantsID {
		return s, err
	}
	// NetEase opens no folder for a client that has not named itself.
	_, _ = imapCall(ctx, s, "ID", s.timing.answer, func() (*imap.IDData, error) {
		return s.client.ID(&imap.IDData{Name: "mayi", Version: "1", Vendor: "mayi"}).Wait()
	})
	if !s.lost {
		return s, nil
	}
	// go-imap hangs up on an answer with a NIL value in it, so such a server goes without.
	s.close()
	return withCredentials(ctx, a, a.dialIMAP)
}

func (a *Account) dialIMAP(ctx context.Context, login credentials) (*imapSession, error) {
	conn, err := link.Dial(ctx, a.cfg.IMAP, a.timing.answer)
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}
	s := &imapSession{link: conn, timing: a.timing, arrived: make(chan struct{}, 1)}
	handlers := &imapclient.UnilateralDataHandler{
		Mailbox: func(news *imapclient.UnilateralDataMailbox) {
			if news.NumMessages != nil {
				nudge(s.arrived)
			}
		},
		Fetch: func(response *imapclient.FetchMessageData) { _ = s.catcher.catch(response) },
	}
	s.client, err = imapCall(ctx, s, "connecting", s.timing.answer, func() (*imapclient.Client, error) { return a.greetIMAP(conn, handlers) })
	if err == nil {
		err = s.logIn(ctx, login)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (a *Account) greetIMAP(conn net.Conn, handlers *imapclient.UnilateralDataHandler) (*imapclient.Client, error) {
	options := &imapclient.Options{TLSConfig: a.tlsConfig(a.cfg.IMAP), UnilateralDataHandler: handlers}
	if a.cfg.IMAP.Security == config.StartTLS {
		return imapclient.NewStartTLS(conn, options)
	}
	if a.cfg.IMAP.Security != config.Plaintext {
		secured := tls.Client(conn, options.TLSConfig)
		if err := secured.Handshake(); err != nil {
			return nil, err
		}
		conn = secured
	}
	client := imapclient.New(conn, options)
	return client, client.WaitGreeting()
}

func (s *imapSession) logIn(ctx context.Context, login credentials) error {
	if err := s.do(ctx, "logging in", s.timing.answer, func() error { return authenticateIMAP(s.client, login) }); err != nil {
		return err
	}
	// Some servers list IDLE and ID only after the login.
	caps, err := imapCall(ctx, s, "CAPABILITY", s.timing.answer, func() (imap.CapSet, error) { return s.client.Capability().Wait() })
	s.canIdle, s.wantsID = caps.Has(imap.CapIdle), caps.Has(imap.CapID)
	s.marksOnRequest = caps.Has(imap.CapSpecialUse) && caps.Has(imap.CapListExtended)
	return err
}

func authenticateIMAP(client *imapclient.Client, login credentials) error {
	if client.State() == imap.ConnStateAuthenticated {
		return nil
	}
	caps := client.Caps()
	if caps == nil {
		return errors.New("the server did not list its capabilities")
	}
	// The LOGIN command is what every server has, but only SASL is defined beyond ASCII.
	password := login.secret.Reveal()
	needsSASL := login.bearer || password == "" || caps.Has(imap.CapLoginDisabled) ||
		caps.Has(imap.AuthCap("PLAIN")) && strings.ContainsFunc(login.username+password, beyondASCII)
	if !needsSASL {
		return imapLoginError(client.Login(login.username, password).Wait(), login)
	}
	mechanism, err := login.mechanism(func(name string) bool { return caps.Has(imap.AuthCap(name)) })
	if err != nil {
		return err
	}
	return imapLoginError(client.Authenticate(mechanism), login)
}

func imapLoginError(err error, login credentials) error {
	reply, ok := errors.AsType[*imap.Error](err)
	if !ok {
		return err
	}
	refused := refusesLogin(reply)
	reply.Text = login.conceal(reply.Text)
	if refused {
		return fmt.Errorf("%w: %w", ErrLoginRefused, reply)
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
	busy := mentions(reply.Text, "too many", "limit", "exceeded", "try again", "later", "temporar", "unavailable", "busy")
	return reply.Type == imap.StatusResponseTypeNo && (!busy || mentions(reply.Text, "password", "credentials"))
}

// examine opens a folder read-only, so that nothing in it can be flagged.
func (s *imapSession) examine(ctx context.Context, folder string) (*imap.SelectData, error) {
	return imapCall(ctx, s, "opening "+folder, s.timing.answer, func() (*imap.SelectData, error) {
		return s.client.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	})
}

func (s *imapSession) search(ctx context.Context, silence time.Duration, criteria imap.SearchCriteria) ([]imap.UID, error) {
	return imapCall(ctx, s, "SEARCH", silence, func() ([]imap.UID, error) {
		found, err := s.client.UIDSearch(&criteria, nil).Wait()
		if err != nil {
			return nil, err
		}
		set, _ := found.All.(imap.UIDSet)
		uids, ok := set.Nums()
		if !ok {
			return nil, errors.New("the server answered with an open range")
		}
		return uids, nil
	})
}

// idle asks the server to announce new mail. A refusal turns IDLE off for this session.
func (s *imapSession) idle(ctx context.Context) (err error) {
	if !s.canIdle {
		return nil
	}
	if s.idling, err = imapCall(ctx, s, "IDLE", s.timing.revive, s.client.Idle); err != nil && !s.lost {
		s.canIdle = false
		return nil
	}
	return err
}

// revive readies a session that has rested, and finds out quickly if it has died meanwhile.
func (s *imapSession) revive(ctx context.Context) error {
	name, command := "NOOP", func() error { return s.client.Noop().Wait() }
	if idling := s.idling; idling != nil {
		s.idling = nil
		name, command = "leaving IDLE", func() error {
			if err := idling.Close(); err != nil {
				return err
			}
			return idling.Wait()
		}
	}
	err := s.do(ctx, name, s.timing.revive, command)
	s.lost = err != nil
	return err
}

// close says no goodbye: nothing was changed, and a dead server would keep us waiting.
func (s *imapSession) close() { _ = s.link.Close() }

// nudge fills a channel of size one, and never blocks.
func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
