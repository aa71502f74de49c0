package loopback

import (
	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
)

type imapSession struct {
	*imapmemserver.UserSession // nil until the login
	servers                    *Servers
	box                        *mailbox
}

func (s *imapSession) Login(username, password string) error {
	box, err := s.servers.logIn(username, password)
	if err != nil {
		return imapserver.ErrAuthFailed
	}
	s.box, s.UserSession = box, imapmemserver.NewUserSession(box.user)
	return nil
}

func (s *imapSession) Select(name string, options *imap.SelectOptions) (*imap.SelectData, error) {
	data, err := s.UserSession.Select(name, options)
	if err == nil {
		data.UIDValidity += s.box.epoch
	}
	return data, err
}

// Idle also announces mail that came just before it began, which imapmemserver's own does not.
func (s *imapSession) Idle(w *imapserver.UpdateWriter, stop <-chan struct{}) error {
	for {
		_, changed := s.box.state()
		if err := s.Poll(w, true); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-stop:
			return nil
		}
	}
}
