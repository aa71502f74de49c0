package metrics

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
)

// State is what the store says at one scrape. The zero value is a store that cannot be read.
type State struct {
	readable   bool
	health     service.Health
	grants     int
	oldestWait time.Duration
}

// Read looks at the store as an admin. A failure is a state like any other, which the service has logged.
func Read(ctx context.Context, s *service.Service, admin auth.Caller) State {
	health, err := s.Health(ctx)
	if err != nil {
		return State{}
	}
	grants, grantsErr := s.Grants(ctx, admin)
	oldest, _, listErr := s.List(ctx, admin, wire.Query{Status: wire.StatusPending, Limit: 1})
	state := State{readable: grantsErr == nil && listErr == nil, health: health, grants: len(grants)}
	if len(oldest) > 0 {
		state.oldestWait = max(health.Now.Sub(oldest[0].CreatedAt), 0)
	}
	return state
}

func (s State) write(w io.Writer, started time.Time) {
	h := s.health
	gauge(w, "mayi_ready", "1 while /readyz says so.", oneIf(s.readable && h.NotReady() == ""))
	gauge(w, "mayi_store_up", "0 if the store cannot be read or written.", oneIf(s.readable && !h.WriteFailed))
	if !s.readable {
		return // the rest is unknown, which is not zero
	}
	gauge(w, "mayi_pending_requests", "Requests that wait for a person.", float64(h.Pending))
	gauge(w, "mayi_oldest_pending_age_seconds", "How long the oldest of them has waited.", s.oldestWait.Seconds())
	gauge(w, "mayi_grants", "Live grants.", float64(s.grants))
	gauge(w, "mayi_mail_queue_depth", "Mails that wait to be sent.", float64(h.Unsent))
	gauge(w, "mayi_mail_send_failing", "1 if the last try to send failed.", oneIf(h.SendCause != nil))
	gauge(w, "mayi_inbox_login_refused", "1 while the mail server refuses the inbox login.", oneIf(h.LoginRefused))
	gauge(w, "mayi_inbox_read_age_seconds", "Time since the inbox was last read or, if it never was, since the daemon started.",
		max(h.Now.Sub(cmp.Or(h.InboxReadAt, started)), 0).Seconds())
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
