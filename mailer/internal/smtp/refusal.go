// Package smtp submits mail to a server, and sorts its refusals.
package smtp

import (
	"errors"
	"fmt"
	"net/textproto"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/emersion/go-smtp"
)

// Refusal is a server's refusal, from the dialogue or from a bounce. Any field may be missing.
type Refusal struct {
	Code int
	// Status is the enhanced status code (RFC 3463), such as "5.2.2".
	Status string
	Text   string
}

// RefusalIn finds the server's answer in an error of a Session.
func RefusalIn(err error) (Refusal, bool) {
	if answer, ok := errors.AsType[*textproto.Error](err); ok {
		return Refusal{Code: answer.Code, Text: answer.Msg}, true
	}
	answer, ok := errors.AsType[*smtp.SMTPError](err)
	if !ok {
		return Refusal{}, false
	}
	refusal := Refusal{Code: answer.Code, Text: answer.Message}
	if s := answer.EnhancedCode; s[0] > 0 {
		refusal.Status = fmt.Sprintf("%d.%d.%d", s[0], s[1], s[2])
	}
	return refusal, true
}

// ConcernsAllMail reports whether the fault is the server's or the account's, and not one message's.
func (r Refusal) ConcernsAllMail(stage Stage) bool {
	const closing, loginRequired, tooLarge = 421, 530, 552
	switch {
	case stage == Connect, r.Code == closing, r.Code == loginRequired:
		return true
	case stage == Sender:
		return r.Code != tooLarge
	}
	// Postfix keeps its verdict on the sender and the client until RCPT.
	return r.mentions("sender address rejected", "client host rejected", "helo command rejected")
}

// An address in a refusal is the sender's or the recipient's choice of words, not the server's.
var quotedAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S+@\S+`) })

// mentions reports whether the text has one of the phrases, which are in lower case.
func (r Refusal) mentions(phrases ...string) bool {
	text := strings.ToLower(quotedAddress().ReplaceAllString(r.Text, ""))
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// hasStatus compares the subject and detail of the status, whatever its class.
func (r Refusal) hasStatus(statuses ...string) bool {
	_, status, _ := strings.Cut(r.Status, ".")
	return slices.Contains(statuses, status)
}

func (r Refusal) mailboxFull() bool {
	return r.hasStatus("2.2") || r.mentions("mailbox full", "mailbox is full", "over quota", "overquota", "mailbox quota", "mailbox size", "disk quota", "out of storage")
}

// OverQuota reports whether the account has sent as much as its provider allows for now.
func (r Refusal) OverQuota() bool {
	switch {
	case r.mentions("submissionquotaexceeded", "refusequota"): // Microsoft gives these the status of a full mailbox.
		return true
	case r.mailboxFull(), r.mentions("is receiving mail"): // The limit is the recipient's.
		return false
	case r.Status == "5.4.5", r.hasStatus("1.90", "7.232", "7.233"): // Google's, and Microsoft's
		return true
	case r.mentions("frequency limited", "rp:qrc", "rp:trc", "rp:drc", "mi:sfq", "mi:stc"): // QQ's, and NetEase's
		return true
	}
	return r.mentions("limit", "quota", "exceed", "too many") &&
		r.mentions("daily", "per day", "today", "24 hours", "hourly", "per hour", "sending limit", "sending quota", "sending rate", "send limit", "send quota", "for sending", "rate limit", "ratelimit", "relay quota", "too many messages", "too many mails", "too many emails")
}

// TooLarge reports whether the mail was refused for its size.
func (r Refusal) TooLarge() bool {
	const exceededStorage = 552
	switch {
	case r.OverQuota(), r.mailboxFull():
		return false
	case r.hasStatus("3.4", "2.3"), r.mentions("too large", "too big", "message size", "mail size", "size limit"):
		return true
	}
	// With a status of policy, 552 is how Gmail and virus filters refuse an attachment.
	return r.Code == exceededStorage && !strings.HasPrefix(r.Status, "5.7.") && !r.hasStatus("5.3") && !r.mentions("quota", "too many recipients", "virus", "spam")
}

var replyCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s:;])([45][0-5]\d)(?:[\s-]|$)`) })

// ParseBounce makes a refusal of a bounce's status and diagnostic.
func ParseBounce(status, diagnostic string) Refusal {
	refusal := Refusal{Status: status, Text: diagnostic}
	if match := replyCode().FindStringSubmatch(diagnostic); match != nil {
		refusal.Code, _ = strconv.Atoi(match[1])
	}
	return refusal
}
