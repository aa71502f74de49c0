package store

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/mayi/mayi/store/internal/kv"
)

// maxGroup bounds the changes in one commit, and so its memory and its delay.
const maxGroup = 256

// queuedUpdate is one call of Update.
type queuedUpdate struct {
	apply func(*Tx) error
	// err is what apply last returned, and committed what it then asked to have run.
	err       error
	committed []func()
	done      chan error
}

// Update runs apply as a transaction, and returns nil once it is on disk. If
// apply fails, nothing of it is kept. After a failure of the store itself, such
// as a connection lost in mid-commit, the change may stand all the same.
//
// Changes that wait at the same time share a commit, and one that fails after
// writing makes the others run again. So apply may run more than once: it must
// set its results afresh each time, and leave all else to [Tx.AfterCommit].
// Once the change is taken, ctx no longer ends the wait.
func (s *Store) Update(ctx context.Context, apply func(*Tx) error) error {
	if err := s.migrate(ctx); err != nil {
		return err
	}
	return s.enqueue(ctx, apply)
}

func (s *Store) enqueue(ctx context.Context, apply func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c := &queuedUpdate{apply: apply, done: make(chan error, 1)}
	select {
	case s.changes <- c:
	case <-ctx.Done():
		return ctx.Err()
	case <-s.closed.Done():
		return errClosed
	}
	if err := <-c.done; err != nil {
		return err
	}
	for _, run := range c.committed {
		run()
	}
	return nil
}

// write is the one writer. It commits whatever is queued, and never waits for more.
func (s *Store) write() {
	for {
		select {
		case first := <-s.changes:
			s.commit([]*queuedUpdate{first}, true)
		case <-s.closed.Done():
			return
		}
	}
}

// gather adds to a group the changes that are waiting. If there are none, it first lets the goroutines run that may be
// about to bring one. Under load the groups are then larger, and a tenth more calls are settled.
func (s *Store) gather(group []*queuedUpdate) []*queuedUpdate {
	for mayYield := true; len(group) < maxGroup; mayYield = false {
		select {
		case c := <-s.changes:
			group = append(group, c)
		default:
			if !mayYield {
				return group
			}
			runtime.Gosched()
		}
	}
	return group
}

var errNothingWritten = errors.New("nothing was written")

// commit answers the changes of a group. An answer, even a refusal, may rest on
// the writes of the changes before it, and so is given only once those stand.
func (s *Store) commit(group []*queuedUpdate, open bool) {
	for spoiler := 0; len(group) > 0; open = false {
		group, spoiler = s.attempt(group, open)
		switch {
		case spoiler < 0:
			return
		case spoiler == 0:
			group[0].done <- group[0].err
			group = group[1:]
		default:
			s.commit(group[:spoiler], false)
			group = group[spoiler:]
		}
	}
}

// attempt runs a group as one transaction. Either it answers every change and
// returns -1, or it undoes them all and returns the place of one that failed after writing.
//
// An open group takes in the changes that come while it runs. A commit costs
// about as much as fifty changes, so that is worth more than an early start.
func (s *Store) attempt(group []*queuedUpdate, open bool) (all []*queuedUpdate, spoiler int) {
	var topics []string
	spoiler = -1
	err := s.backend.Update(context.Background(), func(raw kv.Tx) error {
		head, wrote := new(headCache), false
		for i := 0; i < len(group); i++ {
			c, tx := group[i], &Tx{raw: raw, head: head}
			c.err = tx.run(c.apply)
			if c.err != nil && tx.wrote {
				spoiler = i
				return c.err
			}
			c.committed, wrote = tx.committed, wrote || tx.wrote
			topics = append(topics, tx.topics...)
			if open && i == len(group)-1 {
				group = s.gather(group)
			}
		}
		if !wrote {
			return errNothingWritten // spares the disk two flushes
		}
		slices.Sort(topics)
		topics = slices.Compact(topics)
		if err := head.flush(raw); err != nil {
			return err
		}
		return raw.Announce(topics)
	})
	if spoiler >= 0 {
		return group, spoiler
	}
	if len(topics) > 0 {
		s.watchers.wake(topics) // also after a failure, whose outcome may be unknown
	}
	if errors.Is(err, errNothingWritten) {
		err = nil
	}
	for _, c := range group {
		c.done <- cmp.Or(err, c.err)
	}
	return group, -1
}
