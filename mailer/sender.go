package mailer

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/internal/smtp"

	"github.com/mayi/mayi/mailer/internal/cause"
)

// Sender submits mail over one connection, which it keeps for a while. It is for one goroutine at a time.
type Sender struct {
	account  *Account
	now      func() time.Time
	accepted []time.Time

	// resting belongs to whoever swaps it out: Send, Close or the timer.
	resting atomic.Pointer[smtp.Session]
	hangUp  *time.Timer
}

// NewSender returns a sender that paces itself by the given clock.
func (a *Account) NewSender(now func() time.Time) *Sender {
	return &Sender{account: a, now: now}
}

// Ready is false while mail.per_minute mails have been accepted in the last minute.
func (s *Sender) Ready() bool {
	s.forgetOld()
	limit := s.account.cfg.PerMinute
	return limit <= 0 || len(s.accepted) < limit
}

func (s *Sender) forgetOld() {
	now := s.now()
	for i, at := range s.accepted {
		if at.After(now) { // The clock stepped back, which must cost a minute at most.
			s.accepted[i] = now
		}
	}
	s.accepted = slices.DeleteFunc(s.accepted, func(at time.Time) bool { return now.Sub(at) >= time.Minute })
}

// Send submits the mail, whether or not the sender is Ready. Its errors are of type *SendError.
// If the connection fails at the very end, the mail may have been accepted all the same.
func (s *Sender) Send(ctx context.Context, m Message) error {
	raw, err := m.Encode()
	if err != nil {
		return &SendError{Permanent: true, Err: cause.Errorf("send.malformed", m.To, "%w", err)}
	}
	if failure := s.send(ctx, m, raw); failure != nil {
		return failure
	}
	s.forgetOld()
	s.accepted = append(s.accepted, s.now())
	return nil
}

func (s *Sender) send(ctx context.Context, m Message, raw []byte) *SendError {
	if err := ctx.Err(); err != nil {
		return sendError(s.account.cfg.SMTP, smtp.Connect, err)
	}
	if session := s.wake(); session != nil {
		// Servers drop old connections, cap their mails and let their tokens expire. Only a new one tells.
		stage, failure := s.submit(ctx, session, m, raw)
		if failure == nil || !failure.AllMail || stage == smtp.Accept || ctx.Err() != nil {
			return failure
		}
	}
	session, err := s.account.connectSMTP(ctx)
	if err != nil {
		return sendError(s.account.cfg.SMTP, smtp.Connect, err)
	}
	_, failure := s.submit(ctx, session, m, raw)
	return failure
}

// submit uses the session, and keeps it unless the failure might be the session's own. A login for each retry gets a mailbox locked.
func (s *Sender) submit(ctx context.Context, session *smtp.Session, m Message, raw []byte) (smtp.Stage, *SendError) {
	stage, err := session.Submit(ctx, config.ASCIIDomain(m.From), config.ASCIIDomain(m.To), raw, s.account.timing.accept)
	if err == nil {
		s.rest(session)
		return stage, nil
	}
	failure := sendError(s.account.cfg.SMTP, stage, err)
	if !failure.AllMail && session.Reset(ctx) == nil {
		s.rest(session)
	} else {
		session.Close()
	}
	return stage, failure
}

func (s *Sender) rest(session *smtp.Session) {
	s.resting.Store(session)
	s.hangUp = time.AfterFunc(s.account.timing.keepSMTP, func() {
		if s.resting.CompareAndSwap(session, nil) {
			session.Quit()
		}
	})
}

func (s *Sender) wake() *smtp.Session {
	if s.hangUp != nil {
		s.hangUp.Stop()
	}
	return s.resting.Swap(nil)
}

// Close ends the connection, if there is one. A later Send makes another.
func (s *Sender) Close() {
	if session := s.wake(); session != nil {
		session.Quit()
	}
}

// Probe logs in and sends nothing. Its errors are those of Send.
func (s *Sender) Probe(ctx context.Context) error {
	_, err := s.account.ProbeSMTP(ctx)
	return err
}
