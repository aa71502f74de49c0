package console

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

type requestView struct {
	store.Request
	Timeline []step
	// Ended says how it ended, and Covers what "always" would do.
	Ended, Covers string
	// Draft is a note that was typed but not taken.
	Draft string
}

func (r requestView) Pending() bool       { return r.Status == store.Pending }
func (r requestView) Question() bool      { return r.Kind == store.KindQuestion }
func (r requestView) Diff() bool          { return display.IsDiff(r.Content) }
func (r requestView) DetailText() string  { return display.Detail(r.Detail) }
func (r requestView) DetailIsProse() bool { return bytes.HasPrefix(r.Detail, []byte(`"`)) }

// MayAllow and MayRemember only choose the buttons. The engine enforces both.
func (r requestView) MayAllow() bool { return r.Question() || r.Quorum <= 1 }

func (r requestView) MayRemember() bool {
	return !r.Question() && !r.OnceOnly && (r.Offer != nil || r.Gateway)
}

func (v *visit) request() { v.showRequest(http.StatusOK, "", "") }

func (v *visit) showRequest(status int, alert, draft string) {
	health, err := v.engine.Health(v.r.Context())
	if v.failed(err) {
		return
	}
	request, trail, err := v.engine.Timeline(v.r.Context(), v.admin, v.r.PathValue("id"))
	if v.failed(err) {
		return
	}
	request.Voters = nil // they hold the tokens, which no template should be able to reach
	view := requestView{
		Request: request, Timeline: timeline(v.Words, trail), Draft: draft, Ended: v.Outcome(request.Outcome),
		Covers: v.Always(request, display.Line(request.Tool), v.engine.Config().Grants.TTL),
	}
	f := frame{now: health.Now, Title: v.Status(request.Status) + " · " + request.ID, Tab: "history", Alert: alert, State: string(request.Status)}
	if view.Pending() {
		f.Tab, f.Live, f.Path = "queue", "/live?request="+request.ID, "/requests/"+request.ID
	}
	show(v, status, "request", f, view)
}

func (v *visit) decide() {
	// A browser sends a text area's line breaks as CRLF.
	note := strings.ReplaceAll(v.r.PostForm.Get("note"), "\r\n", "\n")
	ruling := wire.Ruling{Note: note}
	if choice := v.r.PostForm["decision"]; len(choice) == 1 {
		switch choice[0] {
		case "allow", "always":
			ruling.Decision, ruling.Always = wire.Approved, choice[0] == "always"
		case "deny":
			ruling.Decision = wire.Denied
		}
	}
	request, err := v.engine.Decide(v.r.Context(), v.admin, v.r.PathValue("id"), ruling)
	switch codeOf(err) {
	case wire.CodeAlreadyDecided:
		v.showRequest(http.StatusConflict, v.Say("This was already decided, so your answer changed nothing. The decision below stands.",
			"该请求此前已有结果，你的操作未生效，以下面的结果为准。"), note)
	case wire.CodeInvalidRequest, wire.CodeForbidden:
		status := http.StatusBadRequest
		if codeOf(err) == wire.CodeForbidden {
			status = http.StatusForbidden
		}
		v.showRequest(status, v.Say("Nothing was decided: ", "未作出决定：")+err.Error(), note)
	default:
		if !v.failed(err) {
			v.redirect("/requests/" + request.ID)
		}
	}
}
