package outbox

import (
	"errors"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

var (
	errSilent   = &mailer.SendError{AllMail: true, AtLogin: true, Err: errors.New("the mail server does not answer")}
	errUnwanted = &mailer.SendError{Permanent: true, Err: errors.New("no longer an approver")}
)

// asSendError takes an error that the sender has not sorted for one that may pass. It is nil for nil.
func asSendError(err error) *mailer.SendError {
	failure, sorted := errors.AsType[*mailer.SendError](err)
	if err != nil && !sorted {
		return &mailer.SendError{AllMail: true, Err: err}
	}
	return failure
}

func failureOf(err *mailer.SendError) lifecycle.Failure {
	cause := CauseOf(err)
	return lifecycle.Failure{Cause: cause, Remedy: RemedyFor(cause.Code, err.Permanent)}
}

// CauseOf is an error of package mailer as a cause.
func CauseOf(err error) store.Cause {
	finding := mailer.CauseOf(err)
	switch {
	case errors.Is(err, errSilent):
		return store.Cause{Code: "cause.server_silent"}
	case errors.Is(err, errUnwanted):
		return *lifecycle.NotAnApprover()
	case finding.Code == "":
		return *store.Prose(err.Error())
	}
	return store.Cause{Code: finding.Code, Text: finding.Text}
}

// RemedyFor says what would get a mail through that failed with that code.
func RemedyFor(code string, permanent bool) lifecycle.Remedy {
	switch {
	case code == mailer.CodeQuota:
		return lifecycle.NeedsQuota
	case code == mailer.CodeTooLarge:
		return lifecycle.NeedsSmallerMail
	case permanent:
		return lifecycle.NeedsRepair
	}
	return lifecycle.NeedsRetry
}
