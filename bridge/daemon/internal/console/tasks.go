package console

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
)

// projectChoice is a listed project. Value names it in the form.
type projectChoice struct {
	lifecycle.Project
	Value  string
	Chosen bool
}

// projectChoices are in an order that does not change while the form is open.
func (v *visit) projectChoices() (choices []projectChoice, err error) {
	projects, err := v.service.Projects(v.r.Context(), v.user)
	for _, project := range projects {
		value := derive("project", project.Key+"\x00"+project.Runner+"\x00"+project.Name)[:24]
		choices = append(choices, projectChoice{project, value, value == v.r.PostForm.Get("project")})
	}
	slices.SortFunc(choices, func(a, b projectChoice) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
	})
	return choices, err
}

func (v *visit) startTask() {
	choices, err := v.projectChoices()
	if v.failed(cmp.Or(v.user.RequireAdmin(), err)) {
		return
	}
	var in lifecycle.Project // the zero value is listed nowhere
	for _, choice := range choices {
		if choice.Chosen {
			in = choice.Project
		}
	}
	form := v.r.PostForm
	handle, err := v.service.StartTask(v.r.Context(), v.user, in, form.Get("tier"), v.note(), form.Get("nonce"))
	switch {
	case codeOf(err) == wire.CodeNotFound:
		v.showSessions(http.StatusConflict, v.Say("console.project_gone"))
	case v.refusalOf(err) != "":
		v.showSessions(http.StatusBadRequest, v.refusalOf(err))
	case !v.failed(err):
		v.redirect("/sessions/" + handle + "?sent=task")
	}
}
