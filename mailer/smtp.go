package mailer

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/internal/link"
)

// helloName is valid wherever a host name is demanded, and gives away nothing about this host.
const helloName = "[127.0.0.1]"

// SendError is every error of Sender.Send.
type SendError struct {
	// Kind says what would help. [CauseOf] gives the particulars.
	Kind FailureKind
	// Permanent means that trying again is useless: a 5xx answer, or no usable credentials.
	Permanent bool
	// AllMail means that the fault is the server's or the account's, not this message's or its recipient's.
	AllMail bool
	// AtLogin means that it failed before the mail was offered, so that [Sender.Probe] can show when it is over.
	AtLogin bool
	Err     error
}

func (e *SendError) Error() string { return e.Err.Error() }
func (e *SendError) Unwrap() error { return e.Err }

// smtpStage is a step of sending, worded to precede its error.
type smtpStage string

const (
	smtpConnect   smtpStage = "connecting"
	smtpSender    smtpStage = "MAIL FROM"
	smtpRecipient smtpStage = "RCPT TO"
	smtpData      smtpStage = "DATA"
	smtpAccept    smtpStage = "end of DATA"
)

func concernsAllMail(stage smtpStage, reply *smtp.SMTPError) bool {
	const closing, loginRequired, tooLarge = 421, 530, 552
	switch {
	case stage == smtpConnect, reply.Code == closing, reply.Code == loginRequired:
		return true
	case stage == smtpSender:
		return reply.Code != tooLarge
	}
	// Postfix keeps its verdict on the sender and the client until RCPT.
	return mentions(reply.Message, "sender address rejected", "client host rejected", "helo command rejected")
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// smtpSession is a connection that is logged in.
type smtpSession struct {
	link   *link.Conn
	client *smtp.Client
	timing timing
	used   bool
}

func (a *Account) dialSMTP(ctx context.Context, login credentials) (*smtpSession, error) {
	conn, err := link.Dial(ctx, a.cfg.SMTP, a.timing.answer)
	if err != nil {
		return nil, err
	}
	client, err := link.Call(ctx, conn, a.timing.answer, func() (*smtp.Client, error) {
		client, err := a.greetSMTP(conn)
		if err != nil {
			return nil, err
		}
		return client, logInSMTP(client, login)
	})
	if err != nil {
		_ = conn.Close()
		return nil, smtpCause(conn, err)
	}
	return &smtpSession{link: conn, client: client, timing: a.timing}, nil
}

// smtpCause prefers the server's own words, and then the socket's, to the library's bare EOF.
func smtpCause(conn *link.Conn, err error) error {
	if _, answered := errors.AsType[*smtp.SMTPError](err); answered || errors.Is(err, ErrLoginRefused) {
		return err
	}
	return conn.Explain(err)
}

func (a *Account) greetSMTP(conn net.Conn) (client *smtp.Client, err error) {
	switch server := a.cfg.SMTP; server.Security {
	case config.Plaintext:
		client = smtp.NewClient(conn)
	case config.StartTLS:
		if client, err = smtp.NewClientStartTLS(conn, a.tlsConfig(server)); err != nil {
			return nil, err
		}
	default:
		client = smtp.NewClient(tls.Client(conn, a.tlsConfig(server)))
	}
	// The handshake happens here. Left to Extension, its failure would look like a server without AUTH.
	return client, client.Hello(helloName)
}

func logInSMTP(client *smtp.Client, login credentials) error {
	if wanted, _ := client.Extension("AUTH"); !wanted {
		return nil // A relay that trusts this host; any other refuses the mail in its own words.
	}
	mechanism, err := login.mechanism(client.SupportsAuth)
	if err != nil {
		return err
	}
	err = client.Auth(mechanism)
	if reply, ok := errors.AsType[*smtp.SMTPError](err); ok {
		reply.Message = login.conceal(reply.Message)
		if reply.Code/100 == 5 {
			return fmt.Errorf("%w: %w", ErrLoginRefused, reply)
		}
	}
	return err
}

// submit sends one mail, and says how far it got.
func (s *smtpSession) submit(ctx context.Context, from, to string, raw []byte) (smtpStage, error) {
	firstAnswer := s.timing.answer
	if s.used {
		firstAnswer = s.timing.revive
	}
	s.used = true
	international, _ := s.client.Extension("SMTPUTF8")
	options := &smtp.MailOptions{Size: int64(len(raw)), UTF8: international && strings.ContainsFunc(from+to, beyondASCII)}
	var body *smtp.DataCommand
	for _, step := range []struct {
		stage   smtpStage
		silence time.Duration
		run     func() error
	}{
		{smtpSender, firstAnswer, func() error { return s.client.Mail(from, options) }},
		{smtpRecipient, s.timing.answer, func() error { return s.client.Rcpt(to, nil) }},
		{smtpData, s.timing.answer, func() (err error) { body, err = s.client.Data(); return err }},
		{smtpData, s.timing.answer, func() error { _, err := body.Write(raw); return err }},
		{smtpAccept, s.timing.accept, func() error { return body.Close() }},
	} {
		if err := link.Do(ctx, s.link, step.silence, step.run); err != nil {
			return step.stage, smtpCause(s.link, err)
		}
	}
	return smtpAccept, nil
}

// reset ends the transaction that a refusal leaves open.
func (s *smtpSession) reset(ctx context.Context) error {
	return link.Do(ctx, s.link, s.timing.revive, func() error {
		if err := s.client.Reset(); err != nil {
			return err
		}
		return s.client.Hello(helloName) // Reset forgets the greeting, and would repeat it unwatched.
	})
}

func (s *smtpSession) quit() {
	const farewell = 250 * time.Millisecond
	_ = link.Do(context.Background(), s.link, farewell, s.client.Quit)
	_ = s.link.Close()
}
