package metrics

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/store"
)

// writeState writes what the store says now. A failure to read it is a state like any other, which the service has logged.
func (m *Meter) writeState(ctx context.Context, w io.Writer, s *service.Service, viewer auth.Caller) {
	var grants []store.Grant
	var oldest time.Time
	h, err := s.Health(ctx)
	if err == nil {
		grants, err = s.Grants(ctx, viewer)
	}
	if err == nil {
		oldest, err = s.OldestPending(ctx)
	}
	gauge(w, "mayi_ready", "1 while /readyz says so.", oneIf(err == nil && h.NotReady() == ""))
	gauge(w, "mayi_store_up", "0 if the store cannot be read or written.", oneIf(err == nil && !h.WriteFailed))
	if err != nil {
		return // the rest is unknown, which is not zero
	}
	gauge(w, "mayi_pending_requests", "Requests that wait for a person.", float64(h.Pending))
	gauge(w, "mayi_oldest_pending_age_seconds", "How long the oldest of them has waited.", max(h.Now.Sub(cmp.Or(oldest, h.Now)), 0).Seconds())
	gauge(w, "mayi_grants", "Live grants.", float64(len(grants)))
	gauge(w, "mayi_mail_queue_depth", "Mails that wait to be sent.", float64(h.Unsent))
	gauge(w, "mayi_mail_send_failing", "1 if the last try to send failed.", oneIf(h.SendCause != nil))
	gauge(w, "mayi_inbox_login_refused", "1 while the mail server refuses the inbox login.", oneIf(h.LoginRefused))
	gauge(w, "mayi_inbox_read_age_seconds", "Time since the inbox was last read or, if it never was, since the daemon started.",
		max(h.Now.Sub(cmp.Or(h.InboxReadAt, m.started)), 0).Seconds())
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
