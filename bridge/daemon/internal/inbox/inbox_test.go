package inbox

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// records keeps what it receives. The methods that it lacks are not called.
type records struct {
	Records
	received []lifecycle.Incoming
}

func (r *records) Stale(context.Context) (bool, error)                            { return false, nil }
func (r *records) Letter(context.Context, []string) ([]string, error)             { return nil, nil }
func (r *records) InboxRead(context.Context) error                                { return nil }
func (r *records) InboxFails(context.Context, store.Cause, bool, time.Time) error { return nil }

func (r *records) Config() *config.Config {
	cfg := config.Default()
	cfg.Approvers = []string{"alice@example.com"}
	return cfg
}

func (r *records) Receive(_ context.Context, m lifecycle.Incoming) error {
	r.received = append(r.received, m)
	return nil
}

func TestWhatEachMessageComesTo(t *testing.T) {
	subject := "Subject: Re: x [" + token.New() + "]\r\n"
	const alice = "From: alice@example.com\r\n"
	for name, c := range map[string]struct {
		raw      string
		cut      bool
		want     string
		mayAllow bool
	}{
		"a yes":             {alice + subject + "\r\nyes", false, "reply", true},
		"a no":              {alice + subject + "\r\nno", false, "reply", false},
		"a stranger's":      {"From: eve@example.com\r\n" + subject + "\r\nno", false, "distrusted", false},
		"forged":            {"Authentication-Results: mx; dmarc=fail\r\n" + alice + subject + "\r\nno", false, "distrusted", false},
		"a vacation notice": {"Auto-Submitted: auto-replied\r\n" + alice + subject + "\r\naway", false, "automatic", false},
		"other mail":        {"From: eve@example.com\r\n\r\nyes", false, "", false},
		"a no with a video": {alice + subject + "\r\nno", true, "partial", false},
	} {
		r := new(records)
		in, delivery := New(Options{Records: r, Uptime: func() time.Duration { return 0 }}), mailer.Delivery{Raw: []byte(c.raw)}
		if c.cut {
			delivery = mailer.Delivery{Start: delivery.Raw, Skipped: mailer.Finding{Code: "inbox.too_large"}}
		}
		err, got := in.Deliver(t.Context(), delivery), ""
		for _, m := range r.received {
			switch {
			case m.Class != mailer.ClassReply:
				got = "automatic"
			case m.Distrust != nil:
				got = "distrusted"
			case m.Partial:
				got = "partial"
			default:
				got = "reply"
			}
		}
		if err != nil || got != c.want || in.Refuses(delivery) == c.mayAllow {
			t.Errorf("%s: %q, refuses %t, %v", name, got, in.Refuses(delivery), err)
		}
	}
}

func TestTheInboxIsDownOnlyAfterItsRetries(t *testing.T) {
	var uptime time.Duration
	r := new(records)
	in := New(Options{Records: r, Uptime: func() time.Duration { return uptime }, Log: slog.New(slog.DiscardHandler)})
	for i, c := range []struct {
		failure error
		down    bool
	}{{nil, false}, {errors.New("no"), false}, {errors.New("no"), true}, {nil, false}} {
		uptime += r.Config().Mail.RetryFor
		if in.Report(c.failure); in.Down() != c.down {
			t.Errorf("report %d: down is %t", i, in.Down())
		}
	}
}
