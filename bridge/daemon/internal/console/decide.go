package console

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/wire"
)

// ruling is what the form says, with the indexes of the options that it chooses. A tap on an option sends no decision, and is an answer.
func (v *visit) ruling() (ruling wire.Ruling, chosen []int) {
	ruling.Note = strings.TrimSpace(v.note())
	for _, option := range v.r.PostForm["option"] {
		index, err := strconv.Atoi(option)
		if err != nil {
			return wire.Ruling{}, nil
		}
		ruling.Decision, chosen = wire.Approved, append(chosen, index)
	}
	switch decision := strings.Join(v.r.PostForm["decision"], " "); decision {
	case "allow", "always":
		ruling.Decision, ruling.Always = wire.Approved, decision == "always"
	case "deny":
		ruling.Decision, chosen = wire.Denied, nil
	}
	return ruling, chosen
}

func (v *visit) decide() {
	id := v.r.PathValue("id")
	ruling, chosen := v.ruling()
	_, err := v.service.Decide(v.r.Context(), v.user, id, ruling, chosen...)
	refusal, refused := errors.AsType[*wire.Error](err)
	switch code := codeOf(err); {
	case err == nil || refused && v.isRepeat(ruling, chosen, refusal.Approval):
		v.leaveDecided(id)
	case code == wire.CodeAlreadyDecided:
		v.showRequest(http.StatusConflict, v.Say("console.already_decided"))
	case code == wire.CodeInvalidRequest && ruling.Decision == wire.Approved && ruling.Note == "" && chosen == nil:
		v.showRequest(http.StatusBadRequest, v.Say("console.nothing_typed"))
	case code == wire.CodeInvalidRequest:
		v.showRequest(http.StatusBadRequest, v.With("console.not_decided", text.Args{Text: refusal.Detail}))
	case code == wire.CodeForbidden && v.user.IsAdmin():
		v.showRequest(http.StatusForbidden, v.With("console.not_decided", text.Args{Text: refusal.Detail}))
	default:
		v.failed(err)
	}
}

// isRepeat reports whether the decision that stands is this very one, sent twice.
func (v *visit) isRepeat(ruling wire.Ruling, chosen []int, standing *wire.Approval) bool {
	if standing == nil || standing.DecidedBy != v.user.Actor() {
		return false
	}
	switch standing.Status {
	case wire.StatusApproved:
		return ruling.Decision == wire.Approved && standing.Note == ruling.Note && standing.Always == ruling.Always
	case wire.StatusAnswered:
		answer, valid := lifecycle.AnswerOf(standing.Options, standing.Multiple, chosen, ruling.Note)
		return ruling.Decision == wire.Approved && valid && standing.Note == answer
	}
	return (ruling.Decision == wire.Denied || standing.Stop && ruling.Note != "") && standing.Note == ruling.Note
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
