package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

const (
	defaultPage = 100
	maxPage     = 1000
	// pageBytes ends a page early, so that a thousand large diffs are never in memory together.
	pageBytes = 8 << 20
	// maxTimeline is the most entries shown for one request.
	maxTimeline = 500
)

// Get returns a request. Like every store.Request it holds the voters' tokens, which must not be shown.
func (e *Engine) Get(ctx context.Context, caller Caller, id string) (r store.Request, err error) {
	err = e.view(ctx, func(tx *store.Tx) (err error) {
		r, err = caller.find(tx, id)
		return err
	})
	return r, err
}

// List returns a page of the requests that the caller may see, and the cursor of the next page if there is one.
func (e *Engine) List(ctx context.Context, caller Caller, query wire.Query) (page []store.Request, next string, err error) {
	if err := checkQuery(query); err != nil {
		return nil, "", err
	}
	limit := min(cmp.Or(query.Limit, defaultPage), maxPage)
	filter := store.Filter{
		Key: caller.scope(), Status: store.Status(query.Status), TaskID: query.TaskID, ProjectID: query.ProjectID,
		SessionID: query.SessionID, After: query.Cursor, NewestFirst: query.NewestFirst,
	}
	err = e.view(ctx, func(tx *store.Tx) error {
		if query.RelayKey != "" {
			if r, found := tx.RequestByRelay(caller.name, query.RelayKey); found {
				page = append(page, r)
			}
			return nil
		}
		size := 0
		for r := range tx.Requests(filter) {
			if len(page) == limit || size > pageBytes {
				next = page[len(page)-1].ID
				break
			}
			page = append(page, r)
			size += len(r.Command) + len(r.Content) + len(r.Detail) + len(r.Note)
			for _, path := range r.Paths {
				size += len(path)
			}
		}
		return nil
	})
	return page, next, err
}

func checkQuery(query wire.Query) error {
	switch query.Status {
	case "", wire.StatusPending, wire.StatusApproved, wire.StatusDenied, wire.StatusExpired, wire.StatusAnswered:
	default:
		return Invalid("status must be pending, approved, denied, expired or answered")
	}
	if query.Limit < 0 {
		return Invalid(fmt.Sprintf("limit must be from 1 to %d", maxPage))
	}
	if query.Cursor != "" && !store.ValidID(query.Cursor) {
		return Invalid(`cursor must be the "next" of an earlier page`)
	}
	return nil
}

// Timeline returns a request and its audit entries.
func (e *Engine) Timeline(ctx context.Context, caller Caller, id string) (r store.Request, trail []store.Entry, err error) {
	err = e.view(ctx, func(tx *store.Tx) (err error) {
		if r, err = caller.find(tx, id); err == nil {
			trail = tx.Trail(id, maxTimeline)
		}
		return err
	})
	return r, trail, err
}

// WatchQueue signals changes to requests that are or were pending, until stop is called.
func (e *Engine) WatchQueue() (changed <-chan struct{}, stop func()) {
	return e.store.Watch(store.QueueTopic)
}
