package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// maxShown is the most cards that a page keeps up to date beyond its own. live.js knows it too.
const sessionsPage, maxShown = 30, 120

type sessionList struct {
	Sessions []service.Overview
	Next     string
	Later    bool
	// Projects are those in which a task can be started, and Nonce tells one sending of that form from another.
	Projects []projectChoice
	Nonce    string
	PlanOnly bool
}

func (v *visit) sessions() { v.showSessions(http.StatusOK, "") }

// showSessions also renders the cards that a live page says it shows, so that none goes stale when newer ones push it off.
func (v *visit) showSessions(status int, alert string) {
	f := v.listFrame("console.sessions")
	query := v.r.URL.Query()
	shown := strings.Fields(query.Get("shown"))
	page, next, err := v.service.Overviews(v.r.Context(), v.user, wire.SessionQuery{Limit: sessionsPage, Cursor: query.Get("cursor")}, shown[:min(len(shown), maxShown)])
	if v.failed(err) {
		return
	}
	projects, err := v.projectChoices()
	if v.failed(err) || v.unchanged(&f, page, next, projects) {
		return
	}
	if f.Alert = alert; alert != "" {
		f.Path = "/sessions"
	}
	needy := 0
	for _, session := range page {
		if session.NeedsPerson() {
			needy++
		}
	}
	if needy > 0 {
		f.Title = fmt.Sprintf("(%d) %s", needy, f.Title)
	}
	show(v, status, "sessions", f, sessionList{
		Sessions: page, Next: next, Later: query.Get("cursor") != "", Projects: projects, Nonce: rand.Text(),
		PlanOnly: v.r.PostForm.Has("tier"),
	})
}

// look is how a session's state is shown: a class of the style sheet, and the code of its name.
type look struct{ Class, Code string }

// lookOf says more than the state does: that a working agent is held up, or that it stopped when its report went unanswered.
func lookOf(o service.Overview) look {
	state := o.State
	switch {
	case o.Parked > 0 && o.Parked == o.Pending && (state == wire.SessionActive || state == wire.SessionWaiting):
		return look{"parked", "console.has_parked"}
	case state == wire.SessionWaiting && o.Report == nil:
		return look{"resting", "console.resting"}
	case state != wire.SessionActive:
	case len(o.Waiting) > 0:
		return look{string(wire.SessionWaiting), "console.needs_answer"}
	case o.Machine == "" && o.PastReport != nil && o.PastReport.ID == o.Last.ID && (o.Last.Status == store.Expired || o.Last.Status == store.Denied):
		state = wire.SessionEnded
	}
	return look{string(state), "session." + string(state)}
}

func (v *visit) stopSession()   { v.steer(v.service.StopSession) }
func (v *visit) resumeSession() { v.steer(v.service.ResumeSession) }

func (v *visit) steer(act func(ctx context.Context, caller auth.Caller, key, id string) (wire.Session, error)) {
	handle := v.r.PathValue("handle")
	session, err := v.service.SessionAt(v.r.Context(), v.user, handle)
	if err == nil {
		_, err = act(v.r.Context(), v.user, session.Key, session.ID)
	}
	if !v.failed(err) {
		v.redirect(listAddress(cmp.Or(v.cameFrom(), "/sessions"), "") + "#s-" + handle)
	}
}
