package service

import (
	"context"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// storyPage is the most requests in one part of a story.
const storyPage = 100

// Story is a session, and a part of what has happened in it.
type Story struct {
	Overview
	// Steps are in order. Earlier is the cursor of the part before them, if there is one.
	Steps   []Step
	Earlier string
}

// Step is one thing that happened in a session: a request, or a person's message.
type Step struct {
	ID      string
	Request *lifecycle.Snapshot
	Message *store.Order
}

// Story returns a session with the steps before a cursor or, for "", with its latest.
func (s *Service) Story(ctx context.Context, caller auth.Caller, handle, cursor string) (story Story, err error) {
	if cursor != "" && !store.ValidID(cursor) {
		return story, errCursor()
	}
	err = s.view(ctx, func(tx *transaction) error {
		session, err := tx.sessionAt(caller, handle)
		if err != nil {
			return err
		}
		story = Story{Overview: tx.overview(session)}
		size := 0
		for _, id := range tx.RequestIDs(store.Filter{Key: session.Key, SessionID: session.ID, After: cursor, NewestFirst: true}, storyPage+1) {
			if len(story.Steps) == storyPage || size > pageBytes/8 {
				story.Earlier = story.Steps[len(story.Steps)-1].ID
				break
			}
			if r := tx.snapshot(id); r != nil {
				story.Steps, size = append(story.Steps, Step{ID: id, Request: r}), size+len(r.Content)+len(r.Note)
			}
		}
		for _, order := range tx.OrdersOf(session.Key, session.ID, maxPage) {
			if order.Kind == wire.OrderMessage && !order.Outcome && order.ID > story.Earlier && (cursor == "" || order.ID < cursor) {
				story.addMessage(order)
			}
		}
		slices.SortFunc(story.Steps, func(a, b Step) int { return strings.Compare(a.ID, b.ID) })
		return nil
	})
	return story, err
}

// addMessage takes the same words off the report that they answered, so that they stand once.
func (s *Story) addMessage(order store.Order) {
	for _, step := range s.Steps {
		if r := step.Request; r != nil && r.Kind.Report && strings.Contains(r.Note, order.Text) && (r.DecidedAt.Equal(order.CreatedAt) || r.DecidedAt.Equal(order.ClosedAt)) {
			r.Note = ""
		}
	}
	s.Steps = append(s.Steps, Step{ID: order.ID, Message: &order})
}
