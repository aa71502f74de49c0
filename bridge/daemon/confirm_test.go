package daemon

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

func confirming(cfg *config.Config) { cfg.Confirm = true }

func (l *lab) wantText(text string, parts ...string) {
	l.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			l.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAYesThatSaysMoreIsHeldUntilItIsConfirmed(t *testing.T) {
	l := newLab(t, confirming)
	for name, typed := range map[string]string{"one": "Yes\n\nI hit send by accident", "two": "同意得走流程", "three": "Yes, delete the logs and spare the database"} {
		a := l.ask(bash("s", "make "+name))
		l.reply(alice, a, typed)
		question := l.awaitMail(alice, a, store.MailConfirm)
		if held := l.wantPending(a); len(held.Votes) > 0 || !held.ExpiresAt.Equal(a.ExpiresAt) {
			t.Errorf("a held yes left %+v", held)
		}
		lastLine := typed[strings.LastIndex(typed, "\n")+1:]
		l.wantText(question.Text, lastLine)
		l.deliver(question.Reply("yes"))
		l.wantText(l.want(a, wire.StatusApproved, wire.ViaHuman).Remark, lastLine)
	}
}

func TestAHeldYesCanStillBeRefused(t *testing.T) {
	l := newLab(t, confirming)
	a := l.ask(bash("s", "make"))
	l.reply(alice, a, "Yes, the small one")
	l.deliver(l.awaitMail(alice, a, store.MailConfirm).Reply("no"))
	l.want(a, wire.StatusDenied, wire.ViaHuman)
}

func TestABareYesAndAKnownFooterAreNotHeld(t *testing.T) {
	l := newLab(t, confirming)
	for name, typed := range map[string]string{"bare": "yes", "polite": "yes please, go ahead", "thanks": "同意，谢谢"} {
		a := l.ask(bash("s", "make "+name))
		l.reply(alice, a, typed)
		if got := l.want(a, wire.StatusApproved, wire.ViaHuman); got.Remark != "" {
			t.Errorf("%q left the remark %q", typed, got.Remark)
		}
	}
	const withFooter = "yes\n\nAcme builds ladders since 1921"
	first, second := l.ask(bash("s", "make first")), l.ask(bash("s", "make second"))
	l.reply(alice, first, withFooter)
	l.deliver(l.awaitMail(alice, first, store.MailConfirm).Reply(withFooter))
	l.want(first, wire.StatusApproved, wire.ViaHuman)
	l.reply(alice, second, withFooter)
	l.want(second, wire.StatusApproved, wire.ViaHuman)
}
