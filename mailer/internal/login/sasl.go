package login

import (
	"errors"
	"fmt"
	"strings"

	"github.com/emersion/go-sasl"
)

// Mechanism picks a way to log in from those that a server offers.
func (c Credentials) Mechanism(offered func(name string) bool) (sasl.Client, error) {
	switch {
	case c.Bearer && offered("XOAUTH2"):
		return xoauth2{c}, nil
	case c.Bearer:
		return nil, fmt.Errorf("%w: the server does not offer XOAUTH2", ErrNoMechanism)
	case c.Secret == "":
		return nil, fmt.Errorf("%w: no password is configured", ErrRefused)
	case offered(sasl.Plain):
		return sasl.NewPlainClient("", c.Username, c.Secret.Reveal()), nil
	case offered(sasl.Login):
		return &promptedLogin{answers: []string{c.Username, c.Secret.Reveal()}}, nil
	}
	return nil, fmt.Errorf("%w: the server takes no password by PLAIN or LOGIN", ErrNoMechanism)
}

// xoauth2 is the bearer-token mechanism of Google and Microsoft.
type xoauth2 struct{ Credentials }

func (x xoauth2) Start() (string, []byte, error) {
	return "XOAUTH2", []byte(strings.Join([]string{"user=" + x.Username, "auth=Bearer " + x.Secret.Reveal(), "", ""}, "\x01")), nil
}

// Next gets the details of a refusal, and an empty line fetches the refusal itself. With nil
// instead, go-smtp would report success.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

// promptedLogin is LOGIN as every server understands it: with no initial response, and whatever
// the wording of the two prompts. go-sasl's has neither property.
type promptedLogin struct{ answers []string }

func (*promptedLogin) Start() (string, []byte, error) { return sasl.Login, nil, nil }

func (l *promptedLogin) Next([]byte) ([]byte, error) {
	if len(l.answers) == 0 {
		return nil, errors.New("the server asks for more than a name and a password")
	}
	answer := l.answers[0]
	l.answers = l.answers[1:]
	return []byte(answer), nil
}
