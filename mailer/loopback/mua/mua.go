// Package mua is the least of a mail client: it opens a message and writes a
// reply above the quoted text. The demo and the tests answer mail with it.
package mua

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/emersion/go-message/mail"

	"github.com/mayi/mayi/mailer"
)

// Mail is an opened message.
type Mail struct {
	From, To, Subject, MessageID string
	Date                         time.Time
	// Mark is its X-Mayi header.
	Mark string
	// Text is its plain text, with lines that end in "\n".
	Text string
}

// Open decodes a well-formed message that has a plain text part first.
func Open(raw []byte) (Mail, error) {
	reader, err := mail.CreateReader(bytes.NewReader(raw))
	if err != nil {
		return Mail{}, err
	}
	header := reader.Header
	from, fromErr := mail.ParseAddress(header.Get("From"))
	to, toErr := mail.ParseAddress(header.Get("To"))
	subject, subjectErr := header.Subject()
	id, idErr := header.MessageID()
	date, dateErr := header.Date()
	part, partErr := reader.NextPart()
	if err := errors.Join(fromErr, toErr, subjectErr, idErr, dateErr, partErr); err != nil {
		return Mail{}, err
	}
	text, err := io.ReadAll(part.Body)
	return Mail{
		From: from.Address, To: to.Address, Subject: subject, MessageID: id, Date: date, Mark: header.Get("X-Mayi"),
		Text: strings.ReplaceAll(string(text), "\r\n", "\n"),
	}, err
}

// Reply returns what the Reply button would make of typed.
func (m Mail) Reply(typed string) mailer.Message {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nOn %s, <%s> wrote:\n", typed, m.Date.Format("Mon, 2 Jan 2006 at 15:04"), m.From)
	for line := range strings.Lines(m.Text) {
		text.WriteString("> " + line)
	}
	_, domain, _ := strings.Cut(m.To, "@")
	return mailer.Message{
		From: m.To, To: m.From, Subject: "Re: " + strings.TrimPrefix(m.Subject, "Re: "), Date: time.Now(),
		MessageID: rand.Text() + "@" + domain, InReplyTo: m.MessageID, References: []string{m.MessageID}, Text: text.String(),
	}
}
