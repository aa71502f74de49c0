package console

import (
	"cmp"
	"slices"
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

var setbacks = []store.Event{store.EventUnsent, store.EventBounced, store.EventStopped, store.EventUnheard, store.EventUndelivered}

func timeline(w text.Words, trail []store.Entry) []step {
	list := make([]step, len(trail))
	for i, entry := range trail {
		list[i] = describe(w, entry)
	}
	return list
}

func describe(w text.Words, entry store.Entry) step {
	about := func(code string) string { return w.With(code, text.Args{Who: entry.Actor}) }
	s := step{At: entry.At, What: about("timeline." + string(entry.Event)), Why: w.Cause(lifecycle.EntryCause(entry))}
	if slices.Contains(setbacks, entry.Event) {
		s.Tone = bad
	}
	switch {
	case entry.Event == store.EventAsked:
		s.Why = ""
	case entry.Event == store.EventMailed:
		s.Why = w.MailKind(store.MailKind(entry.Detail))
	case entry.Event == store.EventUnsent && entry.Cause != nil:
		s.Why = w.With("cause.labelled", text.Args{Text: w.MailKind(store.MailKind(entry.Cause.Text)), Because: entry.Cause.Because})
	case entry.Event == store.EventVote && entry.Status == store.Approved:
		s.What, s.Tone = about("timeline.voted_yes"), good
	case entry.Event == store.EventVote:
		s.What, s.Tone = about("timeline.voted_no"), bad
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
