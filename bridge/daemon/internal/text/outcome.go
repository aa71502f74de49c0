package text

import (
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Status names where a request stands.
func (w Words) Status(status store.Status) string { return w.Say("status." + string(status)) }

// Via names the cause of an outcome in a word or two. It is empty while a request is pending.
func (w Words) Via(via wire.Via) string {
	if via == "" {
		return ""
	}
	return w.Say("via." + string(via))
}

// MailKind names the purpose of a mail.
func (w Words) MailKind(kind store.MailKind) string { return w.Say("mail_kind." + string(kind)) }

// endings has, for a cause that an agent is told, what a person is told where the via alone would mislead.
var endings = map[string]string{
	"reason.no_approver":         "ended.no_approver",
	"reason.approvers_changed":   "ended.approvers_changed",
	"reason.login_refused":       "ended.login_refused",
	"reason.unreachable":         "ended.unreachable",
	"reason.mail_too_large":      "ended.too_large",
	"reason.over_quota":          "ended.over_quota",
	"reason.expired_unsent":      "ended.expired_unsent",
	"reason.expired_unread":      "ended.expired_unread",
	"reason.unchecked_reply":     "ended.unchecked_reply",
	"reason.sent":                "ended.sent",
	"reason.went_on":             "ended.went_on",
	"reason.unconfirmed":         "ended.unconfirmed",
	"reason.confirmation_unsent": "ended.unconfirmed",
}

// Outcome tells a person how a request ended, and on what grounds. It holds no text of the agent's.
func (w Words) Outcome(r lifecycle.Snapshot) string {
	if r.Pending() {
		return w.Say("ended.pending")
	}
	if code, special := endings[r.Cause.Code]; special {
		return w.Say(code)
	}
	if r.Kind.Report && r.Via == wire.ViaTimeout {
		return w.Say("ended.report_unanswered")
	}
	if r.Kind.Report && (r.Stop || r.Cause.Code == "reason.refused") {
		return w.With("ended.run_ended", Args{Who: display.Line(r.DecidedBy)})
	}
	args := Args{Who: display.Line(r.DecidedBy), Text: w.Say("verb.denied")}
	switch r.Status {
	case store.Answered:
		args.Text = w.Say("verb.answered")
	case store.Approved:
		args.Text = w.Say("verb.approved")
		if r.Quorum > 1 {
			args.Who = display.Line(strings.Join(r.Agreed(), w.Say("language.comma")))
		}
	}
	return w.With("ended_via."+string(r.Via), args)
}

// Always says what answering "always" would do, as a phrase that begins with a verb. tool names the
// request's tool. The phrase ends in a colon when Covered must follow it.
func (w Words) Always(r lifecycle.Snapshot, tool string, ttl time.Duration) string {
	var code string
	switch {
	case r.OnceOnly:
		code = "always.once_by_rule"
	case r.Gateway:
		code = "always.gateway"
	case r.Offer == nil:
		code = "always.once"
	case w.Covered(r) == nil:
		code = "always.covers_tool"
	default:
		code = "always.covers_list"
	}
	return w.With(code, Args{Text: tool, Span: ttl})
}

// Covered is the list that follows the phrase of Always, if one does.
func (w Words) Covered(r lifecycle.Snapshot) []string {
	if r.Offer == nil || r.OnceOnly || r.Gateway || slices.ContainsFunc(r.Offer.Reach, func(reach store.Reach) bool { return reach.Kind == store.ReachTool }) {
		return nil
	}
	return w.Reach(*r.Offer)
}
