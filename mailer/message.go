package mailer

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mayi/mayi/config"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/mail"
)

// Message is an outgoing mail. Addresses are bare, and ids have no brackets.
type Message struct {
	FromName string
	From     string
	To       string
	Subject  string
	// MessageID is made up when empty.
	MessageID string
	// InReplyTo and References may come from received mail, so an id that cannot be written is left out.
	InReplyTo  string
	References []string
	// Date is the present when zero.
	Date time.Time
	Text string
	// HTML, if any, is sent as an alternative to Text.
	HTML        string
	Attachments []Attachment
	// Mark is written as X-Mayi, along with the headers that declare a mail automatic and ask
	// for no automatic answers. Without it, the mail is one that a person might have written.
	Mark string
}

// Attachment is a text file, sent byte for byte.
type Attachment struct {
	Name string
	Text string
}

// Encode returns the mail as it goes over the wire. No field can add a header.
func (m Message) Encode() ([]byte, error) {
	root := m.body()
	header := mail.Header{Header: root.Header}
	if err := m.fillIn(&header); err != nil {
		return nil, err
	}
	root.Header = header.Header
	var out bytes.Buffer
	if err := root.WriteTo(&out); err != nil {
		return nil, fmt.Errorf("encoding the mail: %w", err)
	}
	return out.Bytes(), nil
}

func (m Message) fillIn(h *mail.Header) error {
	if err := errors.Join(checkBareAddress(m.From), checkBareAddress(m.To)); err != nil {
		return err
	}
	m.From, m.To = config.ASCIIDomain(m.From), config.ASCIIDomain(m.To)
	id := cmp.Or(config.ASCIIDomain(m.MessageID), rand.Text()+m.From[strings.LastIndexByte(m.From, '@'):])
	if unwritableID(id) {
		return errors.New("the Message-ID is malformed")
	}
	references := append(slices.Clone(m.References), m.InReplyTo)
	if m.Mark != "" {
		m.declareAutomatic(h)
		// Some providers replace Message-ID; a reply's References then still names the mail.
		references = append(references, id)
	}
	h.SetMsgIDList("References", writableIDs(references))
	h.SetMsgIDList("In-Reply-To", writableIDs([]string{m.InReplyTo}))
	h.SetMessageID(id)
	h.SetDate(cmp.Or(m.Date, time.Now()))
	h.Set("Subject", literalHeaderText(m.Subject))
	h.SetAddressList("To", []*mail.Address{{Address: m.To}})
	h.Set("From", namedAddress(m.FromName, m.From))
	return nil
}

func (m Message) declareAutomatic(h *mail.Header) {
	h.Set("X-Mayi", literalHeaderText(m.Mark))
	h.Set("X-Ms-Reactions", "disallow")
	// Every kind but NDR: a bounce is how we learn that nobody was asked.
	h.Set("X-Auto-Response-Suppress", "DR, RN, NRN, OOF, AutoReply")
	if m.InReplyTo == "" {
		h.Set("Auto-Submitted", "auto-generated")
	} else {
		h.Set("Auto-Submitted", "auto-replied")
	}
}

// checkBareAddress also guards the SMTP envelope, where go-smtp lets spaces and brackets through.
func checkBareAddress(address string) error {
	parsed, err := mail.ParseAddress(address)
	if err != nil || parsed.Address != address || strings.ContainsFunc(address, breaksBrackets) {
		return fmt.Errorf("%q is not a bare mail address", address)
	}
	return nil
}

func breaksBrackets(r rune) bool {
	return r == '<' || r == '>' || unicode.IsSpace(r) || !unicode.IsPrint(r)
}

// maxHeaderWord keeps a word within the 998 bytes of a line (RFC 5322, 2.1.1), which it cannot be folded to fit.
const maxHeaderWord = 900

func unwritableID(id string) bool {
	return id == "" || len(id) > maxHeaderWord || strings.ContainsFunc(id, breaksBrackets)
}

func writableIDs(ids []string) []string {
	var kept []string
	for _, id := range ids {
		if !unwritableID(id) && !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
	}
	return kept
}

func namedAddress(name, address string) string {
	name = literalHeaderText(name)
	if strings.HasPrefix(name, "=?") { // An encoded word must not be quoted (RFC 2047, 5).
		return name + " <" + address + ">"
	}
	return (&mail.Address{Name: name, Address: address}).String()
}

// literalHeaderText writes text so that a client shows exactly that, on one line. The standard
// encoders pass ASCII through, so a client would decode an "=?utf-8?q?…?=" that the text quotes.
func literalHeaderText(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	if len(text) <= maxHeaderWord && !strings.Contains(text, "=?") && !strings.ContainsFunc(text, beyondASCII) {
		return text
	}
	// With its wrapping and a field's name, a word this long fits RFC 2047's 76 columns.
	const wordBytes = 39
	var words []string
	for text != "" {
		word := strings.ToValidUTF8(text[:min(wordBytes, len(text))], "")
		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(word))+"?=")
		text = text[len(word):]
	}
	return strings.Join(words, " ")
}

func beyondASCII(r rune) bool { return r > unicode.MaxASCII }

func (m Message) body() *message.Entity {
	body := textPart("text/plain", "quoted-printable", m.Text)
	if m.HTML != "" {
		body = multipart("multipart/alternative", body, textPart("text/html", "quoted-printable", m.HTML))
	}
	if len(m.Attachments) == 0 {
		return body
	}
	parts := []*message.Entity{body}
	for _, file := range m.Attachments {
		part := textPart("text/plain", "base64", file.Text)
		part.Header.SetContentDisposition("attachment", map[string]string{"filename": cmp.Or(file.Name, "attachment.txt")})
		parts = append(parts, part)
	}
	return multipart("multipart/mixed", parts...)
}

// textPart does without message.New, which would take the text to be encoded already.
func textPart(mediaType, encoding, text string) *message.Entity {
	part := &message.Entity{Body: strings.NewReader(text)}
	part.Header.SetContentType(mediaType, map[string]string{"charset": "utf-8"})
	part.Header.Set("Content-Transfer-Encoding", encoding)
	return part
}

func multipart(mediaType string, parts ...*message.Entity) *message.Entity {
	var header message.Header
	header.SetContentType(mediaType, nil)
	entity, _ := message.NewMultipart(header, parts) // only an encoding or a charset can fail, and it has neither
	return entity
}
