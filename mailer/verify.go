package mailer

import (
	"context"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/internal/verify"
)

// ErrLookup marks a DNS failure that may pass. The message is neither proven nor refuted: check it again later.
var ErrLookup = verify.ErrLookup

// Verifier checks that a message comes from the address in its From header.
type Verifier struct {
	Mode config.Verify
	// TrustedReceivers names the hosts, or their parent domains, whose Authentication-Results are believed.
	TrustedReceivers []string
	// LookupTXT replaces the system's resolver. For a name that does not exist it
	// returns no records, or a *net.DNSError with IsNotFound.
	LookupTXT func(ctx context.Context, name string) ([]string, error)
}

// Check returns how the sender was checked, or why the message must not count. Every mode
// demands one From address and no dmarc=fail; config.VerifyDKIM also demands an aligned
// signature or a trusted receiver's dmarc=pass.
//
// In that mode each of signed, in any case, must stand in the subject, the body or a signed
// threading field. Pass what ties the message to its purpose: otherwise any old signed
// mail can be sent again with a new In-Reply-To, which large providers do not sign.
func (v Verifier) Check(ctx context.Context, raw []byte, signed ...string) (how Finding, err error) {
	proof, err := verify.Verifier(v).Check(ctx, raw, signed...)
	return Finding(proof), err
}

// CheckStart is Check for a message that only [ReadStart] can read. A signature covers the whole body,
// so in every mode it demands only one From address and no dmarc=fail. That is enough to let the
// message refuse, as any bounce may, and never enough to let it allow.
func (v Verifier) CheckStart(start []byte) (how Finding, err error) {
	proof, err := verify.Verifier(v).CheckStart(start)
	return Finding(proof), err
}
