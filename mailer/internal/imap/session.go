// Package imap is one read-only session with an IMAP server, as servers really are.
package imap

import (
	"context"
	"errors"
	"fmt"
	"net/textproto"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mayi/mayi/mailer/internal/link"
	"github.com/mayi/mayi/mailer/internal/login"
)

// Session is a connection that is logged in. One goroutine owns it, since IDLE blocks every other command.
type Session struct {
	link   *link.Conn
	client *imapclient.Client
	server link.Server

	// CanIdle says that the server announces new mail. A caller may turn it off.
	CanIdle        bool
	wantsID        bool
	marksOnRequest bool // LIST may be asked for the special uses of folders
	idling         *imapclient.IdleCommand
	// Arrived holds a hint that the open folder has grown.
	Arrived chan struct{}
	catcher bodyCatcher
	// Lost is set once a command has failed for any reason but the server's NO or BAD.
	Lost bool
}

// call runs a command under the watchdog.
func call[T any](ctx context.Context, s *Session, name string, silence time.Duration, command func() (T, error)) (T, error) {
	result, err := link.Call(ctx, s.link, silence, command)
	if err == nil {
		return result, nil
	}
	if _, answered := errors.AsType[*imap.Error](err); !answered && !errors.Is(err, login.ErrRefused) {
		s.Lost = true
		// After an ID response, go-imap blames every failure on a parse error that it has kept.
		err = s.link.Explain(err)
	}
	return result, fmt.Errorf("%s: %w", name, err)
}

func (s *Session) do(ctx context.Context, name string, silence time.Duration, command func() error) error {
	_, err := call(ctx, s, name, silence, func() (struct{}, error) { return struct{}{}, command() })
	return err
}

// Dial connects and logs in.
func Dial(ctx context.Context, server link.Server, credentials login.Credentials) (*Session, error) {
	s, err := dial(ctx, server, credentials)
	if err != nil || !s.wantsID {
		return s, err
	}
	// NetEase opens no folder for a client that has not named itself.
	_, _ = call(ctx, s, "ID", server.Answer, func() (*imap.IDData, error) {
		return s.client.ID(&imap.IDData{Name: "mayi", Version: "1", Vendor: "mayi"}).Wait()
	})
	if !s.Lost {
		return s, nil
	}
	// Some servers hang up on it, and go without.
	s.Close()
	return dial(ctx, server, credentials)
}

func dial(ctx context.Context, server link.Server, credentials login.Credentials) (*Session, error) {
	conn, err := link.Dial(ctx, server.Endpoint, server.Answer)
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}
	s := &Session{link: conn, server: server, Arrived: make(chan struct{}, 1)}
	handlers := &imapclient.UnilateralDataHandler{
		Mailbox: func(news *imapclient.UnilateralDataMailbox) {
			if news.NumMessages != nil {
				select {
				case s.Arrived <- struct{}{}:
				default:
				}
			}
		},
		Fetch: func(response *imapclient.FetchMessageData) { _ = s.catcher.catch(response) },
	}
	s.client, err = call(ctx, s, "connecting", server.Answer, func() (*imapclient.Client, error) {
		secured, err := server.Secure(conn, startTLS, "* OK ready\r\n")
		if err != nil {
			return nil, err
		}
		client := imapclient.New(link.Reading(secured, newTidier(secured)), &imapclient.Options{UnilateralDataHandler: handlers})
		return client, client.WaitGreeting()
	})
	if err == nil {
		err = s.logIn(ctx, credentials)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// startTLS is spoken here so that a tidier can stand above the TLS.
func startTLS(plain *textproto.Conn) error {
	if err := awaitOK(plain, "*"); err != nil { // PREAUTH would rule STARTTLS out
		return err
	}
	if err := plain.PrintfLine("S STARTTLS"); err != nil {
		return err
	}
	return awaitOK(plain, "S")
}

func awaitOK(conn *textproto.Conn, tag string) error {
	for {
		line, err := conn.ReadLine()
		if err != nil {
			return err
		}
		words := strings.Fields(line)
		if len(words) < 2 || words[0] != tag {
			continue
		} else if strings.EqualFold(words[1], "OK") {
			return nil
		}
		return &imap.Error{Type: imap.StatusResponseType(strings.ToUpper(words[1])), Text: strings.Join(words[2:], " ")}
	}
}

// Examine opens a folder read-only, so that nothing in it can be flagged.
func (s *Session) Examine(ctx context.Context, folder string) (*imap.SelectData, error) {
	return call(ctx, s, "opening "+folder, s.server.Answer, func() (*imap.SelectData, error) {
		return s.client.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	})
}

// Search returns the UIDs that match in the open folder.
func (s *Session) Search(ctx context.Context, silence time.Duration, criteria imap.SearchCriteria) ([]imap.UID, error) {
	return call(ctx, s, "SEARCH", silence, func() ([]imap.UID, error) {
		found, err := s.client.UIDSearch(&criteria, nil).Wait()
		if _, refused := errors.AsType[*imap.Error](err); refused && s.client.Mailbox() != nil && s.client.Mailbox().NumMessages == 0 {
			return nil, nil // Proton Bridge answers NO in an empty folder
		} else if err != nil {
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

// Idle asks the server to announce new mail. A refusal turns IDLE off for this session.
func (s *Session) Idle(ctx context.Context) (err error) {
	if !s.CanIdle {
		return nil
	}
	s.idling, err = call(ctx, s, "IDLE", s.server.Revive, s.client.Idle)
	if err != nil && !s.Lost {
		s.CanIdle = false
		return nil
	}
	return err
}

// Revive readies a session that has rested, and finds out quickly if it has died meanwhile.
func (s *Session) Revive(ctx context.Context) error {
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
	err := s.do(ctx, name, s.server.Revive, command)
	s.Lost = err != nil
	return err
}

// Close says no goodbye: nothing was changed, and a dead server would keep us waiting.
func (s *Session) Close() { _ = s.link.Close() }

// HungUp is closed when the server has ended the connection, and HangUpCause then says how.
func (s *Session) HungUp() <-chan struct{} { return s.client.Closed() }

// HangUpCause is the first failure of the socket.
func (s *Session) HangUpCause() error { return s.link.Explain(link.ErrHungUp) }
