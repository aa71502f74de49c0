package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/mayi/mayi/bridge/internal/letter"
	"github.com/mayi/mayi/bridge/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

const (
	firstRetry   = 250 * time.Millisecond
	longestRetry = 5 * time.Second
	// slowSend is how long a mail may take before those behind it count as held up too.
	slowSend = 500 * time.Millisecond
	// farewell lets a mail that is under way at shutdown finish, so that it is not sent again.
	farewell = 2 * time.Second
)

var errNoAnswer = errors.New("the mail server does not answer")

// outbox sends the queued mail, one at a time. All its times are the awake clock's.
type outbox struct {
	engine *Engine
	awake  *awakeClock
	sender *mailer.Sender
	// lastKey is the agent key whose mail went last.
	lastKey string
	// outage is set while the server fails all mail, and refused holds the mail that it puts off singly.
	outage  *retry
	refused map[uint64]*retry
	// heldSince is when each mail was first seen unable to go.
	heldSince map[uint64]time.Duration
}

// retry is a passing failure, and when to try again.
type retry struct {
	cause     error
	at, pause time.Duration
}

// after keeps the pause well within retryFor, or mail queued during one would be given up untried.
func (r *retry) after(cause error, now, retryFor time.Duration) *retry {
	pause := firstRetry
	if r != nil {
		pause = max(firstRetry, min(2*r.pause, longestRetry, retryFor/4))
	}
	return &retry{cause: cause, at: now + pause, pause: pause}
}

func (r *retry) waiting(now time.Duration) bool { return r != nil && now < r.at }

func newOutbox(e *Engine, awake *awakeClock) *outbox {
	return &outbox{
		engine: e, awake: awake, sender: e.options.Account.NewSender(e.options.Now),
		refused: map[uint64]*retry{}, heldSince: map[uint64]time.Duration{},
	}
}

func (o *outbox) run(ctx context.Context) {
	defer o.sender.Close()
	queued, stop := o.engine.store.Watch(store.OutboxTopic)
	defer stop()
	ticker := time.NewTicker(o.engine.options.Tick)
	defer ticker.Stop()
	for ctx.Err() == nil {
		mail, request, empty := o.next(ctx)
		if request != nil {
			o.conclude(ctx, mail, o.send(ctx, mail, *request, ticker.C), ticker.C)
			continue
		}
		tick := ticker.C
		if empty {
			tick = nil
			clear(o.refused)
			clear(o.heldSince)
		}
		select {
		case <-ctx.Done():
		case <-queued:
		case <-tick:
			o.giveUpOverdue(ctx, o.outage != nil, o.awake.elapsed())
		}
	}
}

// next returns the mail to send now; request is nil if there is none.
func (o *outbox) next(ctx context.Context) (mail store.Mail, request *store.Request, empty bool) {
	now := o.awake.elapsed()
	err := o.engine.view(ctx, func(tx *store.Tx) error {
		if empty = tx.Totals().Unsent == 0; empty || o.outage.waiting(now) || !o.sender.Ready() {
			return nil
		}
		for mail = range tx.Outbox(o.lastKey) {
			if o.refused[mail.ID].waiting(now) {
				continue
			}
			if r, found := tx.Request(mail.RequestID); found && (r.Status != store.Pending || tx.Now().Before(r.ExpiresAt)) {
				request = &r
				break
			}
		}
		return nil
	})
	if err != nil {
		return mail, nil, false
	}
	return mail, request, empty
}

var errNotAnApprover = &mailer.SendError{Permanent: true, Err: errors.New("no longer an approver")}

// send makes one try. A silent server must not outlast mail.retry_for, so the clock is watched meanwhile.
func (o *outbox) send(ctx context.Context, mail store.Mail, request store.Request, tick <-chan time.Time) error {
	cfg := o.engine.Config()
	if o.lastKey = mail.Key; !cfg.IsApprover(mail.To) {
		return errNotAnApprover
	}
	sending, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(farewell, abandon) })()
	message, started, result := letter.Write(cfg, lifecycle.OutgoingOf(mail, request), o.engine.options.Now()), o.awake.elapsed(), make(chan error, 1)
	go func() { result <- o.sender.Send(sending, message) }()
	for {
		select {
		case err := <-result:
			if err != nil && sending.Err() != nil {
				return &mailer.SendError{AllMail: true, Err: errNoAnswer}
			}
			return err
		case <-tick:
			stalled := o.outage != nil || o.awake.elapsed()-started >= slowSend
			if o.giveUpOverdue(ctx, stalled, started); stalled && !o.held(mail) {
				abandon() // given up, or its request is settled
			}
		}
	}
}

