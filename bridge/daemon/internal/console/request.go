package console

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

type requestView struct {
	lifecycle.Snapshot
	Shown    text.Shown
	Timeline []step
	// Covers and Covered say what "always" would do, and Releases what it would approve at once.
	Covers   string
	Covered  []string
	Releases []lifecycle.Snapshot
	// Draft is a note that was typed but not taken. Mine says that the visitor decided.
	Draft string
	Mine  bool
}

func (r requestView) Diff() bool { return !r.Kind.Markdown && display.IsDiff(r.Content) }

// ArgumentText is shown only where nothing else says what the tool would get.
func (r requestView) ArgumentText() string {
	if r.Shown.Detail != "" || r.Command != "" || r.Content != "" || len(r.Paths) > 0 {
		return ""
	}
	return display.Detail(r.Arguments)
}

// MayAllow only chooses the buttons. The lifecycle enforces it.
func (r requestView) MayAllow() bool { return r.Quorum <= 1 }

func (v *visit) request() { v.showRequest(http.StatusOK, "") }

// note is what the form holds. A browser sends a text area's line breaks as CRLF.
func (v *visit) note() string { return strings.ReplaceAll(v.r.PostForm.Get("note"), "\r\n", "\n") }

// listLeft is the list from which the visitor came to a request, or "".
func (v *visit) listLeft() string {
	list := cmp.Or(ownPage(v.r.PostForm.Get("back")), v.cameFrom())
	if path, _, _ := strings.Cut(list, "?"); path != "/" && path != "/history" && path != "/sessions" || v.r.Referer() == "" {
		return ""
	}
	return listAddress(list, "")
}

func (v *visit) showRequest(status int, alert string) {
	f, _, ok := v.frame("console.history")
	if !ok {
		return
	}
	ctx := v.r.Context()
	request, trail, err := v.service.Timeline(ctx, v.user, v.r.PathValue("id"))
	view := requestView{
		Snapshot: request, Shown: v.Show(request), Timeline: timeline(v.Words, trail), Draft: v.note(), Mine: request.DecidedBy == v.user.Actor(),
		Covers: v.Always(request, display.Line(request.Tool), v.service.Config().Grants.TTL), Covered: v.Covered(request),
	}
	if err == nil && request.Pending() {
		f.Tab = "console.pending"
		view.Releases, err = v.service.WouldRelease(ctx, v.user, request.ID)
	}
	if v.failed(err) {
		return
	}
	f.Title, f.Alert, f.Back = v.Status(request.Status)+" · "+request.ID, alert, v.listLeft()
	f.Live, f.Path = "/live?request="+request.ID, "/requests/"+request.ID
	show(v, status, "request", f, view)
}

func (v *visit) ruling() wire.Ruling {
	ruling := wire.Ruling{Note: v.note()}
	if option := v.r.PostForm["option"]; len(option) == 1 {
		return wire.Ruling{Decision: wire.Approved, Note: option[0]}
	}
	if choice := v.r.PostForm["decision"]; len(choice) == 1 {
		switch choice[0] {
		case "allow", "always":
			ruling.Decision, ruling.Always = wire.Approved, choice[0] == "always"
		case "deny":
			ruling.Decision = wire.Denied
		}
	}
	return ruling
}

func (v *visit) decide() {
	id, ruling := v.r.PathValue("id"), v.ruling()
	_, err := v.service.Decide(v.r.Context(), v.user, id, ruling)
	refusal, refused := errors.AsType[*wire.Error](err)
	switch {
	case err == nil || refused && v.isRepeat(ruling, refusal.Approval):
		v.leaveDecided(id)
	case codeOf(err) == wire.CodeAlreadyDecided:
		v.showRequest(http.StatusConflict, v.Say("console.already_decided"))
	case codeOf(err) == wire.CodeInvalidRequest:
		v.showRequest(http.StatusBadRequest, v.With("console.not_decided", text.Args{Text: refusal.Detail}))
	case codeOf(err) == wire.CodeForbidden && v.user.IsAdmin():
		v.showRequest(http.StatusForbidden, v.With("console.not_decided", text.Args{Text: refusal.Detail}))
	default:
		v.failed(err)
	}
}

// isRepeat reports whether the decision that stands is this very one, sent twice.
func (v *visit) isRepeat(ruling wire.Ruling, standing *wire.Approval) bool {
	if standing == nil || standing.DecidedBy != v.user.Actor() || (standing.Status == wire.StatusDenied) != (ruling.Decision == wire.Denied) {
		return false
	}
	note := strings.TrimSpace(ruling.Note)
	chosen, _ := grants.ReadChoice(grants.Typing(note), standing.Options, standing.Multiple)
	return slices.Contains([]string{note, chosen}, standing.Note) && (standing.Always == ruling.Always || standing.Status != wire.StatusApproved)
}

// leaveDecided leads back to the request's place in the list that the visitor came from, or else to its outcome.
func (v *visit) leaveDecided(id string) {
	list := v.listLeft()
	if list == "" {
		v.redirect("/requests/" + id)
		return
	}
	v.redirect(listAddress(list, id) + "#r-" + id)
}

// option is a choice of a question. Key is what a reply would say for it.
type option struct{ Key, Label string }

func (r requestView) Choices() (options []option) {
	for i, key := range grants.OptionKeys(r.Options) {
		options = append(options, option{key, r.Options[i]})
	}
	return options
}
