package mailer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mayi/mayi/mailer/internal/automatic"
	"github.com/mayi/mayi/mailer/internal/cause"
	"github.com/mayi/mayi/mailer/internal/mimetree"
	"github.com/mayi/mayi/mailer/internal/searchable"
	"github.com/mayi/mayi/mailer/internal/typed"
)

// OwnMark must open the first line of every mail that the daemon writes, in text and in HTML, and the token must end the last.
// By these two [Read] knows such a mail when a provider has dropped its headers, and knows where a quote of it begins.
const OwnMark = typed.OwnMark

// MaxMessageSize is the size in bytes of the largest message that is read.
const MaxMessageSize = mimetree.MaxSize

// Class is what an incoming message is.
type Class = automatic.Class

// The classes of incoming mail.
const (
	ClassReply     = automatic.Personal
	ClassBounce    = automatic.Failed
	ClassDelay     = automatic.Delayed
	ClassAutomatic = automatic.Other
)

// Finding is one of the package's phrases as data, for a catalogue to word. The zero value is none.
type Finding = cause.Finding

// Body is what the person wrote, and what is uncertain about it.
type Body = typed.Body

// File is an attachment of an incoming message. Up to [MaxFiles] bytes of them come with their data.
type File = mimetree.File

// MaxFiles is that number of bytes.
const MaxFiles = mimetree.MaxFiles

// Lines returns every line that a quote of the message could hold, each once: its subject, those of its text, and those that its HTML shows.
func (m Message) Lines() []string {
	lines := append(strings.Split(m.Text+"\n"+typed.VisibleHTML(m.HTML), "\n"), typed.SubjectMark+m.Subject)
	for _, attachment := range m.Attachments {
		lines = append(lines, attachment.Name) // Apple Mail names them in its quote
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// Received is an incoming message as Read understood it. All of its text is the sender's, and not to be trusted.
type Received struct {
	automatic.Verdict
	// Own says that the daemon wrote the message: it has an X-Mayi header, or is a letter with nothing typed around it.
	Own bool
	// From holds every address of every From header, bare and in lower case.
	From []string
	// FromName is the sender's display name.
	FromName string
	// MessageID has no brackets.
	MessageID string
	Subject   string
	// Date is that header as it stands.
	Date string
	// Refers holds the ids, without brackets, that the message refers to or returns.
	Refers []string
	// Body is empty for a bounce or a delay.
	Body
	// Searchable is the decoded text of the whole message, up to 4 MiB: subject, ids, quotes and returned mail too.
	Searchable string
}

// IsForward reports whether the message is of ClassAutomatic only because it forwards another.
func (r Received) IsForward() bool { return r.Code == automatic.Forward }

// Read classifies a message and finds what was typed in it. Lines that match one of banners
// were not typed. Letter is the [Message.Lines] of the mails that it may answer: only with
// those are words found that were typed inside a quote. It fails only past a limit, or when raw is no message at all.
func Read(raw []byte, banners []*regexp.Regexp, letter ...string) (Received, error) {
	message, err := mimetree.Parse(raw)
	if err != nil {
		return Received{}, err
	}
	return receivedFrom(message, typed.Find(message, banners, letter)), nil
}

// ReadStart is [Read] for a message that is past a limit, or for the first bytes of one. What it
// finds is always in doubt, so it can refuse and never allow. It fails only when start is no message at all.
func ReadStart(start []byte, banners []*regexp.Regexp) (Received, error) {
	message, err := mimetree.ParseStart(start)
	if err != nil {
		return Received{}, err
	}
	body := typed.Find(message, banners, nil)
	body.Doubts, body.Files = typed.DoubtOfAll(typed.TooLarge, ""), nil
	return receivedFrom(message, body), nil
}

func receivedFrom(message *mimetree.Part, body Body) Received {
	header, verdict := message.Header, automatic.Classify(message, body)
	received := Received{Verdict: verdict, Own: verdict.Code == automatic.Own, Subject: header.Text("Subject"), Date: header.Text("Date")}
	for _, from := range header.From() {
		received.From, received.FromName = append(received.From, from.Address), cmp.Or(received.FromName, from.Name)
	}
	if ids := mimetree.IDs(header.Get("Message-Id")); len(ids) > 0 {
		received.MessageID = ids[0]
	}
	if verdict.Doubtful {
		body.Doubts = typed.FirstOf(body.Doubts, typed.DoubtOfYes(typed.MayBeAutomatic))
	}
	report := received.Class == ClassBounce || received.Class == ClassDelay
	if !report {
		received.Body = body
	}
	content := searchable.Content(message, report)
	received.Refers = searchable.Referred(message, content, report)
	received.Searchable = searchable.Threading(header) + content
	return received
}
