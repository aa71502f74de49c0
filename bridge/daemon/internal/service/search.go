package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// MaxSearched is the most requests that a search reads or counts.
const MaxSearched = 20_000

// Search selects requests for a person. Empty fields select all.
type Search struct {
	// Statuses are alternatives.
	Statuses []store.Status
	// Each of these is a whole value or, if no request has that, a part of one in any case.
	ProjectID, SessionID, TaskID, ID string
	// ByPart makes them parts in any case, so that what a search finds does not change with what else is stored.
	ByPart bool
	// Key is the whole name of an agent's key.
	Key string
	// Cursor is the Next of the page before.
	Cursor      string
	NewestFirst bool
	Limit       int
}

// Found is a page of a search.
type Found struct {
	Requests []lifecycle.Snapshot
	Next     string
	// Count is the number on all pages. Cut says that the search gave up after MaxSearched, so that there may be more.
	Count int
	Cut   bool
}

// Search returns a page of the requests that the caller may see.
func (s *Service) Search(ctx context.Context, caller auth.Caller, search Search) (found Found, err error) {
	for _, status := range append(search.Statuses, "") {
		if err := checkQuery(wire.Query{Status: wire.Status(status), Cursor: search.Cursor}); err != nil {
			return found, err
		}
	}
	err = s.view(ctx, func(tx *transaction) error {
		var ids []string
		ids, found.Cut = tx.matchingIDs(caller, search, "")
		found.Count, found.Requests = len(ids), nil
		if found.Cut && search.Cursor != "" { // the cursor may lie beyond those
			ids, _ = tx.matchingIDs(caller, search, search.Cursor)
		}
		size := 0
		for _, id := range ids {
			if search.Cursor != "" && (id == search.Cursor || (id > search.Cursor) == search.NewestFirst) {
				continue
			}
			if len(found.Requests) == search.Limit || size > pageBytes {
				found.Next = found.Requests[len(found.Requests)-1].ID
				break
			}
			r, _ := tx.Request(id)
			tx.LoadBody(&r)
			found.Requests, size = append(found.Requests, lifecycle.SnapshotOf(r)), size+r.Size()
		}
		return nil
	})
	return found, err
}

// matchingIDs goes by the indexes as far as they reach, and reads requests only to match a part of a value.
func (tx *transaction) matchingIDs(caller auth.Caller, search Search, after string) (ids []string, cut bool) {
	whole := func(value string, f store.Filter) string {
		if value != "" && !search.ByPart && len(tx.RequestIDs(f, 1)) > 0 {
			return value
		}
		return ""
	}
	filter := store.Filter{
		Key: cmp.Or(caller.Scope(), search.Key), After: after, NewestFirst: search.NewestFirst,
		ProjectID: whole(search.ProjectID, store.Filter{ProjectID: search.ProjectID}),
		SessionID: whole(search.SessionID, store.Filter{SessionID: search.SessionID}),
		TaskID:    whole(search.TaskID, store.Filter{TaskID: search.TaskID}),
	}
	statuses := search.Statuses
	if len(statuses) == 0 {
		statuses = []store.Status{""}
	}
	for _, filter.Status = range statuses {
		ids = append(ids, tx.RequestIDs(filter, MaxSearched+1)...)
	}
	slices.Sort(ids)
	if search.NewestFirst {
		slices.Reverse(ids)
	}
	cut, ids = len(ids) > MaxSearched, ids[:min(len(ids), MaxSearched)]
	has := func(value, part string) bool { return strings.Contains(strings.ToLower(value), strings.ToLower(part)) }
	byPart := filter.ProjectID != search.ProjectID || filter.SessionID != search.SessionID || filter.TaskID != search.TaskID
	return slices.DeleteFunc(ids, func(id string) bool {
		if !has(id, search.ID) {
			return true
		}
		if !byPart {
			return false
		}
		r, _ := tx.Request(id)
		return !has(r.ProjectID, search.ProjectID) || !has(r.SessionID, search.SessionID) || !has(r.TaskID, search.TaskID)
	}), cut
}
