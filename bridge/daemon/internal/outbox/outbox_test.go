package outbox

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// post is a queue, and a server that refuses mail to "bad".
type post struct {
	queued        []store.Mail
	failure       *mailer.SendError
	tries         int
	sent, givenUp int
}

func (p *post) Config() *config.Config                                  { return config.Default() }
func (p *post) Location() *time.Location                                { return time.UTC }
func (p *post) WatchOutbox() (<-chan struct{}, func())                  { return nil, func() {} }
func (p *post) QueuedMail(context.Context) ([]store.Mail, error)        { return slices.Clone(p.queued), nil }
func (p *post) SendingFails(context.Context, store.Cause, string) error { return nil }
func (p *post) LoginWorks(context.Context) error                        { return nil }
func (p *post) Written(context.Context, store.Mail, []string) error     { return nil }
func (p *post) Ready() bool                                             { return true }
func (p *post) Probe(context.Context) error                             { return nil }

func (p *post) NextMail(_ context.Context, _ string, choose func(store.Mail) (bool, bool)) (*lifecycle.Outgoing, bool, error) {
	for _, mail := range p.queued {
		if take, goOn := choose(mail); take {
			return &lifecycle.Outgoing{Mail: mail, Request: lifecycle.SnapshotOf(store.Request{}), Token: "t"}, false, nil
		} else if !goOn {
			break
		}
	}
	return nil, len(p.queued) == 0, nil
}

func (p *post) MailSent(_ context.Context, sent store.Mail) error {
	p.queued, p.sent = slices.DeleteFunc(p.queued, func(mail store.Mail) bool { return mail == sent }), p.sent+1
	return nil
}

func (p *post) GiveUp(_ context.Context, failures map[store.Mail]lifecycle.Failure) error {
	p.queued = slices.DeleteFunc(p.queued, func(mail store.Mail) bool { _, failed := failures[mail]; return failed })
	p.givenUp += len(failures)
	return nil
}

func (p *post) Send(_ context.Context, m mailer.Message) error {
	if m.To != "bad" {
		return nil
	}
	p.tries++
	return p.failure
}

func TestFailuresAreRetriedAtAPaceAndThenGivenUp(t *testing.T) {
	for name, c := range map[string]struct {
		failure         mailer.SendError
		mostTries, sent int
	}{
		"a 450 for twenty mails": {mailer.SendError{}, 60, 1},
		"a 550 for each":         {mailer.SendError{Permanent: true}, 20, 1},
		"an outage":              {mailer.SendError{AllMail: true}, 15, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			c.failure.Err = errors.New(name)
			p, began := &post{failure: &c.failure}, time.Now()
			for id := range uint64(20) {
				p.queued = append(p.queued, store.Mail{ID: id + 1, Kind: store.MailRequest, To: "bad"})
			}
			p.queued = append(p.queued, store.Mail{ID: 21, Kind: store.MailRequest, To: "good"})
			ctx, cancel := context.WithTimeout(t.Context(), p.Config().Mail.RetryFor+10*time.Second)
			defer cancel()
			Run(ctx, Options{Queue: p, Sender: p, Log: slog.New(slog.DiscardHandler), Now: time.Now, Uptime: func() time.Duration { return time.Since(began) }, Tick: 100 * time.Millisecond})
			if p.tries > c.mostTries || p.sent != c.sent || p.givenUp != 21-c.sent {
				t.Errorf("%s: %d tries, %d sent, %d given up", name, p.tries, p.sent, p.givenUp)
			}
		})
	}
}
