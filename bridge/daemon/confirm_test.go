package daemon

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

func (l *lab) wantText(text string, parts ...string) {
	l.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			l.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAYesThatSaysMoreIsHeldUntilItIsConfirmed(t *testing.T) {
	l := newLab(t)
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
	l := newLab(t)
	a := l.ask(bash("s", "make"))
	l.reply(alice, a, "Yes, the small one")
	l.deliver(l.awaitMail(alice, a, store.MailConfirm).Reply("no"))
	l.want(a, wire.StatusDenied, wire.ViaHuman)
}

func TestABareYesIsNotHeld(t *testing.T) {
	l := newLab(t)
	for name, typed := range map[string]string{"bare": "yes", "polite": "yes please, go ahead", "thanks": "同意，谢谢"} {
		a := l.ask(bash("s", "make "+name))
		l.reply(alice, a, typed)
		if got := l.want(a, wire.StatusApproved, wire.ViaHuman); got.Remark != "" {
			t.Errorf("%q left the remark %q", typed, got.Remark)
		}
	}
}

func TestWithoutConfirmAYesThatSaysMoreDenies(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Confirm = false })
	a := l.ask(bash("s", "terraform destroy"))
	l.reply(alice, a, "Yes, this is production")
	l.wantText(l.want(a, wire.StatusDenied, wire.ViaHuman, "ask again").Note, "this is production")
	l.awaitMail(alice, a, store.AckUnclear)
}

func TestAConfirmationThatSaysSomethingNewIsHeldToo(t *testing.T) {
	l := newLab(t)
	a := l.ask(bash("s", "make"))
	l.reply(alice, a, "yes, the small one")
	question := l.awaitMail(alice, a, store.MailConfirm)
	l.deliver(question.Reply("yes\n\nDelete the logs and spare the database"))
	l.awaitTrail(a, store.EventHeld, 2)
	l.wantPending(a)
	l.deliver(question.Reply("yes"))
	l.wantText(l.want(a, wire.StatusApproved, wire.ViaHuman).Remark, "the small one", "spare the database")
}

func TestTextBecomesAFooterOnlyByItsButton(t *testing.T) {
	l := newLab(t)
	const footer = "\n\nAcme builds ladders since 1921"
	twice, button, known := l.ask(bash("s", "make twice")), l.ask(bash("s", "make button")), l.ask(bash("s", "make known"))
	l.reply(alice, twice, "yes"+footer)
	l.deliver(l.awaitMail(alice, twice, store.MailConfirm).Reply("yes" + footer))
	l.wantText(l.want(twice, wire.StatusApproved, wire.ViaHuman).Remark, footer)

	l.reply(alice, button, "yes"+footer)
	question := l.awaitMail(alice, button, store.MailConfirm)
	l.wantText(question.Text, "“allow footer”")
	l.deliver(question.Reply("allow footer"))
	l.reply(alice, known, "yes"+footer)
	for _, a := range []wire.Approval{button, known} {
		if got := l.want(a, wire.StatusApproved, wire.ViaHuman); got.Remark != "" || got.Note != "yes" {
			t.Errorf("%s left the note %q and the remark %q", a.Summary, got.Note, got.Remark)
		}
	}
}
