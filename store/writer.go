package store

import (
	"context"
	"errors"
	"slices"

	"github.com/mayi/mayi/store/internal/kv"
)

// maxGroup bounds the changes in one commit, and so its memory and its delay.
const maxGroup = 256

// change is one call of Update.
type change struct {
	apply func(*Tx) error
	// err is what apply last returned, and committed what it then asked to have run.
	err       error
	committed []func()
	done      chan error
}

// Update runs apply as a transaction, and returns nil once it is on disk. If
// apply fails, nothing of it is kept.
//
// Changes that wait at the same time share a commit, and one that fails after
// writing makes the others run again. So apply may run more than once: it must
// set its results afresh each time, and leave all else to [Tx.AfterCommit].
// Once the change is taken, ctx no longer ends the wait.
func (s *Store) Update(ctx context.Context, apply func(*Tx) error) error {
	c := &change{apply: apply, done: make(chan error, 1)}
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
			for group := s.gather(first); len(group) > 0; {
				group = s.commit(group)
			}
		case <-s.closed.Done():
			return
		}
	}
}

func (s *Store) gather(first *change) []*change {
	group := []*change{first}
	for len(group) < maxGroup {
		select {
		case c := <-s.changes:
			group = append(group, c)
		default:
			return group
		}
	}
	return group
}

var errNothingWritten = errors.New("nothing was written")

// commit answers the changes of a group, and returns those that must run again.
func (s *Store) commit(group []*change) (again []*change) {
	var topics []string
	spoiler := -1
	err := s.backend.Update(context.Background(), func(raw kv.Tx) error {
		head, wrote := new(headCache), false
		for i, c := range group {
			tx := &Tx{raw: raw, head: head}
			spoiler = i // also if apply panics
			if c.err = tx.run(c.apply); c.err != nil && tx.wrote {
				return c.err
			}
			spoiler, c.committed, wrote = -1, tx.committed, wrote || tx.wrote
			topics = append(topics, tx.topics...)
		}
		if !wrote {
			return errNothingWritten // spares the disk two flushes
		}
		slices.Sort(topics)
		topics = slices.Compact(topics)
		return errors.Join(head.flush(raw), raw.Announce(topics))
	})
	switch {
	case spoiler >= 0:
		group[spoiler].done <- err
		return slices.Delete(group, spoiler, spoiler+1)
	case err != nil && !errors.Is(err, errNothingWritten):
		// Even a refusal may rest on a neighbour's write that is now undone.
		for _, c := range group {
			c.done <- err
		}
		return nil
	}
	if len(topics) > 0 {
		s.watchers.wake(topics)
	}
	for _, c := range group {
		c.done <- c.err
	}
	return nil
}
