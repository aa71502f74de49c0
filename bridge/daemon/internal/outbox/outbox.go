// Package outbox sends the queued mail, one at a time. It tries again while a failure
// may pass, and gives a mail up after mail.retry_for of the daemon's running time.
package outbox

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/letter"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

const (
	// slowSend is how long a mail may take before those behind it count as held up too.
	slowSend = 500 * time.Millisecond
	// shutdownGrace lets a mail that is under way at shutdown finish, so that it is not sent again.
	shutdownGrace = 2 * time.Second
)

// Queue is the part of the service that the outbox uses.
type Queue interface {
	Config() *config.Config
	Location() *time.Location
	WatchOutbox() (queued <-chan struct{}, stop func())
	NextMail(ctx context.Context, lastKey string, choose func(store.Mail) (take, goOn bool)) (next *lifecycle.Outgoing, empty bool, err error)
	QueuedMail(context.Context) ([]store.Mail, error)
	Written(ctx context.Context, mail store.Mail, lines []string) error
	MailSent(context.Context, store.Mail) error
	GiveUp(context.Context, map[store.Mail]lifecycle.Failure) error
	SendingFails(ctx context.Context, cause store.Cause, to string) error
	LoginWorks(context.Context) error
}

// Sender is a [mailer.Sender].
type Sender interface {
	Ready() bool
	Send(context.Context, mailer.Message) error
	Probe(context.Context) error
}

// Options is what an outbox is made of.
type Options struct {
	Queue  Queue
	Sender Sender
	Log    *slog.Logger
	// Now dates the mail. Uptime is how long the daemon has run, and times all else.
	Now    func() time.Time
	Uptime func() time.Duration
	// Tick is how often the clock is read.
	Tick time.Duration
	// Recheck has the login tried at once, because the store says that sending worked before.
	Recheck bool
}

type outbox struct {
	Options
	retries
	// lastKey is the agent key whose mail went last.
	lastKey string
	// probe is set while the login is to be tried with no mail, so that the health follows a repair.
	probe *pause
}

// Run sends until ctx ends.
func Run(ctx context.Context, options Options) {
	o := &outbox{Options: options, retries: newRetries()}
	if o.Recheck {
		o.probe = &pause{}
	}
	queued, stop := o.Queue.WatchOutbox()
	defer stop()
	ticker := time.NewTicker(o.Tick)
	defer ticker.Stop()
	for ctx.Err() == nil {
		mail, empty := o.next(ctx)
		if mail != nil {
			o.conclude(ctx, mail.Mail, o.send(ctx, *mail, ticker.C), ticker.C)
			continue
		}
		tick := ticker.C
		if empty {
			o.forgetMail()
			if o.tryLogin(ctx, queued) {
				continue
			}
		}
		if empty && o.probe == nil {
			tick = nil
		}
		select {
		case <-ctx.Done():
		case <-queued:
		case <-tick:
			o.giveUpOverdue(ctx, o.outage != nil && !empty, o.Uptime())
		}
	}
}

// next returns the mail to send now, or nil.
func (o *outbox) next(ctx context.Context) (mail *lifecycle.Outgoing, empty bool) {
	now, paced := o.Uptime(), !o.Sender.Ready()
	retry := o.nextRetry(now)
	mail, empty, _ = o.Queue.NextMail(ctx, o.lastKey, func(mail store.Mail) (take, goOn bool) { // a failure is logged
		switch {
		case o.outage.waiting(now):
			return false, false
		case o.refused[mail.ID] != nil:
			return mail.ID == retry && !paced, true
		case paced: // the person who is asked to confirm has the phone in their hand, and these come first
			return mail.Kind == store.MailConfirm, mail.Kind == store.MailConfirm
		}
		return true, true
	})
	return mail, empty
}

