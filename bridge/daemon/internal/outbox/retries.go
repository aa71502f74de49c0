package outbox

import (
	"cmp"
	"maps"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

const (
	firstRetry, longestRetry = 250 * time.Millisecond, 5 * time.Second
	firstProbe, longestProbe = 5 * time.Second, 5 * time.Minute
)

// pause is the wait after a failure, which doubles with each one in a row. nil is none. until is an uptime.
type pause struct {
	until   time.Duration
	lengths backoff.ExponentialBackOff
	failure *mailer.SendError
}

func (p *pause) next(now, first, longest time.Duration) *pause {
	p = cmp.Or(p, new(pause))
	p.lengths.InitialInterval, p.lengths.Multiplier, p.lengths.MaxInterval = first, 2, max(first, longest)
	p.until = now + p.lengths.NextBackOff()
	return p
}

func (p *pause) waiting(now time.Duration) bool { return p != nil && now < p.until }

// retries is what the outbox remembers of failures that may pass. Mail that merely waits its turn is not failing.
type retries struct {
	// outage is set while the server fails all mail, and refused holds the mail that it puts off singly.
	outage  *pause
	refused map[uint64]*pause
	// pace spaces the retries of all refused mail together, so that twenty cost the server no more than one.
	pace *pause
	// heldSince is when each mail was first seen unable to go.
	heldSince map[uint64]time.Duration
}

func newRetries() retries {
	return retries{refused: map[uint64]*pause{}, heldSince: map[uint64]time.Duration{}}
}

// putOff keeps each pause well within retryFor, or mail queued during one would be given up untried.
func (r *retries) putOff(mail store.Mail, failure *mailer.SendError, now, retryFor time.Duration) {
	after := func(last *pause) *pause {
		next := last.next(now, firstRetry, min(longestRetry, retryFor/4))
		next.failure = failure
		return next
	}
	if !r.isHeld(mail) {
		r.heldSince[mail.ID] = now
	}
	if failure.AllMail {
		r.outage = after(r.outage)
		return
	}
	if r.refused[mail.ID] != nil {
		r.pace = after(r.pace)
	}
	r.outage, r.refused[mail.ID] = nil, after(r.refused[mail.ID])
}

// nextRetry returns the ID of the refused mail that has been due longest, or 0 if none may be tried now.
func (r *retries) nextRetry(now time.Duration) (id uint64) {
	if r.pace.waiting(now) {
		return 0
	}
	for candidate, retry := range r.refused {
		if !retry.waiting(now) && (id == 0 || retry.until < r.refused[id].until) {
			id = candidate
		}
	}
	return id
}

func (r *retries) isHeld(mail store.Mail) bool {
	_, held := r.heldSince[mail.ID]
	return held
}

// forget is for a mail that the server has taken or refused for good. Either shows that it answers.
func (r *retries) forget(mail store.Mail) {
	if r.refused[mail.ID] != nil {
		r.pace = nil
	}
	r.outage = nil
	delete(r.refused, mail.ID)
	maps.DeleteFunc(r.heldSince, func(id uint64, _ time.Duration) bool { return r.refused[id] == nil })
}

// forgetMail is for an empty queue.
func (r *retries) forgetMail() { r.keepOnly(map[uint64]time.Duration{}) }

func (r *retries) keepOnly(heldSince map[uint64]time.Duration) {
	r.heldSince = heldSince
	maps.DeleteFunc(r.refused, func(id uint64, _ *pause) bool { _, held := heldSince[id]; return !held })
	if len(r.refused) == 0 {
		r.pace = nil
	}
}

// sortOut says which of the queued mail is held up, and since when, and which has been for retryFor.
func (r *retries) sortOut(queued []store.Mail, allHeld bool, since, now, retryFor time.Duration) (held map[uint64]time.Duration, overdue map[store.Mail]lifecycle.Failure) {
	held, overdue = map[uint64]time.Duration{}, map[store.Mail]lifecycle.Failure{}
	for _, mail := range queued {
		from, known := r.heldSince[mail.ID]
		switch {
		case !allHeld && r.refused[mail.ID] == nil:
		case known && now-from >= retryFor:
			overdue[mail] = failureOf(cmp.Or(r.refused[mail.ID], r.outage, &pause{failure: errSilent}).failure)
		case known:
			held[mail.ID] = from
		case len(r.heldSince) == 0:
			held[mail.ID] = since
		default:
			held[mail.ID] = now // queued in mid-outage
		}
	}
	return held, overdue
}
