// Package verify checks that a message comes from the address in its From header.
package verify

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/internal/cause"
	"github.com/mayi/mayi/mailer/internal/mimetree"
	"github.com/mayi/mayi/mailer/internal/searchable"
)

// ErrLookup marks a DNS failure that may pass.
var ErrLookup = errors.New("a DNS lookup failed")

// Verifier checks that a message comes from the address in its From header.
type Verifier struct {
	Mode config.Verify
	// TrustedReceivers names the hosts, or their parent domains, whose Authentication-Results are believed.
	TrustedReceivers []string
	// LookupTXT replaces the system's resolver. For a name that does not exist it
	// returns no records, or a *net.DNSError with IsNotFound.
	LookupTXT func(ctx context.Context, name string) ([]string, error)
}

// Check returns how the sender was checked, with any domain that vouches for them, or why the message must not count. Every mode
// demands one From address and no dmarc=fail; config.VerifyDKIM also demands an aligned
// signature or a trusted receiver's dmarc=pass.
//
// In that mode each of signed, in any case, must stand in the subject, the body or a signed
// threading field. Pass what ties the message to its purpose: otherwise any old signed
// mail can be sent again with a new In-Reply-To, which large providers do not sign.
func (v Verifier) Check(ctx context.Context, raw []byte, signed ...string) (cause.Finding, error) {
	message, err := mimetree.Parse(raw)
	if err != nil {
		return cause.Finding{}, cause.Errorf("verify.unreadable", "", "%w", err)
	}
	domain, err := senderDomain(message.Header)
	if err != nil {
		return cause.Finding{}, err
	}
	if v.Mode == config.VerifyToken || v.Mode == "" {
		return cause.Finding{Code: "verify.by_address"}, nil
	}
	if err := readAsSigned(message.Header); err != nil {
		return cause.Finding{}, err
	}
	if receiver := v.vouchingReceiver(message.Header, domain); receiver != "" && covers(message, nil, signed) {
		return cause.Finding{Code: "verify.by_receiver", Text: receiver}, nil
	}
	return v.checkSignatures(ctx, raw, message, domain, signed)
}

// CheckStart is Check for a message that only mailer.ReadStart can read. A signature covers the whole body,
// so in every mode it demands only one From address and no dmarc=fail. That is enough to let the
// message refuse, as any bounce may, and never enough to let it allow.
func (v Verifier) CheckStart(start []byte) (cause.Finding, error) {
	message, err := mimetree.ParseStart(start)
	if err != nil {
		return cause.Finding{}, cause.Errorf("verify.unreadable", "", "%w", err)
	}
	if _, err := senderDomain(message.Header); err != nil {
		return cause.Finding{}, err
	}
	return cause.Finding{Code: "verify.by_start"}, nil
}

// senderDomain makes the checks of every mode, and returns the domain of the From address.
func senderDomain(header mimetree.Header) (string, error) {
	if n := len(header.Values("From")); n != 1 {
		return "", cause.Errorf("verify.from", "", "it has %d From headers, not one", n)
	}
	from := header.From()
	if len(from) != 1 {
		return "", cause.Errorf("verify.from", "", "its From header has %d addresses, not one", len(from))
	}
	if slices.ContainsFunc(header.Values("Authentication-Results"), saysDMARCFailed) {
		return "", cause.Errorf("verify.dmarc_fail", "", "an Authentication-Results header says dmarc=fail")
	}
	address := config.ASCIIDomain(from[0].Address) // as DNS and signatures have it
	return address[strings.LastIndex(address, "@")+1:], nil
}

// readAsSigned refuses a header in which Read could see other fields than a signature covers.
func readAsSigned(header mimetree.Header) error {
	if header.Repaired {
		return cause.Errorf("verify.stray_line", "", "its header has a line that is no field")
	}
	// A signature covers the last of two fields, and Read takes the first.
	for _, name := range []string{"Subject", "Content-Type", "Content-Transfer-Encoding", "In-Reply-To", "References"} {
		if len(header.Values(name)) > 1 {
			return cause.Errorf("verify.repeated_header", name, "it has more than one %s header", name)
		}
	}
	return nil
}

// covers reports whether each of texts is in the subject, the body, or a threading field among signedFields.
func covers(message *mimetree.Part, signedFields, texts []string) bool {
	if len(texts) == 0 {
		return true
	}
	fields := slices.DeleteFunc([]string{"In-Reply-To", "References"}, func(name string) bool { return !hasField(signedFields, name) })
	content := strings.ToLower(searchable.Content(message, false) + strings.Join(searchable.IDs(message.Header, fields), "\n"))
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(content, strings.ToLower(text)) })
}

func hasField(fields []string, name string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return strings.EqualFold(field, name) })
}
