package display

import (
	"fmt"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Words speaks one language. Each phrase is written with its translation beside it, so neither can be missing.
type Words struct{ Language config.Language }

// Say chooses between a phrase and its translation.
func (w Words) Say(english, chinese string) string {
	if w.Language == config.Chinese {
		return chinese
	}
	return english
}

// Duration gives d in its two largest units, rounded to the smaller.
func (w Words) Duration(d time.Duration) string {
	const day = 24 * time.Hour
	units := []struct {
		size             time.Duration
		english, chinese string
	}{{day, "day", "天"}, {time.Hour, "hour", "小时"}, {time.Minute, "minute", "分钟"}, {time.Second, "second", "秒"}}
	switch {
	case d >= 2*day:
		d = d.Round(time.Hour)
	case d >= 5*time.Minute:
		d, units = d.Round(time.Minute), units[1:]
	default:
		d = max(d.Round(time.Second), time.Second)
	}
	var parts []string
	for _, unit := range units {
		count := d / unit.size
		if d %= unit.size; count == 0 {
			continue
		}
		if count > 1 {
			unit.english += "s"
		}
		parts = append(parts, fmt.Sprintf("%d %s", count, w.Say(unit.english, unit.chinese)))
	}
	return strings.Join(parts, " ")
}

// Time gives t in the zone of now, and names the day unless it is today's.
func (w Words) Time(t, now time.Time) string { return w.dated("15:04 MST", t, now) }

// Moment is Time to the second.
func (w Words) Moment(t, now time.Time) string { return w.dated("15:04:05 MST", t, now) }

func (w Words) dated(layout string, t, now time.Time) string {
	t = t.In(now.Location())
	if t.Year() != now.Year() {
		layout = w.Say("2 Jan 2006, ", "2006年1月2日 ") + layout
	} else if t.YearDay() != now.YearDay() {
		layout = w.Say("2 Jan, ", "1月2日 ") + layout
	}
	return t.Format(layout)
}

// Status names where a request stands.
func (w Words) Status(status store.Status) string {
	switch status {
	case store.Pending:
		return w.Say("Pending", "待处理")
	case store.Approved:
		return w.Say("Approved", "已批准")
	case store.Expired:
		return w.Say("Expired", "已过期")
	case store.Answered:
		return w.Say("Answered", "已回答")
	}
	return w.Say("Denied", "已拒绝")
}

// Outcome tells a person how a request ended, and on what grounds. It holds no text of the agent's.
func (w Words) Outcome(outcome store.Outcome) string {
	if outcome.Status == store.Pending {
		return w.Say("The request is still pending.", "该请求仍在等待处理。")
	}
	verb := w.Say("denied", "拒绝")
	switch outcome.Status {
	case store.Approved:
		verb = w.Say("approved", "批准")
	case store.Answered:
		verb = w.Say("answered", "回答")
	}
	switch wire.Via(outcome.Via) {
	case wire.ViaHuman:
		return fmt.Sprintf(w.Say("It was %[1]s by %[2]s.", "该请求已由 %[2]s %[1]s。"), verb, Line(outcome.DecidedBy))
	case wire.ViaRule:
		return fmt.Sprintf(w.Say("It was %s by a rule.", "该请求已按规则%s。"), verb)
	case wire.ViaTier:
		return fmt.Sprintf(w.Say("It was %s by the agent's tier.", "该请求已按智能体的权限级别%s。"), verb)
	case wire.ViaGrant:
		return fmt.Sprintf(w.Say("It was %s by a standing grant.", "该请求已按现有授权%s。"), verb)
	case wire.ViaCancelled:
		return w.Say("It was withdrawn, which counts as denied.", "该请求已被撤回，按拒绝处理。")
	case wire.ViaTimeout:
		return w.Say("It was not decided in time, which counts as denied.", "该请求未在期限内得到决定，按拒绝处理。")
	}
	return w.Say("It was denied because mail was not getting through.", "因邮件无法收发，该请求已被拒绝。")
}

// Always says what answering "always" would do, as a phrase that begins with a verb. tool names the
// request's tool. The phrase ends in a colon when the commands of request.Offer must follow it.
func (w Words) Always(request store.Request, tool string, ttl time.Duration) string {
	switch {
	case request.OnceOnly:
		return w.Say("counts as once: a rule has this asked every time.", "只算一次：规则要求此类操作每次都询问。")
	case request.Gateway:
		return w.Say("is remembered by the asking client itself, which decides what it covers. It cannot be revoked here.",
			"由发起请求的客户端自行记住，范围也由它决定，无法在这里撤销。")
	case request.Offer == nil:
		return w.Say("counts as once: there is nothing here to remember.", "只算一次：此请求没有可以记住的范围。")
	case len(request.Offer.Commands) > 0:
		return fmt.Sprintf(w.Say("also covers, in this session for %s, commands that begin with:", "在本会话的 %s内，以下列内容开头的命令也不再询问："), w.Duration(ttl))
	}
	return fmt.Sprintf(w.Say("also covers every use of %[1]s in this session for %[2]s.", "在本会话的 %[2]s内，%[1]s 的所有调用也不再询问。"), tool, w.Duration(ttl))
}
