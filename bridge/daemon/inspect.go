package daemon

import (
	"cmp"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/inbox"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/mailer"
)

// Inspection is how the daemon reads a message. It says nothing of whether the sender would be believed.
type Inspection struct {
	Kind mailer.Kind `json:"kind"`
	// Typed is what the person typed, less any token.
	Typed string `json:"typed"`
	// Answer is allow, always, deny or stop, and empty unless the message is a reply.
	Answer string `json:"answer"`
	// Held marks a yes that says more. Under the setting confirm it would wait, unless the rest is a known footer.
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
	said := inbox.SaidIn(received)
	// With no store to ask, a token is what the headers repeat, or what stands as a word of just that length.
	headers := strings.ToLower(received.Subject + " " + strings.Join(received.Refers, " "))
	said.Typed = strings.TrimSpace(token.Strip(said.Typed, func(start string) bool {
		return strings.Contains(headers, start) || token.StandsAlone(received.Typed, start)
	}))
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
		vote := said.Vote(replies)
		inspection.Answer, inspection.Why = vote.Answer.String(), cmp.Or(vote.Why, received.Doubt)
		inspection.Held = vote.Allows() && !grants.IsPlainYes(said.Reply, replies, nil)
	}
	return inspection, nil
}
