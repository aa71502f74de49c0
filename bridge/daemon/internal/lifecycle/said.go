package lifecycle

import (
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// Said is what a person wrote, with what is uncertain about it.
type Said struct {
	grants.Reply
	// Doubt is why it must not be taken as consent, and TextDoubt why it must not be passed on as their words.
	Doubt, TextDoubt *store.Cause
	// Partial means that only the start of the mail was read. Unsigned means that the settings
	// demand a signature, which then could not be checked: it may refuse, but its words go nowhere.
	Partial, Unsigned bool
}

// Vote is a reply as a vote, with the grounds for that reading.
type Vote struct {
	grants.Reading
	Cause store.Cause
}

// Vote reads the answer to a request. With confirmation, it is the only way from a mail to a yes.
func (s Said) Vote(replies config.Replies) Vote {
	return s.doubting(grants.ReadReply(s.Reply, replies))
}

// confirmation reads the answer to the mail about a held yes.
func (s Said) confirmation(replies config.Replies) Vote {
	return s.doubting(grants.ReadConfirmation(s.Reply, replies))
}

// doubting lets a doubt take a yes away, and explain why nothing was typed.
func (s Said) doubting(reading grants.Reading) Vote {
	vote := Vote{reading, store.Cause{Code: reading.Code, Text: reading.Words}}
	if s.Doubt != nil && (vote.Allows() || s.Typed == "") {
		return Vote{grants.Reading{Answer: grants.Deny, Unclear: true}, *s.Doubt}
	}
	return vote
}

func (s Said) note() string {
	if s.Unsigned {
		return ""
	}
	return Shorten(s.Typed, MaxNote)
}
