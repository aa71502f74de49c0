package rig

import (
	"context"
	"strings"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback"
	"github.com/mayi/mayi/mailer/loopback/mua"
)

// The mailboxes of every Mail.
const (
	Bridge = "bridge@lab.test"
	Alice  = "alice@lab.test"
	Bob    = "bob@lab.test"
	Carol  = "carol@lab.test"
)

// Mail is a pair of mail servers: the embedded ones, or Postfix and Dovecot.
type Mail interface {
	Account(address string) config.Mail
	// Messages returns what a mailbox has received so far, oldest first.
	Messages(address string) [][]byte
}

// Loopback is the embedded servers.
type Loopback struct{ *loopback.Servers }

// StartLoopback starts the embedded servers.
func StartLoopback(t T) Loopback {
	t.Helper()
	servers, err := loopback.Start(Bridge, Alice, Bob, Carol)
	Must(t, err)
	t.Cleanup(servers.Close)
	return Loopback{servers}
}

// Messages implements Mail.
func (l Loopback) Messages(address string) (messages [][]byte) {
	for n := range l.Count(address) {
		raw, _ := l.Await(context.Background(), address, n) // it is already there
		messages = append(messages, raw)
	}
	return messages
}

// Received returns the daemon's mails of one kind ("request", "notice"…) in a mailbox whose subject holds that text.
func Received(t T, mail Mail, address, kind, subject string) (found []mua.Mail) {
	t.Helper()
	for _, raw := range mail.Messages(address) {
		if m, err := mua.Open(raw); err == nil && m.Mark == kind && strings.Contains(m.Subject, subject) {
			found = append(found, m)
		}
	}
	return found
}

// Await waits for the first mail that Received would return.
func Await(t T, mail Mail, address, kind, subject string) mua.Mail {
	t.Helper()
	var found []mua.Mail
	Eventually(t, "a "+kind+" mail to "+address+" about "+subject, func() bool {
		found = Received(t, mail, address, kind, subject)
		return len(found) > 0
	})
	return found[0]
}

// Send submits a message from its sender's account.
func Send(t T, mail Mail, message mailer.Message) {
	t.Helper()
	account, err := mailer.NewAccount(mail.Account(message.From), nil)
	Must(t, err)
	sender := account.NewSender(time.Now)
	defer sender.Close()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	Must(t, sender.Send(ctx, message))
}

// Answer waits for the request whose subject holds that text, and replies to it as the approver.
func Answer(t T, mail Mail, approver, subject, typed string) {
	t.Helper()
	Send(t, mail, Await(t, mail, approver, "request", subject).Reply(typed))
}
