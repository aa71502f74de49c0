package console

import (
	"io"
	"net/http"
	"time"
)

const (
	// heartbeat is how often a stream shows that it is alive, and checks that its login is. live.js knows it too.
	heartbeat = 2 * time.Second
	// liveGap spaces the events of a busy queue.
	liveGap = 250 * time.Millisecond
)

// live sends an event at once, and whenever the queue has changed, or the session of the one request named.
// The page then fetches itself, so nothing is rendered twice. Each heartbeat carries the mail warning.
func (v *visit) live() {
	changed, stop := v.service.WatchQueue()
	defer stop()
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	ctx, id := v.r.Context(), v.r.URL.Query().Get("request")
	var seen string
	for news := true; v.r.Method == http.MethodGet; {
		if _, err := v.service.LoggedIn(ctx, v.login); err != nil {
			return
		}
		if news && id != "" {
			version, err := v.service.Version(ctx, v.user, id)
			if err != nil {
				return
			}
			news, seen = version != seen, version
		}
		if v.sendEvent(news) != nil {
			return
		}
		time.Sleep(liveGap)
		select {
		case <-changed:
			news = true
		case <-beat.C:
			news = false
		case <-ctx.Done():
			return
		case <-v.stopping.Done():
			return
		}
	}
}

func (v *visit) sendEvent(news bool) error {
	event := "data: changed\n\n"
	if !news {
		health, err := v.service.Health(v.r.Context())
		if err != nil {
			return err
		}
		event = "event: alive\ndata: " + v.mailFault(health) + "\n\n"
	}
	response := http.NewResponseController(v.w)
	_ = response.SetWriteDeadline(time.Now().Add(10 * heartbeat)) // a writer without deadlines still works
	if _, err := io.WriteString(v.w, event); err != nil {
		return err
	}
	return response.Flush()
}
