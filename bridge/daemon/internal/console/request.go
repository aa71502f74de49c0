package console

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

type requestView struct {
	lifecycle.Snapshot
	Shown    text.Shown
	Timeline []step
	// Covers says what "always" would do, Covered is the scope if that must be listed, and Releases is what it would approve at once.
	Covers   string
	Covered  *store.Scope
	Releases []lifecycle.Snapshot
	// Draft is a note that was typed but not taken. Mine says that the visitor decided.
	Draft string
	Mine  bool
}

func (r requestView) Diff() bool { return !r.Kind.Markdown && display.IsDiff(r.Content) }

// MayAllow only chooses the buttons. The lifecycle enforces it.
func (r requestView) MayAllow() bool { return r.Quorum <= 1 }

func (v *visit) request() { v.showRequest(http.StatusOK, "") }

// note is what the form holds. A browser sends a text area's line breaks as CRLF.
func (v *visit) note() string { return strings.ReplaceAll(v.r.PostForm.Get("note"), "\r\n", "\n") }

// listLeft is the list from which the visitor came to a request, or "".
func (v *visit) listLeft() string {
	list := cmp.Or(ownPage(v.r.PostForm.Get("back")), v.cameFrom())
	if path, _, _ := strings.Cut(list, "?"); path != "/" && path != "/history" && !strings.HasPrefix(path, "/sessions") || v.r.Referer() == "" {
		return ""
	}
	return listAddress(list, "")
}

func (v *visit) showRequest(status int, alert string) {
	f := v.frame("console.history")
	var releases []lifecycle.Snapshot
	request, trail, err := v.service.Timeline(v.r.Context(), v.user, v.r.PathValue("id"))
	if err == nil && request.Pending() {
		f.Tab = "console.pending"
		releases, err = v.service.WouldRelease(v.r.Context(), v.user, request.ID)
	}
	if v.failed(err) || v.unchanged(&f, request, trail, releases) {
		return
	}
	view := requestView{
		Snapshot: request, Shown: v.Show(request), Timeline: timeline(v.Words, trail), Draft: v.note(), Mine: request.DecidedBy == v.user.Actor(),
		Covers: v.Always(request, display.Line(request.Tool), v.service.Config().Grants.TTL), Releases: releases,
	}
	if v.Covered(request) != nil {
		view.Covered = request.Offer
	}
	f.Title, f.Alert, f.Back = v.Status(request.Status)+" · "+request.ID, alert, v.listLeft()
	f.Path = "/requests/" + request.ID
	show(v, status, "request", f, view)
}

// option is a choice of a question. Key is what a reply would say for it.
type option struct{ Key, Label string }

func (r requestView) Choices() (options []option) {
	for i, key := range grants.OptionKeys(r.Options) {
		options = append(options, option{key, r.Options[i]})
	}
	return options
}
