package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

// together commits changes as one group, and returns their answers.
func together(s *Store, applies ...func(*Tx) error) (answers []error) {
	var group []*queuedUpdate
	for _, apply := range applies {
		group = append(group, &queuedUpdate{apply: apply, done: make(chan error, 1)})
	}
	s.commit(slices.Clone(group), false)
	for _, c := range group {
		answers = append(answers, <-c.done)
	}
	return answers
}

func asking(name string, result error) func(*Tx) error {
	return func(tx *Tx) error {
		tx.SaveRequest(new(pending(tx, "key", name)))
		tx.Audit(Entry{Event: EventAsked, Detail: name})
		return result
	}
}

func TestAChangeThatFailsSparesItsGroup(t *testing.T) {
	onEach(t, func(s subject) {
		answers := together(s.Store,
			asking("undone", errUndo), asking("a", nil), func(*Tx) error { return errUndo }, asking("undone", errUndo), asking("b", nil),
			func(tx *Tx) error { panic(asking("undone", errUndo)(tx)) }, func(*Tx) error { panic("early") }, asking("c", nil))
		equal(s, "answers", append(answers[:5:5], answers[7]), []error{errUndo, nil, errUndo, errUndo, nil, nil})
		wantError(s, answers[5], "panicked: undo")
		wantError(s, answers[6], "panicked: early")
		s.view(func(tx *Tx) {
			var names []string
			for r := range tx.Requests(Filter{}) {
				names = append(names, r.Summary)
			}
			equal(s, "stored", names, []string{"a", "b", "c"})
			equal(s, "counters", []int{tx.Totals().Pending, tx.PendingOf("key", false)}, []int{3, 3})
		})
		equal(s, "audit entries", must(s.VerifyAudit(s.Context())).LastSeq, 3)
	})
}

var errDiskFull = errors.New("the disk is full")

// fullDisk runs transactions, and then cannot commit them.
type fullDisk struct{ kv.Backend }

func (f fullDisk) Update(ctx context.Context, write func(kv.Tx) error) error {
	return f.Backend.Update(ctx, func(tx kv.Tx) error {
		if err := write(tx); err != nil {
			return err
		}
		return errDiskFull
	})
}

func TestNoAnswerRestsOnAWriteThatWasUndone(t *testing.T) {
	onEach(t, func(s subject) {
		for _, writes := range []bool{false, true} {
			refuseDuplicate := func(tx *Tx) error {
				if writes {
					tx.Audit(Entry{})
				}
				if _, known := tx.RequestByRelay("key", "a"); known {
					return errors.New("a duplicate")
				}
				return nil
			}
			answers := together(&Store{backend: fullDisk{s.backend}}, asking("a", nil), refuseDuplicate)
			equal(s, "answers", answers, []error{errDiskFull, errDiskFull})
		}
	})
}

// contend has many goroutines raise one counter through the stores, a third of them failing on the way.
func contend(t *testing.T, stores ...*Store) {
	var callers sync.WaitGroup
	const count, rounds = 24, 6
	told := make(chan uint32, count*rounds)
	for i := range count {
		callers.Go(func() {
			for round := range rounds {
				outcome := []error{nil, nil, errUndo}[(i+round)%3]
				equal(t, "the error", stores[i%len(stores)].Update(t.Context(), func(tx *Tx) error {
					cursor, _ := tx.Cursor("box", "INBOX")
					tx.SaveCursor("box", "INBOX", Cursor{NextUID: cursor.NextUID + 1})
					tx.AfterCommit(func() { told <- cursor.NextUID })
					return asking(fmt.Sprint(i, round), outcome)(tx)
				}), outcome)
			}
		})
	}
	callers.Wait()
	seen := map[uint32]bool{}
	for range len(told) {
		seen[<-told] = true
	}
	var export bytes.Buffer
	check(stores[0].ExportAudit(t.Context(), &export))
	const want = count * rounds * 2 / 3
	equal(t, "distinct values, entries and requests",
		[]int{len(seen), must(VerifyAudit(&export)).Entries, len(rows(t, stores[0])[kv.Requests])}, []int{want, want, want})
}

func TestConcurrentChangesAreSerial(t *testing.T) {
	onEach(t, func(s subject) { contend(s.T, s.Store) })
}

func TestNothingRunsAfterCancellingOrClosing(t *testing.T) {
	onEach(t, func(s subject) {
		never := func(*Tx) error { s.Error("it ran"); return nil }
		ctx, cancel := context.WithCancel(s.Context())
		cancel()
		for range 20 {
			equal(s, "cancelled", s.Update(ctx, never), context.Canceled)
		}
		check(s.Close())
		equal(s, "closed", s.Update(s.Context(), never), errClosed)
		if s.View(s.Context(), never) == nil {
			s.Error("a closed store was read")
		}
	})
}

func TestCommitsWakeTheirTopicsOnly(t *testing.T) {
	onEach(t, func(s subject) {
		// With no listener, nothing but these commits wakes anyone.
		quiet := &Store{backend: s.backend}
		var r Request
		s.update(func(tx *Tx) { r = pending(tx, "key", "a"); tx.SaveRequest(&r) })
		wakes := func(what string, apply func(*Tx) error, want ...Topic) {
			topics := []Topic{OutboxTopic, RequestTopic(r.ID), OutcomesTopic("key"), OutcomesTopic("other"), OutcomesTopic("")}
			var channels []<-chan struct{}
			for _, topic := range topics {
				changed, stop := quiet.Watch(topic)
				defer stop()
				channels = append(channels, changed)
			}
			together(quiet, apply)
			var got []Topic
			for i, changed := range channels {
				if len(changed) > 0 {
					got = append(got, topics[i])
				}
			}
			equal(s, what, got, want)
		}
		wakes("a failure", asking("b", errUndo))
		wakes("an audit entry", func(tx *Tx) error { tx.Audit(Entry{}); return nil })
		wakes("a new request", asking("b", nil))
		wakes("mail", func(tx *Tx) error { tx.QueueMail(Mail{}); return nil }, OutboxTopic)
		wakes("an outcome", func(tx *Tx) error { r.Status = Denied; tx.SaveRequest(&r); return nil },
			RequestTopic(r.ID), OutcomesTopic("key"), OutcomesTopic(""))
		equal(s, "watches left", len(quiet.watchers.byTopic), 0)
	})
}

// await fails the test only after far longer than any machine needs.
func await[T any](t *testing.T, what string, events <-chan T) (event T) {
	t.Helper()
	select {
	case event = <-events:
	case <-time.After(time.Minute):
		t.Fatalf("waited in vain for %s", what)
	}
	return event
}

func TestAWatcherSeesWhatWokeIt(t *testing.T) {
	onEach(t, func(s subject) {
		changed, stop := s.Watch(OutboxTopic)
		defer stop()
		var writer sync.WaitGroup
		defer writer.Wait()
		writer.Go(func() {
			for range 30 {
				check(s.Update(s.Context(), func(tx *Tx) error { tx.QueueMail(Mail{}); return nil }))
			}
		})
		for seen := 0; seen < 30; s.view(func(tx *Tx) { seen = tx.Totals().Unsent }) {
			await(s.T, "a change", changed)
		}
	})
}
