package mailer

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/emersion/go-imap/v2"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/internal/cause"
	"github.com/mayi/mayi/mailer/internal/link"
	"github.com/mayi/mayi/mailer/internal/login"
	"github.com/mayi/mayi/mailer/internal/smtp"
)

// SendError is every error of Sender.Send. [CauseOf] gives the particulars.
type SendError struct {
	// Permanent means that trying again is useless: a 5xx answer, or no usable credentials.
	Permanent bool
	// AllMail means that the fault is the server's or the account's, not this message's or its recipient's.
	AllMail bool
	// AtLogin means that it failed before the mail was offered, so that [Sender.Probe] can show when it is over.
	AtLogin bool
	Err     error
}

func (e *SendError) Error() string { return e.Err.Error() }
func (e *SendError) Unwrap() error { return e.Err }

// The codes of the failures that need no repair.
const (
	CodeQuota    = "send.quota"     // the account has sent all that it may for now, so waiting helps
	CodeTooLarge = "send.too_large" // a smaller mail would go
)

// CauseOf returns an error of sending, probing, watching or [Verifier.Check] as a code, which begins with
// "send.", "inbox." or "verify.". Its Text is a name, or the words of a server or of the operating system,
// and is not to be trusted. For any other error it returns zero.
func CauseOf(err error) Finding { return cause.Of(err) }

// BounceCause is [CauseOf] for a bounce, by its [Received.Status] and [Received.Diagnostic].
func BounceCause(status, diagnostic string) Finding {
	refusal, words := smtp.ParseBounce(status, diagnostic), cmp.Or(diagnostic, status)
	switch {
	case refusal.OverQuota():
		return Finding{Code: CodeQuota, Text: words}
	case refusal.TooLarge():
		return Finding{Code: CodeTooLarge, Text: words}
	}
	return Finding{Code: "send.bounced", Text: words}
}

// connectionFinding names what can go wrong with either server. Side is "send." or "inbox.".
func connectionFinding(side string, server config.Endpoint, err error) Finding {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Finding{Code: side + "certificate", Text: untrusted.Err.Error()}
	}
	switch {
	case errors.Is(err, login.ErrSignIn):
		return Finding{Code: side + "sign_in"}
	case errors.Is(err, login.ErrNoMechanism):
		return Finding{Code: side + "no_mechanism", Text: server.Address()}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return Finding{Code: side + "silent", Text: server.Address()}
	case errors.Is(err, link.ErrHungUp):
		return Finding{Code: side + "hung_up", Text: server.Address()}
	}
	return Finding{Code: side + "unreachable", Text: err.Error()}
}

func sendError(server config.Endpoint, stage smtp.Stage, err error) *SendError {
	failure := &SendError{Permanent: errors.Is(err, ErrLoginRefused), AllMail: true, AtLogin: stage == smtp.Connect}
	finding := connectionFinding("send.", server, err)
	if refusal, answered := smtp.RefusalIn(err); answered {
		failure.Permanent, failure.AllMail = refusal.Code/100 == 5, refusal.ConcernsAllMail(stage)
		finding = Finding{Code: "send.temporary", Text: strings.Join(strings.Fields(fmt.Sprint(refusal.Code, " ", refusal.Status, " ", refusal.Text)), " ")}
		switch {
		case refusal.OverQuota():
			failure.AllMail, finding.Code = true, CodeQuota
		case errors.Is(err, ErrLoginRefused):
			finding.Code = "send.login"
		case failure.Permanent && refusal.TooLarge():
			failure.AllMail, finding.Code = false, CodeTooLarge
		case failure.Permanent:
			finding.Code = "send.refused"
		}
	}
	failure.Err = cause.Errorf(finding.Code, finding.Text, "SMTP %s: %s: %w", server.Address(), stage, err)
	return failure
}

func (a *Account) imapError(err error) error {
	finding := connectionFinding("inbox.", a.cfg.IMAP, err)
	if answer, ok := errors.AsType[*imap.Error](err); ok {
		finding = Finding{Code: "inbox.refused", Text: strings.TrimPrefix(answer.Error(), "imap: ")}
		if errors.Is(err, ErrLoginRefused) {
			finding.Code = "inbox.login"
		}
	}
	return cause.Errorf(finding.Code, finding.Text, "IMAP %s: %w", a.cfg.IMAP.Address(), err)
}
