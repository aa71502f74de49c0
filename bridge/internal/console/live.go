package console

import (
	"io"
	"net/http"
	"time"
)

const (
	// liveCheck is how often an idle stream shows that it is alive, and checks that its session is.
	liveCheck = 10 * time.Second
	// liveGap spaces the events of a busy queue.
	liveGap = 250 * time.Millisecond
)

// live sends an empty event at once, and whenever the queue, or the one request named, has changed.
// The page then fetches itself, so nothing is rendered twice.
func (v *visit) live() {
	changed, stop := v.engine.WatchQueue()
	defer stop()
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	check := time.NewTicker(liveCheck)
	defer check.Stop()
	ctx, id := v.r.Context(), v.r.URL.Query().Get("request")
	var seen time.Time
	for news := true; v.r.Method == http.MethodGet; {
		if _, err := v.engine.Session(ctx, v.session); err != nil {
			return
		}
		if news && id != "" {
			request, err := v.engine.Get(ctx, v.admin, id)
			if err != nil {
				return
			}
			news, seen = !request.UpdatedAt.Equal(seen), request.UpdatedAt
		}
		if v.sendEvent(news) != nil {
			return
		}
		time.Sleep(liveGap)
		select {
		case <-changed:
			news = true
		case <-check.C:
			news = false
		case <-ctx.Done():
			return
		case <-v.stopping.Done():
			return
		}
	}
}

func (v *visit) sendEvent(news bool) error {
	event := ":\n\n"
	if news {
		event = "data: changed\n\n"
	}
	response := http.NewResponseController(v.w)
	_ = response.SetWriteDeadline(time.Now().Add(2 * liveCheck)) // a writer without deadlines still works
	if _, err := io.WriteString(v.w, event); err != nil {
		return err
	}
	return response.Flush()
}
