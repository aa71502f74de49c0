package mailer

import (
	"github.com/mayi/mayi/mailer/internal/verify"
)

// ErrLookup marks a DNS failure that may pass. The message is neither proven nor refuted: check it again later.
var ErrLookup = verify.ErrLookup

// Verifier checks that a message comes from the address in its From header.
type Verifier = verify.Verifier
