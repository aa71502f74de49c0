package console

import (
	"fmt"
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// The tones are classes of the style sheet.
const good, bad = "good", "bad"

// step is an audit entry in words. What and Why may quote a mail.
type step struct {
	At              time.Time
	What, Why, Tone string
}

func timeline(w display.Words, trail []store.Entry) []step {
	steps := make([]step, len(trail))
	for i, entry := range trail {
		steps[i] = describe(w, entry)
	}
	return steps
}

func describe(w display.Words, entry store.Entry) step {
	s := step{At: entry.At, Why: entry.Detail}
	about := func(english, chinese string) string { return fmt.Sprintf(w.Say(english, chinese), entry.Actor) }
	switch entry.Event {
	case store.EventAsked:
		s.What, s.Why = w.Say("The agent asked", "智能体发起请求"), ""
	case store.EventMailed:
		s.What = about("Mailed to %s", "已发邮件给 %s")
	case store.EventUnsent:
		s.What, s.Tone = about("Could not be mailed to %s", "无法发邮件给 %s"), bad
	case store.EventBounced:
		s.What, s.Tone = about("The mail to %s bounced", "发给 %s 的邮件被退回"), bad
	case store.EventIgnored:
		if s.What = about("Ignored a reply from %s", "已忽略 %s 的回复"); entry.Actor == "" {
			s.What = w.Say("Ignored a reply", "已忽略一封回复")
		}
	case store.EventVote:
		if s.What, s.Tone = about("%s voted to deny", "%s 投票拒绝"), bad; entry.Status == store.Approved {
			s.What, s.Tone = about("%s voted to allow", "%s 投票同意"), good
		}
	case store.EventVoided:
		s.What = about("%s no longer has a vote", "%s 的投票资格已取消")
	case store.EventReminded:
		s.What = about("Reminded %s", "已提醒 %s")
	case store.EventEscalated:
		s.What = about("Escalated to %s", "已升级给 %s")
	case store.EventOutcome:
		s.What, s.Tone = w.Status(entry.Status)+" · "+grounds(w, wire.Via(entry.Via)), bad
		if s.Why = w.Say("The agent was told: ", "已告知智能体：") + entry.Detail; entry.Status == store.Approved || entry.Status == store.Answered {
			s.Tone = good
		}
	case store.EventGranted:
		s.What = about("%s made a grant", "%s 创建了授权")
	case store.EventRevoked:
		s.What = about("%s revoked the grant", "%s 撤销了授权")
	case store.EventStopped:
		s.What, s.Tone = about("%s said stop", "%s 要求停止"), bad
	default:
		s.What = string(entry.Event) + " " + entry.Actor
	}
	if entry.Event == store.EventVote && entry.Verified != "" {
		s.What += w.Say(" (sender checked by ", "（发件人校验：") + entry.Verified + w.Say(")", "）")
	}
	return s
}
