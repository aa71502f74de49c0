package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/store"
)

// storyPage is the most requests in one part of a story.
const storyPage = 100

// Story is a session, and a part of what has happened in it.
type Story struct {
	Overview
	// Task is the first goal that is still stored.
	Task string
	// Steps are in order. Earlier is the cursor of the part before them, if there is one.
	Steps   []Step
	Earlier string
}

// Step is one thing that happened in a session.
type Step struct {
	ID      string
	Request *lifecycle.Snapshot
}

// Story returns a session with the steps before a cursor or, for "", with its latest.
func (s *Service) Story(ctx context.Context, caller auth.Caller, handle, cursor string) (story Story, err error) {
	if cursor != "" && !store.ValidID(cursor) {
		return story, errCursor()
	}
	err = s.view(ctx, func(tx *transaction) error {
		tx.SkipBodies()
		o, err := tx.overview(caller, handle)
		if err != nil {
			return err
		}
		story = Story{Overview: o, Task: o.Goal}
		for first := range tx.Requests(store.Filter{Key: o.Key, SessionID: o.ID}) {
			story.Task = cmp.Or(first.Goal, o.Goal)
			break
		}
		size := 0
		for _, id := range tx.RequestIDs(store.Filter{Key: o.Key, SessionID: o.ID, After: cursor, NewestFirst: true}, storyPage+1) {
			if len(story.Steps) == storyPage || size > pageBytes/8 {
				story.Earlier = story.Steps[len(story.Steps)-1].ID
				break
			}
			if r := tx.snapshot(id); r != nil {
				story.Steps, size = append(story.Steps, Step{ID: id, Request: r}), size+len(r.Content)+len(r.Note)
			}
		}
		slices.Reverse(story.Steps)
		return nil
	})
	return story, err
}
