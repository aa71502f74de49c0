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
	// shareBytes bounds the bodies, responses and pages that one key has in work. Each counts as at least leastBytes,
	// which also bounds how many of its writes can stand before another key's.
	shareBytes = 8 * wire.MaxBody
	leastBytes = 64 << 10
	// shareWait is how long a call waits for room in its key's share.
	shareWait = 5 * time.Second
)

// share is what one key may use of the daemon, so that a key that floods or stalls holds up only itself.
type share struct {
	calls atomic.Int32
	bytes *semaphore.Weighted
}

type shares struct {
	mu    sync.Mutex
	byKey map[string]*share
}

func (s *shares) of(key string) *share {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey = map[string]*share{}
	}
	if s.byKey[key] == nil {
		s.byKey[key] = &share{bytes: semaphore.NewWeighted(shareBytes)}
	}
	return s.byKey[key]
}

func errBusy() error {
	return &wire.Error{
		Code: wire.CodeTooManyRequests, Message: "too many calls at once",
		Detail: "this key is using all of its share of the daemon", Suggestion: "Let some calls finish, then try again.",
	}
}

func (s *share) enter() error {
	if s.calls.Add(1) > maxCalls {
		s.leave()
		return errBusy()
	}
	return nil
}

func (s *share) leave() { s.calls.Add(-1) }

// reserve takes room for size bytes from the key's share, until release.
func (x *exchange) reserve(size int64) error {
	size = max(size, leastBytes)
	if !x.share.bytes.TryAcquire(size) {
		ctx, cancel := context.WithTimeout(x.r.Context(), shareWait)
		defer cancel()
		if x.share.bytes.Acquire(ctx, size) != nil {
			return errBusy()
		}
	}
	x.reserved += size
	return nil
}

// awaitRoom takes room for reading stored requests, whose size is not known until
// they are read. It is for calls already accepted, and so waits as long as ctx lets it.
func (x *exchange) awaitRoom(ctx context.Context) error {
	if err := x.share.bytes.Acquire(ctx, wire.MaxBody); err != nil {
		return err
	}
	x.reserved += wire.MaxBody
	return nil
}

func (x *exchange) release() {
	if x.reserved > 0 {
		x.share.bytes.Release(x.reserved)
		x.reserved = 0
	}
}
