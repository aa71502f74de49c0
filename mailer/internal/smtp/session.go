package smtp

import (
	"context"
	"errors"
	"fmt"
	"net/textproto"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/emersion/go-smtp"

	"github.com/mayi/mayi/mailer/internal/link"
	"github.com/mayi/mayi/mailer/internal/login"
)

// Stage is a step of sending, worded to precede its error.
type Stage string

// The steps, in order.
const (
	Connect   Stage = "connecting"
	Sender    Stage = "MAIL FROM"
	Recipient Stage = "RCPT TO"
	Data      Stage = "DATA"
	Accept    Stage = "end of DATA"
)

// Session is a connection that is logged in.
type Session struct {
	link   *link.Conn
	client *smtp.Client
	server link.Server
	hello  string
	used   bool
}

// Dial connects, greets the server as hello, and logs in if the server wants that.
func Dial(ctx context.Context, server link.Server, hello string, credentials login.Credentials) (*Session, error) {
	conn, err := link.Dial(ctx, server.Endpoint, server.Answer)
	if err != nil {
		return nil, err
	}
	client, err := link.Call(ctx, conn, server.Answer, func() (*smtp.Client, error) {
		secured, err := server.Secure(conn, func(plain *textproto.Conn) error { return startTLS(plain, hello) }, "220 ready\r\n")
		if err != nil {
			return nil, err
		}
		client := smtp.NewClient(secured)
		if err := client.Hello(hello); err != nil {
			return nil, err
		}
		return client, logIn(client, credentials)
	})
	if err != nil {
		_ = conn.Close()
		return nil, causeOf(conn, err)
	}
	return &Session{link: conn, client: client, server: server, hello: hello}, nil
}

// causeOf prefers the server's own words, and then the socket's, to the library's bare EOF.
func causeOf(conn *link.Conn, err error) error {
	if _, answered := RefusalIn(err); answered || errors.Is(err, login.ErrRefused) {
		return err
	}
	return conn.Explain(err)
}

// startTLS is spoken here because go-smtp always calls itself localhost before it, which Google's relay refuses.
func startTLS(plain *textproto.Conn, hello string) error {
	const ready, done = 220, 250
	if _, _, err := plain.ReadResponse(ready); err != nil {
		return err
	}
	extensions, err := exchange(plain, "EHLO "+hello, done)
	if err != nil {
		return err
	}
	if !slices.Contains(strings.Fields(strings.ToUpper(extensions)), "STARTTLS") {
		return errors.New("the server does not offer STARTTLS")
	}
	_, err = exchange(plain, "STARTTLS", ready)
	return err
}

func exchange(conn *textproto.Conn, command string, want int) (string, error) {
	if err := conn.PrintfLine("%s", command); err != nil {
		return "", err
	}
	_, text, err := conn.ReadResponse(want)
	return text, err
}

func logIn(client *smtp.Client, credentials login.Credentials) error {
	if wanted, _ := client.Extension("AUTH"); !wanted {
		return nil // A relay that trusts this host; any other refuses the mail in its own words.
	}
	mechanism, err := credentials.Mechanism(client.SupportsAuth)
	if err != nil {
		return err
	}
	err = client.Auth(mechanism)
	if reply, ok := errors.AsType[*smtp.SMTPError](err); ok {
		reply.Message = credentials.Conceal(reply.Message)
		if reply.Code/100 == 5 {
			return fmt.Errorf("%w: %w", login.ErrRefused, reply)
		}
	}
	return err
}

// LoggedIn reports whether the server asked for a login.
func (s *Session) LoggedIn() bool {
	wanted, _ := s.client.Extension("AUTH")
	return wanted
}

// Submit sends one mail, and says how far it got. After its last byte, the server may be silent for acceptWithin.
func (s *Session) Submit(ctx context.Context, from, to string, raw []byte, acceptWithin time.Duration) (Stage, error) {
	firstAnswer := s.server.Answer
	if s.used {
		firstAnswer = s.server.Revive
	}
	s.used = true
	options := &smtp.MailOptions{Size: int64(len(raw)), UTF8: strings.ContainsFunc(from+to, func(r rune) bool { return r > unicode.MaxASCII })}
	if international, _ := s.client.Extension("SMTPUTF8"); options.UTF8 && !international {
		// The answer of RFC 6531, 3.5, which a server without the extension does not know to give.
		return Recipient, &smtp.SMTPError{Code: 553, EnhancedCode: smtp.EnhancedCode{5, 6, 7}, Message: "the server lacks SMTPUTF8, which an address with more than ASCII before the @ needs"}
	}
	var body *smtp.DataCommand
	for _, step := range []struct {
		stage   Stage
		silence time.Duration
		run     func() error
	}{
		{Sender, firstAnswer, func() error { return s.client.Mail(from, options) }},
		{Recipient, s.server.Answer, func() error { return s.client.Rcpt(to, nil) }},
		{Data, s.server.Answer, func() (err error) { body, err = s.client.Data(); return err }},
		{Data, s.server.Answer, func() error { _, err := body.Write(raw); return err }},
		{Accept, acceptWithin, func() error { return body.Close() }},
	} {
		if err := link.Do(ctx, s.link, step.silence, step.run); err != nil {
			return step.stage, causeOf(s.link, err)
		}
	}
	return Accept, nil
}

// Reset ends the transaction that a refusal leaves open.
func (s *Session) Reset(ctx context.Context) error {
	return link.Do(ctx, s.link, s.server.Revive, func() error {
		if err := s.client.Reset(); err != nil {
			return err
		}
		return s.client.Hello(s.hello) // Reset forgets the greeting, and would repeat it unwatched.
	})
}

// Quit says goodbye, and closes.
func (s *Session) Quit() {
	const farewell = 250 * time.Millisecond
	_ = link.Do(context.Background(), s.link, farewell, s.client.Quit)
	s.Close()
}

// Close hangs up.
func (s *Session) Close() { _ = s.link.Close() }