func (o *outbox) held(mail store.Mail) bool {
	_, held := o.heldSince[mail.ID]
	return held
}

// conclude acts on the result of a try. It insists on storing one that is final, or the mail would go out again and again.
func (o *outbox) conclude(ctx context.Context, mail store.Mail, result error, tick <-chan time.Time) {
	failure, _ := errors.AsType[*mailer.SendError](result)
	if result != nil && (failure == nil || !failure.Permanent) {
		if ctx.Err() == nil {
			o.putOff(ctx, mail, result, failure == nil || failure.AllMail)
		}
		return
	}
	o.outage = nil
	delete(o.refused, mail.ID)
	maps.DeleteFunc(o.heldSince, func(id uint64, _ time.Duration) bool { return o.refused[id] == nil })
	record := func(c *change) error {
		switch {
		case result == nil:
			c.recordSent(mail)
		case failure.AllMail: // trying each in turn could get the account locked
			c.recordSendError(result)
			for _, queued := range slices.Collect(c.Outbox("")) {
				c.recordUnsent(queued, result, true)
			}
		default:
			c.recordUnsent(mail, result, true)
		}
		return nil
	}
	for o.engine.update(context.WithoutCancel(ctx), record) != nil && ctx.Err() == nil {
		<-tick
	}
}

func (o *outbox) putOff(ctx context.Context, mail store.Mail, cause error, allMail bool) {
	now, retryFor := o.awake.elapsed(), o.engine.Config().Mail.RetryFor
	o.engine.log.Warn("mail not sent; trying again", "request", mail.RequestID, "to", mail.To, "error", token.Hide(cause.Error()))
	if !o.held(mail) {
		o.heldSince[mail.ID] = now
	}
	if allMail {
		o.outage = o.outage.after(cause, now, retryFor)
		_ = o.engine.update(ctx, func(c *change) error { c.recordSendError(cause); return nil }) // for display only
	} else {
		o.outage, o.refused[mail.ID] = nil, o.refused[mail.ID].after(cause, now, retryFor)
	}
}

// giveUpOverdue fails the mail that has been unable to go for mail.retry_for.
// With allHeld, every queued mail is unable to, from since if not from earlier.
// Mail that merely waits its turn is not failing.
func (o *outbox) giveUpOverdue(ctx context.Context, allHeld bool, since time.Duration) {
	if !allHeld && len(o.refused) == 0 {
		return
	}
	var queued []store.Mail
	if o.engine.view(ctx, func(tx *store.Tx) error { queued = slices.Collect(tx.Outbox("")); return nil }) != nil {
		return
	}
	now, retryFor := o.awake.elapsed(), o.engine.Config().Mail.RetryFor
	held, overdue := map[uint64]time.Duration{}, []store.Mail(nil)
	for _, mail := range queued {
		from, known := o.heldSince[mail.ID]
		switch {
		case !allHeld && o.refused[mail.ID] == nil:
		case known && now-from >= retryFor:
			overdue = append(overdue, mail)
		case known:
			held[mail.ID] = from
		case len(o.heldSince) == 0:
			held[mail.ID] = since
		default:
			held[mail.ID] = now // queued in mid-outage
		}
	}
	if len(overdue) > 0 && o.engine.update(ctx, func(c *change) error {
		for _, mail := range overdue {
			c.recordUnsent(mail, o.causeFor(mail), false)
		}
		return nil
	}) != nil {
		return
	}
	o.heldSince = held
	maps.DeleteFunc(o.refused, func(id uint64, _ *retry) bool { _, still := held[id]; return !still })
}

func (o *outbox) causeFor(mail store.Mail) error {
	for _, r := range []*retry{o.refused[mail.ID], o.outage} {
		if r != nil {
			return r.cause
		}
	}
	return errNoAnswer
}
