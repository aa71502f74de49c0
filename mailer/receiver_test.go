package mailer

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"
)

// recorder is a Receiver that writes down what it is told.
type recorder struct {
	since     time.Time
	expecting bool
	// before is called with the name of each method that can fail, and can make it.
	before func(method string) error

	t       *testing.T
	watcher *Watcher
	stop    func()

	mu         sync.Mutex
	cursors    map[string]Cursor
	advances   int
	deliveries []Delivery
	reads      int
	failures   []error
}

// pending is a recorder for a request made a moment ago.
func pending() *recorder { return &recorder{since: time.Now().Add(-time.Minute), expecting: true} }

func watch(t *testing.T, a *Account, r *recorder) *recorder {
	if r.cursors == nil {
		r.cursors = map[string]Cursor{}
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	r.t, r.watcher, r.stop = t, a.NewWatcher(r, slog.New(slog.DiscardHandler)), func() { cancel(); running.Wait() }
	running.Go(func() { r.watcher.Run(ctx) })
	t.Cleanup(r.stop)
	return r
}

func (r *recorder) call(method string, effect func()) error {
	if r.before != nil {
		if err := r.before(method); err != nil {
			return err
		}
	}
	r.locked(effect)
	return nil
}

func (r *recorder) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *recorder) Cursor(_ context.Context, folder string) (c Cursor, ok bool, err error) {
	err = r.call("Cursor", func() { c, ok = r.cursors[folder] })
	return c, ok, err
}

func (r *recorder) Since(context.Context) (time.Time, error) {
	return r.since, r.call("Since", func() {})
}

func (r *recorder) Deliver(_ context.Context, d Delivery) error {
	return r.call("Deliver", func() { r.deliveries = append(r.deliveries, d) })
}

func (r *recorder) Advance(_ context.Context, folder string, c Cursor) error {
	return r.call("Advance", func() { r.cursors[folder] = c; r.advances++ })
}

func (*recorder) Refuses(Delivery) bool { return true }

func (r *recorder) Expecting() bool { return r.expecting }

func (r *recorder) Report(err error) {
	r.locked(func() {
		if err != nil {
			r.failures = append(r.failures, err)
		} else {
			r.reads++
		}
	})
}

func (r *recorder) await(what string, holds func() bool) {
	r.t.Helper()
	defer func() {
		if r.t.Failed() {
			r.locked(func() {
				r.t.Logf("%d deliveries; last failures: %v", len(r.deliveries), r.failures[max(0, len(r.failures)-3):])
			})
		}
	}()
	waitUntil(r.t, what, func() (ok bool) {
		r.locked(func() { ok = holds() })
		return ok
	})
}

func (r *recorder) awaitFailure() (first error) {
	r.t.Helper()
	r.await("a failure is reported", func() bool { return len(r.failures) > 0 })
	r.locked(func() { first = r.failures[0] })
	return first
}

// awaitRead asks for a look and waits for a report of success.
func (r *recorder) awaitRead() {
	r.t.Helper()
	var before int
	r.locked(func() { before = r.reads })
	r.watcher.Check()
	r.await("a look is reported", func() bool { return r.reads > before })
}

// expect waits until all that has been delivered is exactly these texts. A skipped message reads "skipped".
func (r *recorder) expect(want ...string) {
	r.t.Helper()
	r.await("the mail is delivered", func() bool { return len(r.deliveries) >= len(want) })
	var got []string
	r.locked(func() {
		for _, d := range r.deliveries {
			if d.Skipped.Code != "" {
				got = append(got, "skipped"+string(d.Raw))
			} else {
				got = append(got, string(d.Raw))
			}
		}
	})
	if !slices.Equal(got, want) {
		r.t.Fatalf("got %d: %.20q, want %d: %.20q", len(got), got[:min(9, len(got))], len(want), want[:min(9, len(want))])
	}
}

func (r *recorder) expectCursor(folder string, want Cursor) {
	r.t.Helper()
	r.await("the cursor is saved", func() bool { return r.cursors[folder] == want })
}

func (r *recorder) expectNoFailure() {
	r.t.Helper()
	r.locked(func() {
		if len(r.failures) > 0 {
			r.t.Errorf("failures were reported: %v", r.failures)
		}
	})
}
