package lifecycle

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// This file reads the mail that an approver writes unasked, and so without a token.

// Task is what a mail asks to have started.
type Task struct{ Project, Tier, Text string }

// taskSubject skips the tags that gateways put in front, such as "[EXTERNAL]".
var taskSubject = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\s*\[[^\]]*\])*([^:：(（]+)(?:[(（]([^)）]*)[)）]\s*)?[:：](.*)$`)
})

// TaskIn reads a subject such as "shop (plan): fix the login bug", and the body as the rest of the task.
func TaskIn(m Incoming) Task {
	parts := taskSubject().FindStringSubmatch(m.Subject)
	if parts == nil {
		return Task{}
	}
	text := strings.TrimSpace(strings.TrimSpace(parts[3]) + "\n\n" + m.Reply().FreeText())
	return Task{Project: strings.TrimSpace(parts[1]), Tier: strings.ToLower(strings.TrimSpace(parts[2])), Text: text}
}

// AsksStatus reports whether a mail says only "status": as a reply or, if it has no token, as its subject.
func AsksStatus(m Incoming) bool {
	only := func(reply grants.Reply) bool { return grants.IsOnly(reply, "status", "status?", "状态", "状态?") }
	return only(m.Reply()) || len(m.Tokens) == 0 && only(grants.Typing(m.Subject))
}

// AnswersTokenless reports whether a mail replies to one of ours that had no token, and has not yet been told that this does nothing.
func (m Incoming) AnswersTokenless() bool {
	refers := func(kind store.MailKind) bool {
		return slices.ContainsFunc(m.Refers, func(id string) bool { return strings.HasPrefix(id, "mayi."+string(kind)+".") })
	}
	return (refers(store.MailStatus) || refers(store.AckNoTask)) && !refers(store.AckNoSession)
}

// Project is one in which a task can be started. Tier is the highest that a task may have.
type Project struct {
	Name                 string
	Tier                 config.Tier
	Key, Runner, Machine string
	Away                 bool
}

// TierFor returns the tier of a task that asks for one, or for none. A higher one is refused, and not quietly lowered.
func (p Project) TierFor(asked string) (config.Tier, *store.Cause) {
	tier, err := grants.EffectiveTier(p.Tier, asked)
	if err != nil || asked != "" && string(tier) != asked {
		return "", &store.Cause{Code: "refusal.tier", Who: string(p.Tier), Text: Shorten(asked, 40)}
	}
	return tier, nil
}

// Status is what the mail of that name shows. More counts the sessions that it leaves out.
type Status struct {
	Sessions []LiveSession
	More     int
	Projects []Project
}

// LiveSession is a session, its last request, and the first of those that wait for a person.
type LiveSession struct {
	wire.Session
	Last    *Snapshot
	Waiting []Snapshot
}
