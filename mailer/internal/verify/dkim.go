package verify

import (
	"bytes"
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/emersion/go-msgauth/dkim"
	"golang.org/x/net/publicsuffix"

	"github.com/mayi/mayi/mailer/internal/cause"
	"github.com/mayi/mayi/mailer/internal/mimetree"
)

const (
	maxSignatures = 8
	dnsTimeout    = 10 * time.Second
)

// checkSignatures looks for one valid signature that speaks for the domain.
func (v Verifier) checkSignatures(ctx context.Context, raw []byte, message *mimetree.Part, domain string, signed []string) (cause.Finding, error) {
	if !message.Header.Has("Dkim-Signature") {
		return cause.Finding{}, cause.Errorf("verify.unsigned", "", "it has no DKIM signature, and no trusted receiver says dmarc=pass")
	}
	ctx, cancel := context.WithTimeout(ctx, dnsTimeout)
	defer cancel()
	dns := &senderDNS{ctx: ctx, lookup: v.LookupTXT, domain: domain}
	signatures, err := dkim.VerifyWithOptions(bytes.NewReader(raw), &dkim.VerifyOptions{LookupTXT: dns.txt, MaxVerifications: maxSignatures})
	if err != nil && !errors.Is(err, dkim.ErrTooManySignatures) {
		return cause.Finding{}, cause.Errorf("verify.invalid", domain, "its DKIM signatures cannot be read: %w", err)
	}
	fault := cause.Errorf("verify.unaligned", domain, "no DKIM signature is aligned with %s", domain)
	for _, signature := range signatures {
		signer := strings.ToLower(signature.Domain)
		switch {
		case organisation(signer) != organisation(domain):
		case signature.Err != nil:
			fault = cause.Errorf("verify.invalid", signer, "the signature of %s is not valid: %w", signer, signature.Err)
		case !hasField(signature.HeaderKeys, "Subject"):
			fault = cause.Errorf("verify.subject_unsigned", signer, "the signature of %s does not cover the Subject", signer)
		case !covers(message, signature.HeaderKeys, signed):
			fault = cause.Errorf("verify.token_unsigned", signer, "the signature of %s does not cover what the message answers", signer)
		case signer != domain && !dns.allowsRelaxed():
			fault = cause.Errorf("verify.strict", signer, "%s demands strict alignment, and the signature is of %s", domain, signer)
		default:
			return cause.Finding{Code: "verify.by_signature", Text: signer}, nil
		}
	}
	if failure := dns.failure.Load(); failure != nil {
		return cause.Finding{}, cause.Errorf("verify.lookup", (*failure).Error(), "%w: %w", ErrLookup, *failure)
	}
	return cause.Finding{}, fault
}

// organisation returns the domain that was registered, by which DMARC's relaxed alignment compares (RFC 7489, 3.2).
func organisation(domain string) string {
	if registered, err := publicsuffix.EffectiveTLDPlusOne(domain); err == nil {
		return registered
	}
	return domain
}

// senderDNS looks up names of one sender, for one message, and remembers a failure that may pass.
type senderDNS struct {
	ctx     context.Context
	lookup  func(ctx context.Context, name string) ([]string, error)
	domain  string
	failure atomic.Pointer[error] // signatures are checked in parallel
}

// txt asks nothing about other domains: their signatures cannot count, so their servers must not delay us.
func (d *senderDNS) txt(name string) ([]string, error) {
	if !within(strings.ToLower(name), organisation(d.domain)) {
		return nil, nil
	}
	lookup := d.lookup
	if lookup == nil {
		// The final dot keeps the resolver from trying its search domains.
		lookup, name = net.DefaultResolver.LookupTXT, name+"."
	}
	records, err := lookup(d.ctx, name)
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok && dnsErr.IsNotFound {
		return nil, nil
	}
	if err != nil {
		d.failure.Store(&err)
	}
	return records, err
}

// allowsRelaxed reports whether the sender's DMARC record, if any, lets a parent or a subdomain sign for it.
// It reads that one tag itself: a parser of whole records gives up on a slip in any other.
func (d *senderDNS) allowsRelaxed() bool {
	for _, domain := range []string{d.domain, organisation(d.domain)} {
		records, _ := d.txt("_dmarc." + domain)
		for _, record := range records {
			if tags := strings.Split(strings.ToLower(strings.Join(strings.Fields(record), "")), ";"); tags[0] == "v=dmarc1" {
				return !slices.Contains(tags, "adkim=s")
			}
		}
	}
	return d.failure.Load() == nil
}

func within(host, domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
