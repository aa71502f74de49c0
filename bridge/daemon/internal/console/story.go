package console

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

type storyView struct {
	service.Story
	// Later is set on any part but the latest.
	Later bool
	// Instructions holds, by step, a goal that the page has not yet shown: one that the person gave the agent directly.
	Instructions map[string]string
	// Facts are those of the latest report.
	Facts []wire.Fact
}

func (v *visit) session() { v.showSession(http.StatusOK, "") }

func (v *visit) showSession(status int, alert string) {
	f := v.listFrame("console.sessions")
	cursor := v.r.URL.Query().Get("cursor")
	story, err := v.service.Story(v.r.Context(), v.user, v.r.PathValue("handle"), cursor)
	if v.failed(err) || v.unchanged(&f, story) {
		return
	}
	view := storyView{Story: story, Later: cursor != "", Instructions: instructions(story)}
	if report := cmp.Or(story.Report, story.PastReport); report != nil {
		view.Facts = v.Show(*report).Facts
	}
	f.Title = v.Say(lookOf(story.Overview).Code) + " · " + display.Line(cmp.Or(story.ProjectID, story.Key))
	if f.Alert = alert; alert != "" {
		f.Path = "/sessions/" + story.Handle
	}
	show(v, status, "session", f, view)
}

// sendMessage takes a lone "stop" as a mail does.
func (v *visit) sendMessage() {
	ctx, handle := v.r.Context(), v.r.PathValue("handle")
	session, err := v.service.SessionAt(ctx, v.user, handle)
	if err == nil && grants.IsOnlyStop(grants.Typing(v.note())) {
		_, err = v.service.StopSession(ctx, v.user, session.Key, session.ID)
	} else if err == nil {
		_, err = v.service.Say(ctx, v.user, session.Key, session.ID, v.note())
	}
	if refusal := v.refusalOf(err); refusal != "" {
		v.showSession(http.StatusBadRequest, refusal)
	} else if !v.failed(err) {
		v.redirect("/sessions/" + handle + "?sent=" + handle)
	}
}

func instructions(story service.Story) map[string]string {
	// A goal is cut in several ways on its travels, so only its start is compared.
	start := func(text string) string { return display.Headline(strings.Join(strings.Fields(text), " ")) }
	fresh, shown := map[string]string{}, map[string]bool{"": true, start(story.Task): true}
	for _, step := range story.Steps {
		if r := step.Request; r != nil {
			if !shown[start(r.Goal)] {
				fresh[step.ID] = r.Goal
			}
			shown[start(r.Goal)], shown[start(r.Note)] = true, true
		} else {
			shown[start(step.Message.Text)] = true
		}
	}
	return fresh
}
