package api

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// keepAlive is well under the idle limits of common proxies.
const keepAlive = 10 * time.Second

// decisionEvent is the data of a permission_decision event.
type decisionEvent struct {
	ID       string `json:"id"`
	RelayKey string `json:"relay_key"`
	// Decision is one of three fixed words and never what was typed, for clients match it by bare prefix.
	Decision  string   `json:"decision"`
	DecidedBy string   `json:"decided_by"`
	Note      string   `json:"note"`
	Via       wire.Via `json:"via"`
}

func (s *Server) eventOf(r lifecycle.Snapshot) decisionEvent {
	event := decisionEvent{ID: r.ID, RelayKey: r.RelayKey, Decision: "拒绝", DecidedBy: r.DecidedBy, Note: r.Note, Via: r.Via}
	if r.Status == store.Approved {
		event.Decision = "同意"
	}
	if r.Status == store.Approved && r.Always {
		event.Decision = "一直同意"
	}
	if r.Via != wire.ViaHuman {
		event.Note = s.service.Words().Cause(r.Cause)
	}
	return event
}

func (s *Server) stream(x *exchange) error {
	var after *uint64
	if header := x.r.Header.Get("Last-Event-ID"); header != "" {
		id, err := strconv.ParseUint(header, 10, 64)
		if err != nil {
			return errInvalid("Last-Event-ID must be the id of an earlier event")
		}
		after = &id
	}
	feed, err := s.service.Follow(x.ctx(), x.caller, after)
	if err != nil {
		return err
	}
	defer feed.Close()
	x.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	x.setType("text/event-stream")
	// A failed write shows at the next flush. The id lets a client resume before its first decision.
	fmt.Fprintf(x, "event: connected\ndata: {}\nid: %d\n\n", feed.Position())
	s.relay(x, feed)
	return nil
}

// relay sends the feed until anything fails. The client then reconnects and resumes.
func (s *Server) relay(x *exchange, feed *service.Feed) {
	hold, stop := s.hold(x, longestHold)
	defer stop()
	for keepAliveAt := time.Now().Add(keepAlive); x.control.Flush() == nil && x.awaitRoom(hold) == nil; {
		settled, err := feed.Next(hold)
		x.release() // a stream that stalls must not hold up its key's calls
		switch {
		case err != nil:
			return
		case len(settled) > 0:
			s.writeEvents(x, settled)
		case time.Until(keepAliveAt) <= 0:
			keepAliveAt = time.Now().Add(keepAlive)
			fmt.Fprint(x, ": keep-alive\n\n")
		case feed.Wait(hold, time.Until(keepAliveAt)) != nil:
			return
		}
	}
}

func (s *Server) writeEvents(x *exchange, settled []lifecycle.Snapshot) {
	for _, r := range settled {
		if r.Gateway && r.Status == store.Expired {
			continue // such a client would report it as a person's refusal; its own timer says "timeout"
		}
		data, _ := json.Marshal(s.eventOf(r)) // strings always encode
		fmt.Fprintf(x, "event: permission_decision\ndata: %s\nid: %d\n\n", data, r.EventID)
	}
}
