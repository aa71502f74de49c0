package bridge

import (
	"github.com/mayi/mayi/bridge/internal/engine"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
)

// Inspection is how the daemon reads a message. It says nothing of whether the sender would be believed.
type Inspection struct {
	Kind mailer.Kind `json:"kind"`
	// Typed is what the person typed, less any token.
	Typed string `json:"typed"`
	// Answer is allow, always, deny or stop, and empty unless the message is a reply.
	Answer string `json:"answer"`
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
	said := engine.Interpret(received, replies)
	inspection := Inspection{
		Kind:       received.Kind,
		Typed:      said.Typed,
		Why:        token.Hide(received.Why),
		MessageIDs: append([]string{}, received.Refers...),
		From:       append([]string{}, received.From...),
		Subject:    token.Hide(received.Subject),
		Layout:     received.Layout,
	}
	if received.Kind == mailer.KindReply {
		inspection.Answer, inspection.Why = said.Answer.String(), said.Why
	}
	return inspection, nil
}
