package api

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mayi/mayi/bridge/wire"
)

const (
	// maxCalls bounds the open calls of one key, waiting ones and streams included.
	maxCalls = 16_384
	// budgetBytes bounds the bodies, responses and pages that one key has in work. Each counts as at least leastBytes,
	// which also bounds how many of its writes can stand before another key's.
	budgetBytes = 8 * wire.MaxBody
	leastBytes  = 64 << 10
	// budgetWait is how long a call waits for room in its key's budget.
	budgetWait = 5 * time.Second
)

// budget is what one key may use of the daemon, so that a key that floods or stalls holds up only itself.
type budget struct {
	calls atomic.Int32
	bytes *semaphore.Weighted
}

type budgets struct {
	mu    sync.Mutex
	byKey map[string]*budget
}

func (s *budgets) of(key string) *budget {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey[key] == nil {
		s.byKey[key] = &budget{bytes: semaphore.NewWeighted(budgetBytes)}
	}
	return s.byKey[key]
}

func errBusy() error {
	return &wire.Error{
		Code: wire.CodeTooManyRequests, Message: "too many calls at once",
		Detail: "this key is using all of its share of the daemon", Suggestion: "Let some calls finish, then try again.",
	}
}

func (s *budget) enter() error {
	if s.calls.Add(1) > maxCalls {
		s.leave()
		return errBusy()
	}
	return nil
}

func (s *budget) leave() { s.calls.Add(-1) }

// reserve takes room for size bytes from the key's budget, until release.
func (x *exchange) reserve(size int64) error {
	size = max(size, leastBytes)
	if !x.budget.bytes.TryAcquire(size) {
		ctx, cancel := context.WithTimeout(x.r.Context(), budgetWait)
		defer cancel()
		if x.budget.bytes.Acquire(ctx, size) != nil {
			return errBusy()
		}
	}
	x.reserved += size
	return nil
}

// awaitRoom takes room for reading stored requests, whose size is not known until
// they are read. It is for calls already accepted, and so waits as long as ctx lets it.
func (x *exchange) awaitRoom(ctx context.Context) error {
	if err := x.budget.bytes.Acquire(ctx, wire.MaxBody); err != nil {
		return err
	}
	x.reserved += wire.MaxBody
	return nil
}

func (x *exchange) release() {
	if x.reserved > 0 {
		x.budget.bytes.Release(x.reserved)
		x.reserved = 0
	}
}
