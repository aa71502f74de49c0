package console

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	sessionsPage = 30
	// notDoneShown is how many of a session's refused and expired requests its card lists.
	notDoneShown = 5
)

type sessionList struct {
	Sessions []sessionView
	Next     string
	Later    bool
}

type sessionView struct {
	wire.Session
	// Anchor names it in the page, and Handle in a form. Neither shows its ID, which may hold a credential.
	Anchor, Handle string
	NotDone        []lifecycle.Snapshot
	Report         *lifecycle.Snapshot
}

func (s sessionView) StateCode() string { return "session." + string(s.State) }

// ReportStart is as much of the waiting report as a card has room for.
func (s sessionView) ReportStart() string {
	return display.Shorten(cmp.Or(s.Report.Content, s.Report.Summary), 20_000)
}

func anchorOf(key, id string) string {
	sum := sha256.Sum256([]byte(key + "\x00" + id))
	return "s-" + hex.EncodeToString(sum[:8])
}

func (v *visit) sessions() {
	f, _, ok := v.listFrame("console.sessions")
	if !ok {
		return
	}
	ctx, cursor := v.r.Context(), v.r.URL.Query().Get("cursor")
	page, err := v.service.Sessions(ctx, v.user, wire.SessionQuery{Limit: sessionsPage, Cursor: cursor})
	list := sessionList{Next: page.Next, Later: cursor != ""}
	for _, session := range page.Sessions {
		view := sessionView{Session: session, Anchor: anchorOf(session.Key, session.ID), Handle: hex.EncodeToString([]byte(session.ID))}
		if session.Refused+session.Expired > 0 && err == nil {
			view.NotDone, err = v.service.NotDone(ctx, v.user, session, notDoneShown)
		}
		if report, failure := v.service.Get(ctx, v.user, session.ReportID); failure == nil {
			view.Report = &report
		}
		list.Sessions = append(list.Sessions, view)
	}
	if !v.failed(err) {
		f.Poll = true
		show(v, http.StatusOK, "sessions", f, list)
	}
}

func (v *visit) stopSession()   { v.steer(v.service.StopSession) }
func (v *visit) resumeSession() { v.steer(v.service.ResumeSession) }

func (v *visit) steer(act func(ctx context.Context, caller auth.Caller, key, id string) (wire.Session, error)) {
	id, _ := hex.DecodeString(v.r.PostForm.Get("session")) // what is no handle names no session
	session, err := act(v.r.Context(), v.user, v.r.PostForm.Get("key"), string(id))
	if !v.failed(err) {
		v.redirect(listAddress(cmp.Or(v.cameFrom(), "/sessions"), "") + "#" + anchorOf(session.Key, session.ID))
	}
}
