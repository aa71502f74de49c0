package lifecycle

import (
	"slices"
	"unicode/utf8"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Reply is the words of the mail, as package grants reads them.
func (m Incoming) Reply() grants.Reply {
	reply := grants.Reply{Typed: m.Typed, Signature: m.Signature, Aside: m.Aside, Text: m.Text, Banner: m.Banner, Name: m.FromName, Footers: m.Footers}
	if len(m.From) > 0 {
		reply.Address = m.From[0]
	}
	return reply
}

// Vote reads the mail as the answer to a request or, with held, to the mail about that held yes.
// It is the only way from a mail to a yes. A doubt takes a yes away, and explains why nothing was typed.
func (m Incoming) Vote(replies config.Replies, held *store.HeldYes) grants.Reading {
	reading := grants.ReadConfirmation(m.Reply(), replies, held)
	if doubt := CauseOf(m.Doubts.OfYes); doubt != nil && (reading.SaysYes() || m.Typed == "") {
		return grants.Reading{Unclear: true, Cause: *doubt}
	}
	return reading
}

// CauseOf returns a finding of package mailer as a cause, or nil if it is none.
func CauseOf(finding mailer.Finding) *store.Cause {
	if finding.Code == "" {
		return nil
	}
	return &store.Cause{Code: finding.Code, Text: finding.Text}
}

// note is the mail's words for the agent.
func (m Incoming) note() string {
	if m.Unsigned {
		return ""
	}
	return m.Reply().FreeText()
}

// attachments leaves out the pictures in the text. Under a bare word they are a signature's.
func (m Incoming) attachments() []mailer.File {
	return slices.DeleteFunc(slices.Clone(m.Files), func(file mailer.File) bool { return file.Inline })
}

func tooLong(words string) bool { return utf8.RuneCountInString(words) > MaxNote }

// overLimit says why the mail's words cannot be passed on whole, or is nil.
func (m Incoming) overLimit() *store.Cause {
	if tooLong(m.note()) {
		return &store.Cause{Code: "ignored.too_long", Total: MaxNote}
	}
	if m.Doubts.OfText.Code == "doubt.too_large" {
		return CauseOf(m.Doubts.OfText)
	}
	return nil
}
