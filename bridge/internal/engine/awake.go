package engine

import (
	"context"
	"sync"
	"time"
)

// longestWakingGap is far above the tick: a longer silence was sleep, a frozen process or a step of the clock.
const longestWakingGap = 2 * time.Second

// awakeClock counts only the time in which the daemon ran, so that downtime and
// sleep do not use up mail.retry_for. It also knows when the daemon was last
// unable to hear a reply, which the store cannot: nothing is written at such times.
type awakeClock struct {
	now   func() time.Time
	mu    sync.Mutex
	last  time.Time
	total time.Duration
	// interruptedAt is when the daemon last woke from sleep, or found the store failing.
	interruptedAt time.Time
}

// run reads the clock every tick. It waits for nothing else, so a slow disk is not taken for sleep.
func (a *awakeClock) run(ctx context.Context, tick time.Duration) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			a.elapsed()
		case <-ctx.Done():
			return
		}
	}
}

func (a *awakeClock) elapsed() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.advance()
	return a.total
}

func (a *awakeClock) advance() {
	now := a.now()
	if gap := now.Sub(a.last); gap > 0 && gap <= longestWakingGap {
		a.total += gap
	}
	// Round(0) gives the wall clock: the monotonic one stands still while a machine is suspended.
	if now.Round(0).Sub(a.last) > longestWakingGap {
		a.interruptedAt = now
	}
	a.last = now
}

func (a *awakeClock) interrupt() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.interruptedAt = a.now()
}

// interruptedWithin takes a span and not a moment, because the store's clock may differ from this one.
func (a *awakeClock) interruptedWithin(span time.Duration) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.advance()
	since := a.last.Sub(a.interruptedAt)
	return since >= 0 && since < span
}
