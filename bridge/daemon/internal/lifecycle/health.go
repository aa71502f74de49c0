package lifecycle

import (
	"time"

	"github.com/mayi/mayi/store"
)

// InboxRead notes that every folder has just been read.
func InboxRead(health *store.MailHealth, now time.Time) {
	if health.InboxReadableSince.IsZero() || health.InboxDown || health.InboxReadAt.After(now) {
		health.InboxReadableSince = now
	}
	health.InboxReadAt, health.InboxFailingSince = now, time.Time{}
	health.InboxCause, health.LoginRefused, health.InboxDown = nil, false, false
}

// InboxFailed notes that the inbox could not be read.
func InboxFailed(health *store.MailHealth, cause store.Cause, loginRefused bool, now time.Time) {
	if health.InboxCause == nil {
		health.InboxFailingSince = now
	}
	health.InboxReadableSince, health.InboxCause, health.LoginRefused = time.Time{}, &cause, loginRefused
}

// SendFailed notes that mail to one address did not arrive or, if to is empty, that none does.
func SendFailed(health *store.MailHealth, cause store.Cause, to string, now time.Time) {
	if health.SendCause == nil {
		health.SendFailingSince = now
	}
	health.SendCause, health.SendFailingTo = &cause, to
}

// SendWorked notes that the server took a mail to that address or, if to is empty, a login.
func SendWorked(health *store.MailHealth, to string, now time.Time) {
	if to != "" {
		health.SentAt = now
	}
	if health.SendFailingTo == "" || health.SendFailingTo == to {
		health.SendCause, health.SendFailingSince, health.SendFailingTo = nil, time.Time{}, ""
	}
}
