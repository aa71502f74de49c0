package daemon

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback/mua"
	"github.com/mayi/mayi/store"
)

// write sends a new mail, which has no token.
func (l *lab) write(from, subject, body string, headers ...string) {
	l.Helper()
	l.deliver(mailer.Message{From: from, To: mailbox, Subject: subject, Text: body, MessageID: rand.Text() + "@lab.test", Date: l.now()}, headers...)
}

// nth waits for an approver's mail of that number, counted from zero.
func (l *lab) nth(address string, n int, kind store.MailKind, holds ...string) mua.Mail {
	l.Helper()
	l.until("a mail to "+address, func() bool { return l.mail.Count(address) > n })
	raw, err := l.mail.Await(l.Context(), address, n)
	l.must(err)
	mail, err := mua.Open(raw)
	l.must(err)
	for _, text := range holds {
		if !strings.Contains(mail.Subject+mail.Text, text) {
			l.Errorf("%q is not in:\n%s\n%s", text, mail.Subject, mail.Text)
		}
	}
	if mail.Mark != string(kind) {
		l.Fatalf("mail %d is of the kind %s; want %s:\n%s", n, mail.Mark, kind, mail.Text)
	}
	return mail
}

func TestAMailedTaskStartsOnlyAfterItsYes(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Approvers = []string{alice, bob} })
	r := l.runner()
	l.write(alice, "Shop (plan)：fix the login bug", "It fails for names with a dot.")
	asks := l.nth(alice, 0, store.MailRequest, "Start this in shop?", "fix the login bug", "names with a dot", "laptop")
	r.wantNone()
	l.deliver(asks.Reply("Yes, but keep the old API"))
	confirm := l.nth(alice, 1, store.MailConfirm)
	r.wantNone()
	l.deliver(confirm.Reply("yes"))
	task := r.take(wire.OrderTask)
	if task.Project != "shop" || task.Tier != "plan" || task.Text != "fix the login bug\n\nIt fails for names with a dot.\n\nYes, but keep the old API" {
		t.Errorf("the runner got %+v", task)
	}
	l.deliver(asks.Reply("Add a test too."))
	if message := r.take(wire.OrderMessage); message.SessionID != task.SessionID || l.sessionNamed(task.SessionID).State != wire.SessionQueued {
		t.Errorf("the message is for %s, and the task is %s", message.SessionID, task.SessionID)
	}

	l.write(alice, "[EXTERNAL] blog: delete everything", "")
	l.deliver(l.nth(alice, 2, store.MailRequest, "Start this in blog?", "tier plan").Reply("no"))
	l.write(alice, "status", "")
	l.nth(alice, 3, store.MailStatus, "One session is live")
	r.wantNone()
	if count := l.mail.Count(bob); count > 0 {
		t.Errorf("bob got %d mails", count)
	}
}

func TestOtherMailWithoutATokenStartsNothing(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		other := slices.IndexFunc(cfg.Keys, func(key config.Key) bool { return key.Name == "other" })
		cfg.Keys[other].Approvers = []string{carol}
	})
	r := l.runner()
	l.write(bob, "shop: a stranger's task", "")
	l.write(bob, "status", "")
	l.write(carol, "shop: a task in another key's project", "")
	l.write(alice, "shop: I am on holiday", "Back on Monday.", "Auto-Submitted: auto-replied")
	l.write(alice, "Note: lunch at one", "")
	l.write(alice, "Re: shop: an old thread", "")
	l.write(alice, "blog (full): raise the tier", "", "Reply-To: "+bob)
	l.nth(alice, 0, store.AckNoTask, "full")
	l.write(alice, "shop:", "")
	l.nth(alice, 1, store.AckNoTask, "empty")
	l.awaitQuiet()
	r.wantNone()
	if page, err := l.as("admin").List(l.Context(), wire.Query{}); err != nil || len(page.Approvals)+l.mail.Count(bob)+l.mail.Count(carol) > 0 {
		t.Errorf("it brought the requests %+v, or mail to others (%v)", page.Approvals, err)
	}
}