// send makes one try. A silent server must not outlast mail.retry_for, so the clock is watched meanwhile.
func (o *outbox) send(ctx context.Context, mail lifecycle.Outgoing, tick <-chan time.Time) error {
	o.lastKey = mail.Key
	if mail.Unwanted {
		return errUnwanted
	}
	sending, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, abandon) })()
	message := letter.Write(o.Queue.Config(), mail, o.Now().In(o.Queue.Location()))
	_ = o.Queue.Written(ctx, mail.Mail, message.Lines()) // the store has logged why, and a reply can still be read by its marks
	started, result := o.Uptime(), make(chan error, 1)
	go func() { result <- o.Sender.Send(sending, message) }()
	for {
		select {
		case err := <-result:
			if err != nil && sending.Err() != nil {
				return errSilent
			}
			return err
		case <-tick:
			stalled := o.outage != nil || o.Uptime()-started >= slowSend
			o.giveUpOverdue(ctx, stalled, started)
			if stalled && !o.isHeld(mail.Mail) {
				abandon() // given up, or its request is settled
			}
		}
	}
}

// conclude acts on the result of a try. It insists on storing one that is final, or the mail would go out again and again.
func (o *outbox) conclude(ctx context.Context, mail store.Mail, result error, tick <-chan time.Time) {
	failure := asSendError(result)
	if failure != nil && ctx.Err() == nil {
		o.noteFailure(ctx, mail, failure)
	}
	if failure != nil && !failure.Permanent {
		o.putOff(mail, failure, o.Uptime(), o.Queue.Config().Mail.RetryFor)
		return
	}
	o.forget(mail)
	for o.storeResult(context.WithoutCancel(ctx), mail, failure) != nil && ctx.Err() == nil {
		<-tick
	}
}

func (o *outbox) storeResult(ctx context.Context, mail store.Mail, failure *mailer.SendError) (err error) {
	if failure == nil {
		o.probe = nil
		return o.Queue.MailSent(ctx, mail)
	}
	mails := []store.Mail{mail}
	if failure.AllMail { // trying each in turn could get the account locked
		mails, err = o.Queue.QueuedMail(ctx)
	}
	if err != nil {
		return err
	}
	failed := map[store.Mail]lifecycle.Failure{}
	for _, mail := range mails {
		failed[mail] = failureOf(failure)
	}
	return o.Queue.GiveUp(ctx, failed)
}

// noteFailure tells the log and the health. Only the display depends on the latter.
func (o *outbox) noteFailure(ctx context.Context, mail store.Mail, failure *mailer.SendError) {
	if !failure.Permanent {
		o.Log.Warn("mail not sent; trying again", "request", mail.RequestID, "to", mail.To, "error", token.Hide(failure.Error()))
	}
	if errors.Is(failure, errUnwanted) || CauseOf(failure).Code == mailer.CodeTooLarge {
		return // nothing is wrong with the mail servers
	}
	to := mail.To
	if failure.AllMail {
		to = ""
	}
	o.probe = nil
	if failure.AtLogin {
		o.probe = (*pause)(nil).next(o.Uptime(), firstProbe, longestProbe)
	}
	_ = o.Queue.SendingFails(ctx, CauseOf(failure), to)
}

// tryLogin logs in if that is due. It gives way to mail that is queued meanwhile, and reports whether any was.
func (o *outbox) tryLogin(ctx context.Context, queued <-chan struct{}) (interrupted bool) {
	if o.probe == nil || o.probe.waiting(o.Uptime()) {
		return false
	}
	probing, abandon := context.WithCancel(ctx)
	defer abandon()
	result := make(chan error, 1)
	go func() { result <- o.Sender.Probe(probing) }()
	select {
	case <-queued:
		abandon()
		<-result
		return true
	case err := <-result:
		switch {
		case ctx.Err() != nil:
		case err == nil:
			o.probe, o.outage = nil, nil
			_ = o.Queue.LoginWorks(ctx)
		default:
			o.probe = o.probe.next(o.Uptime(), firstProbe, longestProbe)
			_ = o.Queue.SendingFails(ctx, CauseOf(err), "")
		}
		return false
	}
}

// giveUpOverdue fails the mail that has been unable to go for mail.retry_for.
// With allHeld, every queued mail is unable to, from since if not from earlier.
func (o *outbox) giveUpOverdue(ctx context.Context, allHeld bool, since time.Duration) {
	if !allHeld && len(o.refused) == 0 {
		return
	}
	queued, err := o.Queue.QueuedMail(ctx)
	if err != nil {
		return
	}
	held, overdue := o.sortOut(queued, allHeld, since, o.Uptime(), o.Queue.Config().Mail.RetryFor)
	if len(overdue) == 0 || o.Queue.GiveUp(ctx, overdue) == nil {
		o.keepOnly(held)
	}
}
