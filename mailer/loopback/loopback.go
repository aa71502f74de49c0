// Package loopback runs an SMTP and an IMAP server in this process, on the loopback interface and
// without TLS, for the demo and for tests. Mail is kept in memory and goes nowhere else.
package loopback

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-smtp"

	"github.com/mayi/mayi/config"
)

// Servers is a running pair of servers. It is safe for concurrent use.
type Servers struct {
	mailboxes                  map[string]*mailbox
	smtp                       *smtp.Server
	imap                       *imapserver.Server
	smtpListener, imapListener net.Listener
	serving                    sync.WaitGroup
}

// Start serves a mailbox, with an INBOX and a Junk folder, for each address.
func Start(addresses ...string) (_ *Servers, err error) {
	s := &Servers{mailboxes: map[string]*mailbox{}}
	for _, address := range addresses {
		address = strings.ToLower(address)
		s.mailboxes[address], err = newMailbox(address, rand.Text())
		if err != nil {
			return nil, err
		}
	}
	s.smtpListener, err = net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s.imapListener, err = net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, s.smtpListener.Close())
	}
	quiet := log.New(io.Discard, "", 0)
	s.smtp = smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &smtpSession{servers: s}, nil }))
	s.smtp.Domain, s.smtp.AllowInsecureAuth, s.smtp.EnableSMTPUTF8, s.smtp.ErrorLog = "localhost", true, true, quiet
	s.imap = imapserver.New(&imapserver.Options{
		InsecureAuth: true,
		Logger:       quiet,
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return &imapSession{servers: s}, nil, nil
		},
	})
	s.serving.Go(func() { _ = s.smtp.Serve(s.smtpListener) })
	s.serving.Go(func() { _ = s.imap.Serve(s.imapListener) })
	return s, nil
}

// Close stops both servers and cuts their connections. It may be called again.
func (s *Servers) Close() {
	// The servers do not know of a listener until Serve has begun.
	_, _ = s.smtpListener.Close(), s.imapListener.Close()
	s.serving.Wait()
	_, _ = s.smtp.Close(), s.imap.Close()
}

// Account returns the settings for a mailbox. With an address that has none, logins are refused.
func (s *Servers) Account(address string) config.Mail {
	account := config.Default().Mail
	account.Address = strings.ToLower(address)
	account.Username = account.Address
	account.SMTP, account.IMAP = endpoint(s.smtpListener), endpoint(s.imapListener)
	account.Password = "unknown"
	if box, err := s.mailbox(address); err == nil {
		account.Password = config.Secret(box.password)
	}
	return account
}

func endpoint(listener net.Listener) config.Endpoint {
	return config.Endpoint{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Security: config.Plaintext}
}

// Deliver puts a message into an inbox, exactly as given.
func (s *Servers) Deliver(to string, raw []byte) error { return s.DeliverAt(to, raw, time.Now()) }

// DeliverAt is Deliver with the time of arrival that IMAP is to report.
func (s *Servers) DeliverAt(to string, raw []byte, arrived time.Time) error {
	box, err := s.mailbox(to)
	if err != nil {
		return err
	}
	return box.deliver(raw, arrived)
}

// Await waits for the nth message, counted from 0, that SMTP or Deliver brings to a mailbox.
func (s *Servers) Await(ctx context.Context, address string, n int) ([]byte, error) {
	box, err := s.mailbox(address)
	if err != nil {
		return nil, err
	}
	for {
		delivered, changed := box.state()
		if n < len(delivered) {
			return delivered[n], nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for mail %d to %s: %w", n, address, ctx.Err())
		}
	}
}

// Count is the number of messages that SMTP and Deliver have brought to a mailbox.
func (s *Servers) Count(address string) int {
	box, err := s.mailbox(address)
	if err != nil {
		return 0
	}
	delivered, _ := box.state()
	return len(delivered)
}

func (s *Servers) mailbox(address string) (*mailbox, error) {
	if box := s.mailboxes[strings.ToLower(address)]; box != nil {
		return box, nil
	}
	return nil, fmt.Errorf("no mailbox for %q", address)
}

func (s *Servers) logIn(address, password string) (*mailbox, error) {
	box, err := s.mailbox(address)
	if err != nil {
		return nil, err
	}
	return box, box.user.Login(strings.ToLower(address), password)
}
