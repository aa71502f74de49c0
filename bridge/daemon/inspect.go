package daemon

import (
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/mailer"
)

// Inspection is how the daemon reads a message. It says nothing of whether the sender would be believed.
type Inspection struct {
	// Kind is reply, bounce, delay or automatic.
	Kind string `json:"kind"`
	// Typed is what the person typed, less any token.
	Typed string `json:"typed"`
	// Text is the reply as an instruction or a note. The daemon, which knows what it sent, also finds words typed inside the quote.
	Text string `json:"text"`
	// Files names the attachments.
	Files []string `json:"files"`
	// Answer is allow, always, deny or stop, and empty unless the message is a reply.
	Answer string `json:"answer"`
	// Held marks a yes that says more. Its Answer would not count without a confirmation, unless the rest is a known footer.
	Held bool `json:"held"`
	// Why gives the grounds for the answer or, without one, for the kind.
	Why string `json:"why"`
	// MessageIDs are those that the message refers to or returns. They are exact, so they may hold a token.
	MessageIDs []string `json:"message_ids"`
	From       []string `json:"from"`
	Subject    string   `json:"subject"`
	// Layout says which part was read, and what ended the typed text.
	Layout string `json:"layout"`
}

// Inspect reads a message with the daemon's own code, offline. It fails only past a limit, or when raw is no message.
func Inspect(raw []byte, replies config.Replies) (Inspection, error) {
	received, err := mailer.Read(raw, replies.Banners)
	if err != nil {
		return Inspection{}, err
	}
	// With no store to ask, a token is what the headers repeat, or what stands as a word of just that length.
	headers := strings.ToLower(received.Subject + " " + strings.Join(received.Refers, " "))
	received.Rewrite(func(text string) string {
		return strings.TrimSpace(token.Strip(text, func(start string) bool { return strings.Contains(headers, start) || token.StandsAlone(text, start) }))
	})
	inspection := Inspection{
		Kind:       received.Class.String(),
		Typed:      received.Typed,
		Text:       lifecycle.Incoming{Received: received}.Reply().FreeText(),
		Files:      []string{},
		Why:        token.Hide(received.Why),
		MessageIDs: append([]string{}, received.Refers...),
		From:       append([]string{}, received.From...),
		Subject:    token.Hide(received.Subject),
		Layout:     received.Layout,
	}
	for _, file := range received.Files {
		inspection.Files = append(inspection.Files, file.Name)
	}
	if received.Class == mailer.ClassReply {
		reading := lifecycle.Incoming{Received: received}.Vote(replies, nil)
		if held := reading.Held; held != nil {
			inspection.Held, reading.Answer = true, grants.Allow
			if held.Always {
				reading.Answer = grants.Always
			}
		}
		inspection.Answer, inspection.Why = reading.Answer.String(), text.In(config.English).Cause(&reading.Cause)
	}
	return inspection, nil
}
