// Package uptime counts only the time in which the daemon ran, so that downtime and sleep
// do not use up mail.retry_for. It also knows when the daemon was last unable to read a
// reply, which the store cannot: nothing is written at such times.
package uptime

import (
	"sync"
	"time"
)

// longestGap is far above the tick: a longer silence was sleep, a frozen process or a step of the clock.
const longestGap = 2 * time.Second

// Clock is safe for concurrent use.
type Clock struct {
	now   func() time.Time
	mu    sync.Mutex
	last  time.Time
	total time.Duration
	// interruptedAt is when the daemon last woke from sleep, or found the store failing.
	interruptedAt time.Time
}

// New returns a clock that stands at zero.
func New(now func() time.Time) *Clock { return &Clock{now: now, last: now()} }

// Elapsed is how long the daemon has run. Call it at every tick, from a loop that waits for nothing else, so that a slow disk is not taken for sleep.
func (c *Clock) Elapsed() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance()
	return c.total
}

func (c *Clock) advance() {
	now := c.now()
	gap := now.Sub(c.last)
	if gap > 0 && gap <= longestGap {
		c.total += gap
	}
	// Round(0) gives the wall clock: the monotonic one stands still while a machine is suspended.
	if now.Round(0).Sub(c.last) > longestGap {
		c.interruptedAt = now
	}
	c.last = now
}

// Interrupt notes that the daemon cannot do its work at this moment.
func (c *Clock) Interrupt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.interruptedAt = c.now()
}

// InterruptedWithin takes a span and not a moment, because the store's clock may differ from this one.
func (c *Clock) InterruptedWithin(span time.Duration) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance()
	since := c.last.Sub(c.interruptedAt)
	return since >= 0 && since < span
}
