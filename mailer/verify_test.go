package mailer_test

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/emersion/go-msgauth/dkim"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
)

func signingKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) }

// signedBy signs the named fields, or From and Subject.
func signedBy(t testing.TB, domain, raw string, fields ...string) string {
	if fields == nil {
		fields = []string{"From", "Subject"}
	}
	var out strings.Builder
	options := &dkim.SignOptions{Domain: domain, Selector: "s", Signer: signingKey(), HeaderKeys: fields}
	if err := dkim.Sign(&out, strings.NewReader(strings.ReplaceAll(raw, "\n", "\r\n")), options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// lookUp gives every domain the signing key, except those named for something else.
func lookUp(_ context.Context, name string) ([]string, error) {
	switch {
	case strings.Contains(name, "down."):
		return nil, &net.DNSError{Err: "timed out", IsTimeout: true}
	case name == "_dmarc.untidy.example":
		return []string{"v=spf1 -all", "v=DMARC1; p=Reject; fo=1,d; adkim = S;"}, nil
	case name == "_dmarc.strict.example":
		return []string{"v=DMARC1; p=reject; adkim=s"}, nil
	case strings.HasPrefix(name, "s._domainkey.") && !strings.Contains(name, "keyless."):
		return []string{"v=DKIM1; k=ed25519; p=" + base64.StdEncoding.EncodeToString(signingKey().Public().(ed25519.PublicKey))}, nil
	}
	return nil, &net.DNSError{Err: "no such host", IsNotFound: true}
}

func strictVerifier() mailer.Verifier {
	return mailer.Verifier{Mode: config.VerifyDKIM, LookupTXT: lookUp, TrustedReceivers: []string{"mx.google.com", "outlook.com", "dmarc.icloud.com", "messagingengine.com"}}
}

func yesFrom(address string) string {
	return "From: " + address + "\nSubject: Re: [" + code + "]\n\nyes\n"
}

func stamped(results ...string) string {
	return "Authentication-Results: " + strings.Join(results, "\nAuthentication-Results: ") + "\n" + yesFrom("alice@example.com")
}

// A checkCase wants its words in how the sender was checked or, after "!", in the error.
type checkCase struct{ name, raw, want string }

func checkSenders(t *testing.T, verifier mailer.Verifier, cases []checkCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			how, err := verifier.Check(t.Context(), []byte(c.raw), code)
			got := how.Code + " " + how.Text
			if err != nil {
				got += "!" + err.Error()
			}
			words, refused := strings.CutPrefix(c.want, "!")
			if refused != (err != nil) || !strings.Contains(got, words) || errors.Is(err, mailer.ErrLookup) != (words == "lookup") {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCheckInTokenMode(t *testing.T) {
	checkSenders(t, mailer.Verifier{Mode: config.VerifyToken}, []checkCase{
		{"plain", yesFrom("Wu, Alice <alice@example.com>"), "by_address"},
		{"no From", "Subject: Re\n\nyes", "!0 From headers"},
		{"two headers", "from : eve@example.net\n" + yesFrom("alice@example.com"), "!2 From headers"},
		{"an empty second header", "From:\n" + yesFrom("alice@example.com"), "!2 From headers"},
		{"two addresses", yesFrom("alice@example.com, eve@example.net"), "!2 addresses"},
		{"an address as a name", yesFrom("alice@example.com <eve@example.net>"), "!2 addresses"},
		{"only a name", yesFrom(`"alice@example.com" <>`), "!0 addresses"},
		{"no policy", stamped("spf=fail; dkim=none header.d=none;dmarc=none"), "by_address"},
		{"a failure below a pass", stamped("a; dmarc=pass", "b;\n DMARC=Fail(p=REJECT)"), "!dmarc=fail"},
		{"a failure with a comment", stamped("a; dmarc (x) = fail"), "!dmarc=fail"},
	})
}

func TestCheckSignatures(t *testing.T) {
	alice := yesFrom("alice@example.com")
	good := signedBy(t, "example.com", alice)
	const old, thread = "From: alice@example.com\nSubject: Re: Lunch\n\nyes\n", "In-Reply-To: <" + code + "@example.com>\n"
	checkSenders(t, strictVerifier(), []checkCase{
		{"aligned", good, "by_signature example.com"},
		{"saved with LF", strings.ReplaceAll(good, "\r\n", "\n"), "by_signature example.com"},
		{"by the parent", signedBy(t, "example.com", yesFrom("alice@eu.example.com")), "by_signature example.com"},
		{"beside a stranger's", signedBy(t, "down.example", strings.ReplaceAll(good, "\r\n", "\n")), "by_signature example.com"},
		{"a signed thread", signedBy(t, "example.com", thread+old, "From", "Subject", "In-Reply-To"), "by_signature example.com"},

		{"unsigned", alice, "!no DKIM signature"},
		{"by a stranger", signedBy(t, "notexample.com", alice), "!aligned"},
		{"by a stranger whose DNS is down", signedBy(t, "down.example", alice), "!aligned"},
		{"by a neighbour under a public suffix", signedBy(t, "eve.co.uk", yesFrom("alice@acme.co.uk")), "!aligned"},
		{"under a strict policy with slips in it", signedBy(t, "news.untidy.example", yesFrom("alice@untidy.example")), "!strict"},
		{"by a subdomain under a strict policy", signedBy(t, "news.strict.example", yesFrom("alice@strict.example")), "!strict"},
		{"a changed body", good + "always\r\n", "!not valid"},
		{"an unsigned subject", signedBy(t, "example.com", alice, "From"), "!Subject"},
		{"a second subject", "Subject: Re\r\n" + good, "!more than one Subject"},
		{"a second sender", "From: bob@example.com\r\n" + good, "!2 From headers"},
		{"an old mail in a new thread", thread + signedBy(t, "example.com", old), "!what the message answers"},
		{"an old mail with a line slipped in", strings.Replace(signedBy(t, "example.com", old), "Lunch\r\n", "Lunch\r\n"+code+"\r\n", 1), "!no field"},
		{"a failure at the receiver", "Authentication-Results: a; dmarc=fail\r\n" + good, "!dmarc=fail"},
		{"no key", signedBy(t, "keyless.example", yesFrom("alice@keyless.example")), "!not valid"},
		{"DNS down", signedBy(t, "down.example", yesFrom("alice@down.example")), "!lookup"},
	})
}

func receiverCases() []checkCase {
	const pass, refused = "mx.google.com; dmarc=pass (p=NONE) header.from=example.com", "!no trusted receiver"
	return []checkCase{
		{"Gmail", stamped(pass), "by_receiver mx.google.com"},
		{"Microsoft", stamped("spf=pass (ip) smtp.mailfrom=example.com; example.net; dmarc=pass action=none header.from=example.com;compauth=pass"), "by_receiver outlook.com"},
		{"iCloud", stamped("bimi.icloud.com; bimi=none", "dmarc.icloud.com; dmarc=pass header.from=example.com"), "by_receiver dmarc.icloud.com"},
		{"Fastmail", stamped("mx6.messagingengine.com; x-csa=none", "mx6.messagingengine.com; dmarc=pass(p=none)"), "by_receiver mx6.messagingengine.com"},

		{"another receiver", stamped("mx.example.net; dmarc=pass"), refused},
		{"a look-alike", stamped("evilmessagingengine.com; dmarc=pass"), refused},
		{"a nameless receiver", stamped("dmarc=pass"), refused},
		{"a guess", stamped("dmarc=bestguesspass;compauth=pass"), refused},
		{"another domain", stamped("mx.google.com; dmarc=pass header.from=example.net"), refused},
		{"forged below the verdict", stamped("mx.google.com; spf=none", pass), refused},
		{"forged below a login", stamped("mx.google.com; auth=pass", pass), refused},
		{"forged below another receiver", stamped("mx.example.net; arc=none", pass), refused},
		{"forged in a comment", stamped("mx.google.com; spf=pass (from (a); dmarc=pass )"), refused},
		{"forged in an address", stamped(`mx.google.com; spf=pass smtp.mailfrom="; dmarc=pass "@example.net`), refused},
		{"an old mail in a new thread", "Authentication-Results: " + pass + "\nFrom: alice@example.com\nReferences: <" + code + "@a>\n\nyes", refused},
	}
}

func TestCheckTrustedReceivers(t *testing.T) { checkSenders(t, strictVerifier(), receiverCases()) }
