package console

import (
	"cmp"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// The tones are classes of the style sheet.
const good, bad = "good", "bad"

// step is an audit entry in words. What and Why may quote a mail.
type step struct {
	At              time.Time
	What, Why, Tone string
}

// steps has the sentence and the tone of each event that needs no more.
var steps = map[store.Event]struct{ code, tone string }{
	store.EventAsked:       {"timeline.asked", ""},
	store.EventMailed:      {"timeline.mailed", ""},
	store.EventUnsent:      {"timeline.unsent", bad},
	store.EventBounced:     {"timeline.bounced", bad},
	store.EventIgnored:     {"timeline.ignored", ""},
	store.EventVote:        {"timeline.voted_no", bad},
	store.EventHeld:        {"timeline.held", ""},
	store.EventVoided:      {"timeline.voided", ""},
	store.EventReminded:    {"timeline.reminded", ""},
	store.EventEscalated:   {"timeline.escalated", ""},
	store.EventGranted:     {"timeline.granted", ""},
	store.EventRevoked:     {"timeline.revoked", ""},
	store.EventStopped:     {"timeline.stopped", bad},
	store.EventResumed:     {"timeline.resumed", ""},
	store.EventPatchWanted: {"timeline.patch_wanted", ""},
	store.EventParked:      {"timeline.parked", ""},
	store.EventUnheard:     {"timeline.unheard", bad},
	store.EventMessage:     {"timeline.message", ""},
	store.EventDelivered:   {"timeline.delivered", ""},
	store.EventUndelivered: {"timeline.undelivered", bad},
}

func timeline(w text.Words, trail []store.Entry) []step {
	list := make([]step, len(trail))
	for i, entry := range trail {
		list[i] = describe(w, entry)
	}
	return list
}

func describe(w text.Words, entry store.Entry) step {
	about := func(code string) string { return w.With(code, text.Args{Who: entry.Actor}) }
	s := step{At: entry.At, What: about(cmp.Or(steps[entry.Event].code, string(entry.Event))), Tone: steps[entry.Event].tone, Why: w.Cause(lifecycle.EntryCause(entry))}
	switch {
	case entry.Event == store.EventAsked:
		s.Why = ""
	case entry.Event == store.EventMailed:
		s.Why = w.MailKind(store.MailKind(entry.Detail))
	case entry.Event == store.EventUnsent && entry.Cause != nil:
		s.Why = w.With("cause.labelled", text.Args{Text: w.MailKind(store.MailKind(entry.Cause.Text)), Because: entry.Cause.Because})
	case entry.Event == store.EventVote && entry.Status == store.Approved:
		s.What, s.Tone = about("timeline.voted_yes"), good
	case entry.Event == store.EventRevoked && entry.Actor == lifecycle.System:
		s.What = w.Say("timeline.grant_ended")
	case entry.Event == store.EventOutcome:
		s.What, s.Tone = strings.TrimSuffix(w.Status(entry.Status)+" · "+w.Via(wire.Via(entry.Via)), " · "), good
		s.Why = w.With("timeline.agent_told", text.Args{Text: s.Why})
		if entry.Status == store.Denied || entry.Status == store.Expired {
			s.Tone = bad
		}
	}
	if entry.Event == store.EventVote && entry.Verified != "" {
		s.What = w.With("timeline.checked_by", text.Args{Text: s.What, Because: []store.Cause{*cmp.Or(entry.VerifiedBy, store.Prose(entry.Verified))}})
	}
	return s
}
