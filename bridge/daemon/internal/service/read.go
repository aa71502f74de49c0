package service

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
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

func pageSize(limit int) int { return min(cmp.Or(limit, defaultPage), maxPage) }

// Get returns a request.
func (s *Service) Get(ctx context.Context, caller auth.Caller, id string) (lifecycle.Snapshot, error) {
	var r store.Request
	err := s.view(ctx, func(tx *transaction) (err error) {
		r, err = tx.find(caller, id)
		tx.LoadBody(&r)
		return err
	})
	return s.collected(ctx, caller, lifecycle.SnapshotOf(r)), err
}

// List returns a page of the requests that the caller may see.
func (s *Service) List(ctx context.Context, caller auth.Caller, query wire.Query) (result wire.Page, err error) {
	if err := checkQuery(query); err != nil {
		return result, err
	}
	var page []lifecycle.Snapshot
	filter := store.Filter{
		Key: caller.Scope(), Status: store.Status(query.Status), TaskID: query.TaskID, ProjectID: query.ProjectID,
		SessionID: query.SessionID, After: query.Cursor, NewestFirst: query.NewestFirst,
	}
	err = s.view(ctx, func(tx *transaction) error {
		if query.RelayKey != "" {
			if r, found := tx.RequestByRelay(caller.Name(), query.RelayKey); found {
				tx.LoadBody(&r)
				page = append(page, lifecycle.SnapshotOf(r))
			}
			return nil
		}
		size := 0
		for r := range tx.Requests(filter) {
			if len(page) == pageSize(query.Limit) || size > pageBytes {
				result.Next = page[len(page)-1].ID
				break
			}
			tx.LoadBody(&r)
			page = append(page, lifecycle.SnapshotOf(r))
			size += r.Size() + len(r.Note)
		}
		return nil
	})
	result.Approvals = make([]wire.Approval, len(page))
	for i, r := range page {
		result.Approvals[i] = s.Approval(s.collected(ctx, caller, r))
	}
	return result, err
}

func checkQuery(query wire.Query) error {
	switch query.Status {
	case "", wire.StatusPending, wire.StatusApproved, wire.StatusDenied, wire.StatusExpired, wire.StatusAnswered, wire.StatusSent:
	default:
		return Invalid("status must be pending, approved, denied, expired, answered or sent")
	}
	if query.Limit < 0 {
		return Invalid(fmt.Sprintf("limit must be from 1 to %d", maxPage))
	}
	if query.Cursor != "" && !store.ValidID(query.Cursor) {
		return errCursor()
	}
	return nil
}

func errCursor() error { return Invalid(`cursor must be the "next" of an earlier page`) }

// Timeline returns a request and its audit entries.
func (s *Service) Timeline(ctx context.Context, caller auth.Caller, id string) (_ lifecycle.Snapshot, trail []store.Entry, err error) {
	var r store.Request
	err = s.view(ctx, func(tx *transaction) (err error) {
		r, err = tx.find(caller, id)
		if err == nil {
			tx.LoadBody(&r)
			trail = tx.Trail(id, maxTimeline)
		}
		return err
	})
	return lifecycle.SnapshotOf(r), trail, err
}
