package mailer

import (
	"cmp"
	"regexp"

	"github.com/mayi/mayi/mailer/internal/searchable"

	"github.com/mayi/mayi/mailer/internal/automatic"
	"github.com/mayi/mayi/mailer/internal/mimetree"
	"github.com/mayi/mayi/mailer/internal/typed"
)

// OwnMark must open the first line of every mail that the daemon writes, in text and in HTML, and the token must end the last.
// By these two [Read] knows such a mail when a provider has dropped its headers, and knows where a quote of it begins.
const OwnMark = typed.OwnMark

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
	// WhyCause is Why as a code, without the diagnostic.
	WhyCause Finding
	// Diagnostic is the server's own reason for a bounce or a delay, on one short line. Status is its enhanced status code, such as "5.2.2". Either may be empty.
	Diagnostic, Status string
	// Own says that the daemon wrote the message: it has an X-Mayi header, or is a letter with nothing typed around it.
	Own bool
	// From holds every address of every From header, bare and in lower case.
	From []string
	// FromName is the sender's display name.
	FromName string
	// MessageID has no brackets.
	MessageID string
	Subject   string
	// Refers holds the ids, without brackets, that the message refers to or returns.
	Refers []string
	// Typed is all that the person typed, without quote, attribution, signature or banner.
	// Lines end in "\n", and one blank line parts paragraphs. It is empty for a bounce or a delay.
	Typed string
	// Signature is what was set aside as one, in the form of Typed. The person may have typed into it.
	Signature string
	// Doubt, unless empty, says why Typed must not be taken as consent.
	Doubt string
	// DoubtCause is Doubt as a code.
	DoubtCause Finding
	// TextDoubt, unless zero, says why Typed must not be passed on as a free-text answer: words may be missing from it, or not be the person's.
	TextDoubt Finding
	// Layout says which part was read, and what ended the typed text.
	Layout string
	// Searchable is the decoded text of the whole message, up to 4 MiB: subject, ids, quotes and returned mail too.
	Searchable string
}

// Finding is one of the reader's English phrases as data, for a catalogue to word. The zero value is none.
type Finding struct {
	// Code is such as "doubt.hidden" or "automatic.header".
	Code string
	// Text is the code's argument, if it has one: the name of a header or of a format.
	Text string
}

// Read classifies a message and finds what was typed in it. Lines that match one of banners
// were not typed. It fails only past a limit, or when raw is no message at all.
func Read(raw []byte, banners []*regexp.Regexp) (Received, error) {
	message, err := mimetree.Parse(raw)
	if err != nil {
		return Received{}, err
	}
	return receivedFrom(message, typed.Find(message, banners)), nil
}

// ReadStart is [Read] for a message that is past a limit, or for the first bytes of one. What it
// finds is always in doubt, so it can refuse and never allow. It fails only when start is no message at all.
func ReadStart(start []byte, banners []*regexp.Regexp) (Received, error) {
	message, err := mimetree.ParseStart(start)
	if err != nil {
		return Received{}, err
	}
	reply := typed.Find(message, banners)
	reply.Doubts = typed.DoubtOfAll(typed.TooLarge, "the message is too large to read whole")
	return receivedFrom(message, reply), nil
}

func receivedFrom(message *mimetree.Part, reply typed.Reply) Received {
	header, verdict := message.Header, automatic.Classify(message, reply)
	received := Received{
		Kind:       kindOf(verdict.Kind),
		Why:        verdict.Phrase,
		WhyCause:   Finding{verdict.Code, verdict.Text},
		Diagnostic: verdict.Diagnostic,
		Status:     verdict.Status,
		Own:        verdict.Code == automatic.Own,
		Subject:    header.Text("Subject"),
	}
	for _, from := range header.From() {
		received.From, received.FromName = append(received.From, from.Address), cmp.Or(received.FromName, from.Name)
	}
	if ids := mimetree.IDs(header.Get("Message-Id")); len(ids) > 0 {
		received.MessageID = ids[0]
	}
	report := received.Kind == KindBounce || received.Kind == KindDelay
	if !report {
		if verdict.Doubtful {
			reply.Doubts = typed.FirstOf(reply.Doubts, typed.DoubtOfYes(typed.MayBeAutomatic, "it may be an automatic reply"))
		}
		ofYes, ofText := reply.Doubts.OfYes, reply.Doubts.OfText
		received.Typed, received.Signature, received.Layout = reply.Text, reply.Signature, reply.Layout
		received.Doubt, received.DoubtCause = ofYes.Phrase, Finding{ofYes.Code, ofYes.Text}
		received.TextDoubt = Finding{ofText.Code, ofText.Text}
	}
	content := searchable.Content(message, report)
	received.Refers = searchable.Referred(message, content, report)
	received.Searchable = searchable.Threading(header) + content
	return received
}

func kindOf(kind automatic.Kind) Kind {
	switch kind {
	case automatic.Personal:
		return KindReply
	case automatic.Failed:
		return KindBounce
	case automatic.Delayed:
		return KindDelay
	}
	return KindAutomatic
}
