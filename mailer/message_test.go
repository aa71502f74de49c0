package mailer

import (
	"bytes"
	"io"
	"mime"
	netmail "net/mail"
	"strings"
	"testing"

	"github.com/emersion/go-message/mail"
)

func encodedHeader(t *testing.T, m Message) netmail.Header {
	t.Helper()
	raw, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.SplitSeq(raw, []byte("\r\n")) {
		if len(line) > 998 || bytes.ContainsAny(line, "\r\n") {
			t.Fatalf("SMTP cannot carry the line %q", line)
		}
	}
	parsed, err := netmail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Header
}

func TestHeaderTextShowsLiterally(t *testing.T) {
	for text, want := range map[string]string{
		"plain words":                    "",
		`a "quoted", (odd) <name>`:       "",
		"rm =?utf-8?q?hidden?= x":        "",
		strings.Repeat("同意😀 a", 40):      "",
		strings.Repeat("x", 3000):        "",
		"one\r\nBcc: eve@example.com\n.": "one  Bcc: eve@example.com .",
		"bad \xff byte":                  "bad \ufffd byte",
	} {
		if want == "" {
			want = text
		}
		h := encodedHeader(t, Message{From: "a@example.com", To: "b@example.com", FromName: text, Subject: text, Mark: text})
		if got, err := new(mime.WordDecoder).DecodeHeader(h.Get("Subject")); err != nil || got != want {
			t.Errorf("subject %q shows as %q (%v)", text, got, err)
		}
		if from, err := h.AddressList("From"); err != nil || len(from) != 1 || from[0].Name != want || from[0].Address != "a@example.com" {
			t.Errorf("name %q shows as %v (%v)", text, from, err)
		}
		if h.Get("Bcc") != "" {
			t.Errorf("%q added a header", text)
		}
	}
}

func TestMalformedAddressesAndIDsAreRefused(t *testing.T) {
	for _, m := range []Message{
		{From: "a@example.com"},
		{From: "A <a@example.com>", To: "b@example.com"},
		{From: "a@example.com", To: "b@example.com> NOTIFY=NEVER"},
		{From: "a@example.com", To: "b@example.com\r\nBcc: c@example.com"},
		{From: "a@example.com", To: "b@example.com,c@example.com"},
		{From: "a@example.com", To: "b@example.com", MessageID: "x>\r\nBcc: c@example.com"},
	} {
		if _, err := m.Encode(); err == nil {
			t.Errorf("%+v was encoded", m)
		}
	}
}

func TestMarkAndThreadingHeaders(t *testing.T) {
	for name, c := range map[string]struct {
		m                     Message
		submitted, references string
	}{
		"request":         {Message{Mark: "request"}, "auto-generated", "<own@x>"},
		"acknowledgement": {Message{Mark: "ack", InReplyTo: "b@x", References: []string{"a@x", "bad\r\nid", "b@x"}}, "auto-replied", "<a@x> <b@x> <own@x>"},
		"ordinary reply":  {Message{InReplyTo: "b@x"}, "", "<b@x>"},
	} {
		c.m.From, c.m.To, c.m.MessageID = "a@example.com", "b@example.com", "own@x"
		h := encodedHeader(t, c.m)
		if h.Get("Auto-Submitted") != c.submitted || h.Get("References") != c.references || h.Get("X-Mayi") != c.m.Mark {
			t.Errorf("%s: %v", name, h)
		}
		if suppress := h.Get("X-Auto-Response-Suppress"); (suppress != "") != (c.m.Mark != "") || strings.Contains(suppress, "NDR") {
			t.Errorf("%s suppresses %q", name, suppress)
		}
	}
}

func TestPartsArriveWhole(t *testing.T) {
	file := "a\nb\r\n\x00" + strings.Repeat("长", 2000)
	raw, err := Message{From: "a@example.com", To: "b@example.com", Text: "同意 = yes", HTML: "<p>yes</p>", Attachments: []Attachment{{"差异.diff", file}}}.Encode()
	if err != nil {
		t.Fatal(err)
	}
	reader, err := mail.CreateReader(bytes.NewReader(raw))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"同意 = yes", "<p>yes</p>", file} {
		part, err := reader.NextPart()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(part.Body); err != nil || string(got) != want {
			t.Errorf("got %.40q (%v), want %.40q", got, err, want)
		}
		if attached, ok := part.Header.(*mail.AttachmentHeader); ok != (want == file) {
			t.Errorf("%.40q: attached is %v", want, ok)
		} else if ok {
			if name, _ := attached.Filename(); name != "差异.diff" {
				t.Errorf("the attachment is named %q", name)
			}
		}
	}
}
