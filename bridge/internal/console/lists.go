package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

const queuePage, historyPage = 200, 50

type requestList struct {
	Requests []store.Request
	Filter   wire.Query
	// First and Next are the addresses of other pages, if there are any.
	First, Next string
}

func (requestList) Statuses() []store.Status {
	return []store.Status{store.Pending, store.Approved, store.Denied, store.Expired, store.Answered}
}

// list reads the page that the address names.
func (v *visit) list(query wire.Query) (list requestList, err error) {
	values := v.r.URL.Query()
	query.Cursor = values.Get("cursor")
	var next string
	list.Filter = query
	list.Requests, next, err = v.engine.List(v.r.Context(), v.admin, query)
	if values.Del("cursor"); query.Cursor != "" {
		list.First = v.r.URL.Path + "?" + values.Encode()
	}
	if values.Set("cursor", next); next != "" {
		list.Next = v.r.URL.Path + "?" + values.Encode()
	}
	return list, err
}

// queue has the oldest first, so that a new request never pushes another down.
func (v *visit) queue() {
	health, err := v.engine.Health(v.r.Context())
	if v.failed(err) {
		return
	}
	list, err := v.list(wire.Query{Status: wire.StatusPending, Limit: queuePage})
	if v.failed(err) {
		return
	}
	f := frame{now: health.Now, Title: v.Say("Pending", "待处理"), Tab: "queue", Live: "/live", Path: v.r.URL.RequestURI()}
	if health.Pending > 0 {
		f.Title = fmt.Sprintf("(%d) %s", health.Pending, f.Title)
	}
	if health.InboxError != "" || health.SendError != "" {
		f.Alert = v.Say("Mail is not getting through.", "邮件收发出现故障。")
	}
	show(v, http.StatusOK, "queue", f, list)
}

func (v *visit) history() {
	health, err := v.engine.Health(v.r.Context())
	if v.failed(err) {
		return
	}
	list, err := v.list(historyQuery(v.r.URL.Query()))
	if !v.failed(err) {
		show(v, http.StatusOK, "history", frame{now: health.Now, Title: v.Say("History", "历史"), Tab: "history"}, list)
	}
}

func historyQuery(values url.Values) wire.Query {
	field := func(name string) string { return strings.TrimSpace(values.Get(name)) }
	return wire.Query{
		Status: wire.Status(field("status")), ProjectID: field("project_id"), SessionID: field("session_id"), TaskID: field("task_id"),
		Limit: historyPage, NewestFirst: true,
	}
}

func (v *visit) grants() {
	health, err := v.engine.Health(v.r.Context())
	if v.failed(err) {
		return
	}
	live, err := v.engine.Grants(v.r.Context(), v.admin)
	if v.failed(err) {
		return
	}
	f := frame{now: health.Now, Title: v.Say("Grants", "授权"), Tab: "grants"}
	if v.r.URL.Query().Has("revoked") {
		f.Alert = v.Say("That grant has ended. The agent must ask again.", "该授权已失效，智能体须重新询问。")
	}
	show(v, http.StatusOK, "grants", f, live)
}

// revoke is content with a grant that had already ended.
func (v *visit) revoke() {
	if err := v.engine.Revoke(v.r.Context(), v.admin, v.r.PathValue("id")); codeOf(err) == wire.CodeNotFound || !v.failed(err) {
		v.redirect("/grants?revoked")
	}
}
