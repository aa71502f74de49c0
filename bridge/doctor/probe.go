package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/mailer"
)

const probePoll = 2 * time.Second

var errNoMail = errors.New("nothing came")

// probe sends one mail, and watches the mailbox for whatever carries its code.
//
// A running daemon reads the same mailbox, unharmed: neither changes it, the probe is marked as
// mayi's own, and its code is not shaped like a request's token, so a reply to it decides nothing.
type probe struct {
	code     string
	banners  []*regexp.Regexp
	arrivals chan arrival
	looks    chan error // the latest report
	sent     atomic.Pointer[time.Time]
}

type arrival struct {
	mailer.Received
	folder string
	raw    []byte
}

func (e *exam) newProbe() *probe {
	return &probe{code: "check-" + strings.ToLower(rand.Text()[:16]), banners: e.settings.Replies.Banners, arrivals: make(chan arrival), looks: make(chan error, 1)}
}

// run sends the mail, with the code in all the places that a request has its token, and returns the first arrival that is wanted.
func (p *probe) run(ctx context.Context, account *mailer.Account, m mailer.Message, wait time.Duration, wanted func(arrival) bool) (arrival, error) {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watcher := account.NewWatcher(p, slog.New(slog.DiscardHandler))
	watching.Go(func() { watcher.Run(ctx) })

	// The first look finds the end of each folder, and the mail must come after that.
	select {
	case err := <-p.looks:
		if err != nil {
			return arrival{}, err
		}
	case <-ctx.Done():
		return arrival{}, ctx.Err()
	}
	m.FromName, m.Mark, m.MessageID = "mayi", "doctor", p.messageID(m.From)
	m.Subject += " [" + p.code + "]"
	m.Text = mailer.OwnMark + m.Text + "\n[" + p.code + "]\n" // as a letter begins and ends
	p.sent.Store(new(time.Now()))
	sender := account.NewSender(time.Now)
	err := sender.Send(ctx, m)
	sender.Close()
	if err != nil {
		return arrival{}, err
	}
	watcher.Check()
	return p.await(ctx, wait, wanted)
}

func (p *probe) messageID(from string) string { return p.code + from[strings.LastIndex(from, "@"):] }

func (p *probe) await(ctx context.Context, wait time.Duration, wanted func(arrival) bool) (arrival, error) {
	var unreadable error
	for timeout := time.After(wait); ; {
		select {
		case mail := <-p.arrivals:
			if wanted(mail) {
				return mail, nil
			}
		case unreadable = <-p.looks:
		case <-timeout:
			if unreadable != nil {
				return arrival{}, unreadable
			}
			return arrival{}, fmt.Errorf("%w within %v", errNoMail, wait)
		case <-ctx.Done():
			return arrival{}, ctx.Err()
		}
	}
}

func (p *probe) Deliver(ctx context.Context, d mailer.Delivery) error {
	if received, err := mailer.Read(d.Raw, p.banners); err == nil && strings.Contains(strings.ToLower(received.Searchable), p.code) {
		select {
		case p.arrivals <- arrival{received, d.Folder, d.Raw}:
		case <-ctx.Done():
		}
	}
	return nil
}

func (p *probe) Report(err error) {
	select {
	case <-p.looks:
	default:
	}
	p.looks <- err
}

func (*probe) Cursor(context.Context, string) (mailer.Cursor, bool, error) {
	return mailer.Cursor{}, false, nil
}

func (*probe) Advance(context.Context, string, mailer.Cursor) error { return nil }

func (*probe) Expecting() bool { return true }

// Refuses holds nothing back, since no order of arrival matters here.
func (*probe) Refuses(mailer.Delivery) bool { return true }

// Since is zero until the mail is sent. After that, a Junk folder that appears must be read from its start.
func (p *probe) Since(context.Context) (time.Time, error) {
	if sent := p.sent.Load(); sent != nil {
		return *sent, nil
	}
	return time.Time{}, nil
}