func TestStatusIsAnsweredTenTimesAnHour(t *testing.T) {
	l := newLab(t)
	l.runner("s")
	waits := l.ask(bash("s", "git push"))
	l.reply(alice, waits, "Status?")
	l.nth(alice, 1, store.MailStatus, "Active · shop · Claude Code · laptop", "the first task", "Waits for an answer: run git push", "blog · plan")
	l.wantPending(waits)

	l.write(alice, "状态", "")
	l.deliver(l.nth(alice, 2, store.MailStatus).Reply("Tell it to hurry."))
	l.deliver(l.nth(alice, 3, store.AckNoSession).Reply("Tell it to hurry."))
	for range 12 {
		l.write(alice, "status", "")
	}
	l.reply(alice, waits, "allow")
	l.want(waits, wire.StatusApproved, wire.ViaHuman)
	l.awaitQuiet()
	l.nth(alice, 11, store.MailStatus, "last answer")
	if count := l.mail.Count(alice); count != 12 {
		t.Errorf("alice has %d mails; want the request, the status in its thread, and ten more", count)
	}
}

func TestStatusKeepsTheTaskBesideTheLatestInstruction(t *testing.T) {
	l := newLab(t)
	l.runner("s")
	waits := l.ask(bash("s", "git push"))
	l.reply(alice, waits, "allow")
	l.want(waits, wire.StatusApproved, wire.ViaHuman)
	l.reply(alice, waits, "Then tag the release")
	l.awaitQuiet()
	l.write(alice, "status", "")
	l.nth(alice, 1, store.MailStatus, "Task: the first task", "Latest instruction: Then tag the release")
}

func TestAReplyWithAnUnknownTokenIsAnsweredTenTimesAnHour(t *testing.T) {
	l := newLab(t)
	const subject = "Re: [shop] Push [mayi-k3v7q2xw5nfa6tzr4hdm]"
	l.write("mallory@lab.test", subject, "yes")
	l.write(alice, subject, "Back on Monday.", "Auto-Submitted: auto-replied")
	l.awaitQuiet()
	if count := l.mail.Count(alice); count > 0 {
		t.Fatalf("alice got %d mails about a stranger's reply and a responder's", count)
	}
	for range 12 {
		l.write(alice, subject, "Do not push.", "Reply-To: "+bob)
	}
	l.deliver(l.nth(alice, 0, store.AckNoSession, "no token of a known request").Reply("Why?"))
	l.nth(alice, 9, store.AckNoSession, "last answer")
	l.awaitQuiet()
	if count, others := l.mail.Count(alice), l.mail.Count(bob)+l.mail.Count("mallory@lab.test"); count != 10 || others > 0 {
		t.Errorf("alice has %d mails, and others %d", count, others)
	}
}

func TestATaskThatLooksLikeOtherMailArrivesWhole(t *testing.T) {
	l := newLab(t)
	r := l.runner()
	r.sync.Projects = append(r.sync.Projects, wire.Project{Name: "automation"})
	r.poll(0)
	const passedOn = "From: Bob <bob@lab.test>\nDate: Mon, Jan 4, 2027 at 10:00\nSubject: bug\nTo: <" + mailbox + ">\n\nThe login fails."
	bodies := []string{"---------- Forwarded message ---------\n" + passedOn, "See:\n\n" + passedOn + "\n\nDo not push.", "Error: the message could not be delivered\n550 5.1.1 user unknown"}
	for i, body := range bodies {
		l.write(alice, "automation: fix this", body)
		l.deliver(l.nth(alice, i, store.MailRequest).Reply("yes"))
		if got := r.take(wire.OrderTask); got.Text != "fix this\n\n"+body {
			t.Errorf("the task is %q", got.Text)
		}
	}
	l.write(alice, "shop:", "")
	l.deliver(l.nth(alice, len(bodies), store.AckNoTask).Reply("Fix the login."))
	l.nth(alice, len(bodies)+1, store.AckNoSession)
}

func TestTheLastTaskOfTheHourSaysSoAndKeepsItsFile(t *testing.T) {
	l := newLab(t)
	r := l.runner()
	for range 9 {
		l.write(alice, "status", "")
	}
	l.nth(alice, 8, store.MailStatus)
	l.deliver(mailer.Message{From: alice, To: mailbox, Subject: "shop: read the log", MessageID: "log@lab.test", Date: l.now(), Attachments: []mailer.Attachment{{Name: "log.txt", Text: "disk full"}}})
	l.deliver(l.nth(alice, 9, store.MailRequest, "last answer", "log.txt").Reply("yes"))
	if files := r.take(wire.OrderTask).Attachments; len(files) != 1 || !strings.Contains(string(files[0].Data), "disk full") {
		t.Errorf("the runner got %+v", files)
	}
}
