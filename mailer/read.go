package mailer

import (
	"cmp"
	"regexp"

	"github.com/mayi/mayi/mailer/internal/automatic"
	"github.com/mayi/mayi/mailer/internal/mimetree"
	"github.com/mayi/mayi/mailer/internal/typed"
)

// MaxMessageSize is the size in bytes of the largest message that is read.
const MaxMessageSize = mimetree.MaxSize

// Kind is what an incoming message is.
type Kind string

// The kinds of incoming mail.
const (
	KindReply     Kind = "reply"     // a person wrote it
	KindBounce    Kind = "bounce"    // a server has given up on a message
	KindDelay     Kind = "delay"     // a server is still trying
	KindAutomatic Kind = "automatic" // a vacation notice, receipt, reaction, success report or forward, or our own mail
)

// Received is an incoming message as Read understood it. All of its text is the sender's, and not to be trusted.
type Received struct {
	Kind Kind
	// Why is the evidence for Kind, as a short phrase. For a bounce it ends with the server's diagnostic.
	Why string
	// Own says that the message has an X-Mayi header.
	Own bool
	// From holds every address of every From header, bare and in lower case.
	From []string
	// MessageID has no brackets.
	MessageID string
	Subject   string
	// Refers holds the ids, without brackets, that the message refers to or returns.
	Refers []string
	// Typed is all that the person typed, without quote, attribution, signature or banner.
	// Lines end in "\n", and one blank line parts paragraphs. It is empty for a bounce or a delay.
	Typed string
	// Doubt, unless empty, says why Typed must not be taken as consent.
	Doubt string
	// Layout says which part was read, and what ended the typed text.
	Layout string
	// Searchable is the decoded text of the whole message, up to 4 MiB: subject, ids, quotes and returned mail too.
	Searchable string
}

// Read classifies a message and finds what was typed in it. Lines that match one of banners
// were not typed. It fails only past a limit, or when raw is no message at all.
func Read(raw []byte, banners []*regexp.Regexp) (Received, error) {
	message, err := mimetree.Parse(raw)
	if err != nil {
		return Received{}, err
	}
	header := message.Header
	received := Received{Own: header.Has("X-Mayi"), Subject: header.Text("Subject")}
	for _, from := range header.From() {
		received.From = append(received.From, from.Address)
	}
	if ids := mimetree.IDs(header.Get("Message-Id")); len(ids) > 0 {
		received.MessageID = ids[0]
	}
	reply := typed.Find(message, banners)
	received.Kind, received.Why = classify(message, reply)
	report := received.Kind == KindBounce || received.Kind == KindDelay
	if !report {
		received.Typed, received.Doubt, received.Layout = reply.Text, reply.Doubt, reply.Layout
	}
	if !report && reply.Forward {
		received.Doubt = cmp.Or(received.Doubt, "it quotes a forwarded message")
	}
	content := contentOf(message, report)
	received.Refers = referredIDs(message, content, report)
	received.Searchable = threadingOf(header) + content
	return received, nil
}

func classify(message *mimetree.Part, reply typed.Reply) (Kind, string) {
	kind, why := automatic.Classify(message, reply)
	switch {
	case message.Header.Has("X-Mayi"):
		return KindAutomatic, "it has X-Mayi, so it is our own"
	case kind == automatic.Personal:
		return KindReply, why
	case kind == automatic.Failed:
		return KindBounce, why
	case kind == automatic.Delayed:
		return KindDelay, why
	}
	return KindAutomatic, why
}
