package engine

import (
	"strings"

	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/mailer"
)

// Interpretation is what a person's reply says.
type Interpretation struct {
	grants.Reading
	// Typed is all that they typed, less any token.
	Typed string
}

// Interpret reads the answer in a reply. It is the only way from a mail to a yes.
func Interpret(reply mailer.Received, replies config.Replies) Interpretation {
	typed := strings.TrimSpace(token.Strip(reply.Typed))
	reading := grants.ReadAnswer(typed, replies)
	if reply.Doubt != "" && (reading.Answer == grants.Allow || reading.Answer == grants.Always) {
		reading = grants.Reading{Answer: grants.Deny, Unclear: true, Why: reply.Doubt}
	}
	return Interpretation{Reading: reading, Typed: typed}
}
