package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/store"
)

const queuePage, historyPage = 200, 50

type requestList struct {
	service.Found
	Filter service.Search
	// Status is the one chosen in the filter.
	Status store.Status
	// Others counts the pending requests that are not on the page.
	Others int
	// First and Next are the addresses of other pages, if there are any.
	First, Next string
}

func (requestList) Statuses() []store.Status {
	return []store.Status{store.Pending, store.Approved, store.Denied, store.Expired, store.Answered, store.Sent}
}

func (requestList) MaxSearched() int { return service.MaxSearched }

// list reads the page that the address names.
func (v *visit) list(search service.Search) (list requestList, err error) {
	values := withoutNews(v.r.URL.Query())
	field := func(name string) string { return strings.TrimSpace(values.Get(name)) }
	search.ProjectID, search.SessionID, search.TaskID = field("project_id"), field("session_id"), field("task_id")
	search.Key, search.ID, search.Cursor = field("key"), field("id"), field("cursor")
	list.Filter = search
	list.Found, err = v.service.Search(v.r.Context(), v.user, search)
	values.Del("cursor")
	if search.Cursor != "" {
		list.First = v.path() + "?" + values.Encode()
	}
	values.Set("cursor", list.Found.Next)
	if list.Found.Next != "" {
		list.Next = v.path() + "?" + values.Encode()
	}
	return list, err
}

// withoutNews drops what a list's address says of the visitor's last action.
func withoutNews(values url.Values) url.Values {
	values.Del("decided")
	values.Del("sent")
	return values
}

// listFrame is frame for a page that a decision may lead back to.
func (v *visit) listFrame(tab string) frame {
	f := v.frame(tab)
	decided, err := v.service.Get(v.r.Context(), v.user, v.r.URL.Query().Get("decided"))
	if err == nil && !decided.Pending() {
		f.Decided = &decided
	}
	f.Path, f.Sent, f.Draft = listAddress(f.Path, ""), v.r.URL.Query().Get("sent"), v.note()
	return f
}

// listAddress is the address of a list, with the news that a request has been decided unless that is empty.
func listAddress(address, decided string) string {
	path, query, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(query) // it keeps what it can read
	withoutNews(values)
	if decided != "" {
		values.Set("decided", decided)
	}
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}

// queue has the oldest first, so that a new request never pushes another down.
func (v *visit) queue() {
	f := v.listFrame("console.pending")
	if v.unchanged(&f, v.health.Pending, v.health.LastEventID) {
		return
	}
	list, err := v.list(service.Search{Statuses: []store.Status{store.Pending}, ByPart: true, Limit: queuePage})
	if v.failed(err) {
		return
	}
	list.Others = v.health.Pending - len(list.Requests)
	if f.Decided != nil { // it keeps its place, so that the list stands as it was left
		at, _ := slices.BinarySearchFunc(list.Requests, f.Decided.ID, func(r lifecycle.Snapshot, id string) int { return strings.Compare(r.ID, id) })
		list.Requests = slices.Insert(list.Requests, at, *f.Decided)
	}
	if v.health.Pending > 0 {
		f.Title = fmt.Sprintf("(%d) %s", v.health.Pending, f.Title)
	}
	show(v, http.StatusOK, "queue", f, list)
}

func (v *visit) history() {
	f := v.listFrame("console.history")
	search, status := service.Search{Limit: historyPage, NewestFirst: true}, store.Status(v.r.URL.Query().Get("status"))
	switch status {
	case "":
	case store.Denied: // silence denies too
		search.Statuses = []store.Status{store.Denied, store.Expired}
	default:
		search.Statuses = []store.Status{status}
	}
	list, err := v.list(search)
	if !v.failed(err) {
		list.Status, f.Path = status, "" // its rows stay as they are
		show(v, http.StatusOK, "history", f, list)
	}
}
