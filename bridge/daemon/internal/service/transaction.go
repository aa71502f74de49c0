package service

import (
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// transaction is one of the store's, with the settings that hold during it. It is the lifecycle's World.
type transaction struct {
	*store.Tx
	service  *Service
	settings *settings
	// judged holds, by request, what was worked out before the transaction began.
	judged map[string]lifecycle.Judgement
}

// begin has large requests read without their bodies. Whatever shows or judges one calls LoadBody.
func (s *Service) begin(tx *store.Tx) *transaction {
	tx.SkipBodies()
	return &transaction{Tx: tx, service: s, settings: s.settings.Load()}
}

func (tx *transaction) Config() *config.Config { return tx.settings.Config }
func (tx *transaction) NewToken() string       { return token.New() }

func (tx *transaction) Word(cause store.Cause) string {
	return text.In(tx.settings.Language).Cause(&cause)
}

func (tx *transaction) HasAgent(name string) bool {
	return tx.settings.keys.HasAgent(name) || tx.stale()
}

func (tx *transaction) HasApprover(address, key string) bool {
	return tx.settings.MayDecide(address, key) || tx.stale()
}

func (tx *transaction) InterruptedSince(moment time.Time) bool {
	clock := tx.service.uptime.Load()
	return clock != nil && clock.InterruptedWithin(tx.Now().Sub(moment))
}

func (tx *transaction) Attended(span time.Duration) bool {
	clock := tx.service.uptime.Load()
	return clock != nil && clock.Elapsed() >= span && !clock.InterruptedWithin(span)
}

func (tx *transaction) LastAnswered(r *store.Request, limit int) (answered []store.Request) {
	if r.SessionID == "" {
		return nil
	}
	for _, id := range tx.RequestIDs(store.Filter{Key: r.Key, SessionID: r.SessionID, Status: store.Answered, NewestFirst: true}, limit) {
		earlier, _ := tx.Request(id)
		answered = append(answered, earlier)
	}
	return answered
}

// step lets move change a request, and stores the result.
func (tx *transaction) step(r *store.Request, move func(*lifecycle.Transition)) *lifecycle.Transition {
	t := lifecycle.Begin(r, tx)
	move(t)
	tx.apply(t)
	return t
}

// ifOpen lets move change a stored request, unless that has an outcome or is due one. It reports whether it did.
func (tx *transaction) ifOpen(r *store.Request, move func(*lifecycle.Transition)) (open bool) {
	tx.step(r, func(t *lifecycle.Transition) {
		if open = t.StillOpen(); open {
			move(t)
		}
	})
	return open
}

func (tx *transaction) settleIfOpen(r *store.Request, outcome lifecycle.Outcome) {
	tx.ifOpen(r, func(t *lifecycle.Transition) { t.Settle(outcome) })
}

// apply stores a transition of a request that was stored before, and all that follows from it.
func (tx *transaction) apply(t *lifecycle.Transition) {
	r := t.Request
	tx.record(t)
	if t.Settled {
		tx.editSession(r.Key, r.SessionID, func(session *store.Session) { lifecycle.CountSettled(session, r) })
	}
	if fate := tx.forward(t); fate != "" && t.Answer != nil && (t.Answer.Kind == store.AckCounted || t.Answer.Kind == store.AckGranted && fate != store.AckCounted) {
		t.Answer.Kind = fate
	}
	if t.WantsAnswer() && tx.mayAnswer(r.ID, t.Answer) {
		tx.queue(r, *t.Answer)
	}
	if len(t.Grantors) > 0 {
		tx.grant(r, t.Grantors)
	}
	if t.StopSession != nil {
		tx.stopSession(r.Key, r.SessionID, *t.StopSession)
	}
	if t.ResumedBy != "" {
		tx.editSession(r.Key, r.SessionID, liftStop)
	}
	if len(t.NewFooters) > 0 {
		tx.rememberFooters(t.FooterOf, t.NewFooters)
	}
}

// record stores a transition's request, audit entries and mail.
func (tx *transaction) record(t *lifecycle.Transition) {
	r := t.Request
	if t.Changed {
		tx.save(r)
	}
	for _, entry := range t.Audit {
		tx.auditRequest(r, entry)
	}
	if t.Settled && len(r.Voters) > 0 && !lifecycle.StillTells(r) {
		for _, unsent := range tx.MailOf(*r) {
			if lifecycle.Asks(unsent.Kind) {
				tx.DeleteMail(unsent)
			}
		}
	}
	for _, mail := range t.Mail {
		tx.queue(r, mail)
	}
	if t.Settled && tx.service.onOutcome != nil {
		settled := lifecycle.SnapshotOf(*r)
		tx.AfterCommit(func() { tx.service.onOutcome(settled) })
	}
}

// save stores a request, with no token in what its causes quote.
func (tx *transaction) save(r *store.Request) {
	if r.EventID == 0 { // it is not yet stored as settled
		r.Cause, r.IgnoredCause = withoutTokens(r.Cause), withoutTokens(r.IgnoredCause)
		for i := range r.Voters {
			r.Voters[i].LostCause = withoutTokens(r.Voters[i].LostCause)
		}
	}
	r.UpdatedAt = tx.Now()
	tx.SaveRequest(r)
}

// withoutTokens is for a cause that quotes a server or a mail. It also masks each quotation, and keeps it short.
func withoutTokens(cause *store.Cause) *store.Cause {
	return cause.Rewrite(func(quoted string) string { return display.Excerpt(token.Hide(quoted), 400) })
}

func (tx *transaction) queue(r *store.Request, mail store.Mail) {
	mail.RequestID, mail.Key = r.ID, r.Key
	tx.QueueMail(mail)
}

// find returns a request that the caller may see. Another key's is simply not there.
func (tx *transaction) find(caller auth.Caller, id string) (store.Request, error) {
	if store.ValidID(id) {
		r, found := tx.Request(id)
		if found && caller.Sees(r.Key) {
			return r, nil
		}
	}
	return store.Request{}, errNotFound("request", "Check the id with `mayi list`. Settled requests are kept for store.retention.")
}
