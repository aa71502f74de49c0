package loopback

import (
	"io"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// smtpSession takes mail for the local mailboxes from anyone, as a domain's own server does, and checks a login if one is made.
type smtpSession struct {
	servers    *Servers
	recipients []*mailbox
}

func (*smtpSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *smtpSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, username, password string) error {
		if _, err := s.servers.logIn(username, password); err != nil {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (*smtpSession) Mail(string, *smtp.MailOptions) error { return nil }

func (s *smtpSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	box, err := s.servers.mailbox(to)
	if err != nil {
		return &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "No such mailbox"}
	}
	s.recipients = append(s.recipients, box)
	return nil
}

func (s *smtpSession) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	for _, box := range s.recipients {
		if err := box.deliver(raw, time.Now()); err != nil {
			return err
		}
	}
	return nil
}

func (s *smtpSession) Reset() { s.recipients = nil }

func (*smtpSession) Logout() error { return nil }
