package daemon

import (
	"context"
	"fmt"
	"net"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

func tokenIn(text string) string { return regexp.MustCompile(`mayi-[a-z2-7]{20}`).FindString(text) }

func TestTheTokenIsFoundWhereverItSurvives(t *testing.T) {
	l := newLab(t)
	for name, strip := range map[string]func(*mailer.Message){
		"in the threading headers": func(m *mailer.Message) { m.Subject, m.Text = "Re: it", "yes" },
		"in the subject":           func(m *mailer.Message) { m.InReplyTo, m.References, m.Text = "", nil, "yes" },
		"in a shouted subject": func(m *mailer.Message) {
			m.InReplyTo, m.References, m.Text, m.Subject = "", nil, "yes", strings.ToUpper(m.Subject)
		},
		"in the quote": func(m *mailer.Message) { m.InReplyTo, m.References, m.Subject = "tencent_1@qq.com", nil, "Re: it" },
		"typed": func(m *mailer.Message) {
			m.InReplyTo, m.References, m.Subject, m.Text = "", nil, "it", "yes "+tokenIn(m.Subject)
		},
	} {
		a := l.ask(wire.Request{Summary: name})
		reply := l.replyOf(alice, a, "yes")
		strip(&reply)
		l.deliver(reply)
		if got := l.want(a, wire.StatusApproved, wire.ViaHuman); got.Note != "yes" {
			t.Errorf("%s: note %q", name, got.Note)
		}
		if entry := l.awaitTrail(a, store.EventOutcome, 1); entry.MessageID != reply.MessageID || len(entry.MessageSHA256) != 64 || entry.Verified == "" {
			t.Errorf("%s: receipt %+v", name, entry.Receipt)
		}
	}
}

func TestWhatDoesNotCountLeavesTheRequestPending(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Replies.Acknowledge = config.AcknowledgeAll
		cfg.EscalateTo = []string{bob}
		cfg.Aliases = map[string][]string{alice: {"alice@corp.test"}}
	})
	neighbour := l.replyOf(alice, l.ask(wire.Request{Summary: "neighbour"}), "")
	for name, c := range map[string]struct {
		alter  func(*mailer.Message)
		header string
		why    string
		told   bool
	}{
		"a stranger":       {alter: func(m *mailer.Message) { m.From = "mallory@lab.test" }, why: "neither the approver"},
		"another approver": {alter: func(m *mailer.Message) { m.From = bob }, why: "neither the approver"},
		"a display name":   {alter: func(m *mailer.Message) { m.From, m.FromName = "mallory@lab.test", alice }, why: "neither the approver"},
		"two requests":     {alter: func(m *mailer.Message) { m.Text += neighbour.Text }, why: "more than one request", told: true},
		"two senders":      {header: "From: " + alice, why: "exactly one From"},
		"dmarc":            {header: "Authentication-Results: mx.lab.test; dmarc=fail header.from=lab.test", why: "dmarc", told: true},
		"a vacation":       {header: "Auto-Submitted: auto-replied", why: "not a person"},
		"a forward":        {alter: func(m *mailer.Message) { m.Subject = "Fwd: " + strings.TrimPrefix(m.Subject, "Re: ") }, why: "not a person", told: true},
		"its wording":      {alter: func(m *mailer.Message) { m.Text = "This is an automated message: so it should say." }, why: "not a person", told: true},
	} {
		a := l.ask(wire.Request{Summary: name})
		bad := l.replyOf(alice, a, "allow")
		if c.alter != nil {
			c.alter(&bad)
			l.deliver(bad)
		} else {
			l.deliver(bad, c.header)
		}
		if entry := l.awaitTrail(a, store.EventIgnored, 1); !strings.Contains(strings.ToLower(entry.Detail), strings.ToLower(c.why)) {
			t.Errorf("%s: ignored because %q", name, entry.Detail)
		}
		l.wantPending(a)
		l.awaitQuiet()
		if acks := l.mails(alice, a, store.AckCounted); len(acks) > 0 || l.mail.Count(bob) > 0 {
			t.Errorf("%s was answered", name)
		}
		if told := l.mails(alice, a, store.AckNotCounted); (len(told) == 1) != c.told {
			t.Errorf("%s: alice was told %d times", name, len(told))
		}
		good := l.replyOf(alice, a, "allow")
		good.From = "Alice@Corp.test"
		l.deliver(good)
		if got := l.want(a, wire.StatusApproved, wire.ViaHuman); got.DecidedBy != alice {
			t.Errorf("%s: decided by %q", name, got.DecidedBy)
		}
	}
}

func TestAnUnclearReplyDeniesAndIsAcknowledged(t *testing.T) {
	l := newLab(t)
	for i, typed := range []string{"ok", "", "Yesterday I said no"} {
		a := l.ask(wire.Request{Summary: fmt.Sprint("unclear ", i)})
		l.reply(alice, a, typed)
		if got := l.want(a, wire.StatusDenied, wire.ViaHuman, "unclear; ask again"); got.Note != typed {
			t.Errorf("note %q", got.Note)
		}
		l.reply(alice, a, "allow")
		l.reply(alice, a, "ALLOW")
		l.awaitTrail(a, store.EventIgnored, 2)
		l.awaitQuiet()
		if unclear, decided := l.mails(alice, a, store.AckUnclear), l.mails(alice, a, store.AckAlreadyDecided); len(unclear) != 1 || len(decided) != 2 {
			t.Errorf("%d and %d acknowledgements, want one for each reply", len(unclear), len(decided))
		}
		l.want(a, wire.StatusDenied, wire.ViaHuman)
	}
}

func TestAcknowledgementsFollowTheSetting(t *testing.T) {
	for policy, want := range map[config.Acknowledge]int{config.AcknowledgeNone: 0, config.AcknowledgeSurprises: 1, config.AcknowledgeAll: 2} {
		t.Run(string(policy), func(t *testing.T) {
			l := newLab(t, func(cfg *config.Config) { cfg.Replies.Acknowledge = policy })
			plain, unclear := l.ask(wire.Request{Summary: "plain"}), l.ask(wire.Request{Summary: "unclear"})
			l.reply(alice, plain, "deny")
			l.reply(alice, unclear, "好的")
			l.want(unclear, wire.StatusDenied, wire.ViaHuman)
			l.awaitQuiet()
			if got := l.mail.Count(alice) - 2; got != want {
				t.Errorf("%d acknowledgements, want %d", got, want)
			}
		})
	}
}

func TestAMailActsOnceHoweverOftenItIsSeen(t *testing.T) {
	l := newLab(t)
	stopped := l.ask(bash("s", "touch a"))
	stop := l.replyOf(alice, stopped, "stop")
	l.deliver(stop)
	l.want(stopped, wire.StatusDenied, wire.ViaHuman)
	l.resume(stopped)
	later := l.ask(bash("s", "touch b"))
	raw, err := l.mail.Await(t.Context(), mailbox, 0)
	l.must(err)
	l.must(l.mail.Deliver(mailbox, raw))
	l.reply(alice, later, "allow")
	l.want(later, wire.StatusApproved, wire.ViaHuman)
}

func TestASecondDeliveryDoesNotCountWhateverItsBytes(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Approvers, cfg.Quorum = []string{alice, bob}, 2 })
	for name, alter := range map[string]func(*mailer.Message){
		"a header":  func(*mailer.Message) {},
		"a footer":  func(m *mailer.Message) { m.Text += "\nThanks\n" },
		"a subject": func(m *mailer.Message) { m.Subject, m.Date = "[EXTERNAL] "+m.Subject, m.Date.Add(time.Minute) },
		"a banner":  func(m *mailer.Message) { m.Text = "Scanned by Acme\n\n" + m.Text },
	} {
		a := l.ask(bash("s", "make "+name))
		yes := l.replyOf(alice, a, "yes")
		l.deliver(yes)
		l.reply(alice, a, "yes, the small one")
		alter(&yes)
		l.deliver(yes, "Received: by another.lab.test")
		l.reply(bob, a, "yes")
		l.awaitTrail(a, store.EventVote, 2)
		if votes := l.wantPending(a).Votes; len(votes) != 1 || votes[0].Approver != bob {
			t.Errorf("with %s, the old yes left the votes %+v", name, votes)
		}
	}
}

func TestWordsTypedInsideTheQuoteHoldAYesAndReachTheAgent(t *testing.T) {
	l := newLab(t)
	inline := func(a wire.Approval, above string) {
		sent := l.awaitMail(alice, a, store.MailRequest)
		reply := sent.Reply("")
		reply.Text = above + "\n\nFrom: mayi <" + mailbox + ">\nSent: 4 March 2027 14:00\nTo: Alice\nSubject: " + sent.Subject + "\n\n" +
			strings.Replace(sent.Text, "Drop carts\n", "Drop carts\nSpare this one\n", 1)
		l.deliver(reply)
	}
	const steps = "1. Drop carts\n2. Drop orders"
	plan, report := l.ask(wire.Request{Summary: "plan", Kind: wire.KindPlan, Content: steps}), l.ask(wire.Request{Summary: "report", Kind: wire.KindReport, Content: steps})
	inline(plan, "yes")
	l.wantText(l.awaitMail(alice, plan, store.MailConfirm).Text, "Spare this one")
	inline(report, "My answers are below.")
	if note := l.want(report, wire.StatusAnswered, wire.ViaHuman).Note; note != "My answers are below.\n\n> │ 1. Drop carts\nSpare this one" {
		t.Errorf("note %q", note)
	}
}

func TestALongInstructionGoesWholeOrNotAtAll(t *testing.T) {
	l := newLab(t)
	a := l.ask(wire.Request{Summary: "done", Kind: wire.KindReport})
	whole := strings.Repeat("一行日志 of a log\n", 14_000) + "do not push"
	l.reply(alice, a, strings.Repeat("x", 5_000)+whole)
	l.wantText(l.awaitMail(alice, a, store.AckNotPassedOn).Text, "200000 characters")
	l.wantPending(a)
	l.reply(alice, a, whole)
	if note := l.want(a, wire.StatusAnswered, wire.ViaHuman).Note; note != whole {
		t.Errorf("the note has %d of %d bytes", len(note), len(whole))
	}
}

func TestAnAttachmentIsNamedToTheAgentAndItsSenderIsTold(t *testing.T) {
	l := newLab(t)
	for typed, kind := range map[string]wire.Kind{"Fix the bug in the log.": wire.KindReport, "": wire.KindUserInput, "no": wire.KindCommand, "yes": wire.KindCommand} {
		a := l.ask(wire.Request{Summary: "typed " + typed + ".", Kind: kind})
		reply := l.replyOf(alice, a, typed)
		reply.Attachments = []mailer.Attachment{{Name: "crash.log", Text: "panic"}}
		l.deliver(reply)
		l.wantText(l.awaitMail(alice, a, store.AckCounted).Text, "did not get", "crash.log")
		l.wantText(l.get(a).Note, typed, "not passed on to you: crash.log")
	}
}

func TestARunnerGetsTheAttachments(t *testing.T) {
	l := newLab(t)
	r := l.runner("s")
	report := l.ask(reportOf("s", "all done"))
	for _, typed := range []string{"Fix the bug in the log.", "And this one, as a message."} {
		reply := l.replyOf(alice, report, typed)
		reply.Attachments = []mailer.Attachment{{Name: "crash.log", Text: "panic"}}
		l.deliver(reply)
		order := r.take(wire.OrderMessage)
		if files := order.Attachments; len(files) != 1 || files[0].Name != "crash.log" || string(files[0].Data) != "panic" {
			t.Errorf("the attachments are %+v", files)
		}
		l.wantText(order.Text, typed, "[Attached to the mail: crash.log]")
	}
	l.awaitQuiet()
	if count := l.mail.Count(alice); count != 1 {
		t.Errorf("%d mails, want only the report", count)
	}
}

func TestABareNumberIsNoPositionAmongNumbers(t *testing.T) {
	l := newLab(t)
	for typed, want := range map[string]string{"3": "3", "2": "2", "#3": "8"} {
		question := wire.Request{Summary: "How many, " + typed, Kind: wire.KindUserInput, Options: []string{"2", "4", "8"}}
		byMail := l.ask(question)
		l.wantText(l.awaitMail(alice, byMail, store.MailRequest).Text, "#3. 8")
		l.reply(alice, byMail, typed)
		question.Summary += " again"
		byAdmin, err := l.as("admin").Decide(t.Context(), l.ask(question).ID, wire.Ruling{Decision: wire.Approved, Note: typed})
		l.must(err)
		if note := l.want(byMail, wire.StatusAnswered, wire.ViaHuman).Note; note != want || byAdmin.Note != want {
			t.Errorf("%q gives %q by mail and %q by the API, want %q", typed, note, byAdmin.Note, want)
		}
	}
}

func TestOneMailboxAsBridgeAndApprover(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) {
		cfg.Approvers, cfg.Replies.Acknowledge = []string{mailbox}, config.AcknowledgeAll
	})
	a := l.ask(wire.Request{Summary: "yes allow"})
	reply := l.replyOf(mailbox, a, "同意")
	reply.InReplyTo, reply.References = "tencent_REWRITTEN@qq.com", nil
	l.deliver(reply)
	l.want(a, wire.StatusApproved, wire.ViaHuman)
	l.awaitMail(mailbox, a, store.AckCounted)
	after := l.ask(wire.Request{Summary: "after"})
	l.reply(mailbox, after, "deny")
	l.want(after, wire.StatusDenied, wire.ViaHuman)
	if ignored := l.trail(a, store.EventIgnored); len(ignored) > 0 {
		t.Errorf("its own mail was taken for a reply: %+v", ignored)
	}
}

func bounceOf(messageID, action string) []byte {
	return []byte(strings.ReplaceAll(`From: MAILER-DAEMON@lab.test
To: bridge@lab.test
Subject: Delivery Status Notification
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b
Content-Type: message/delivery-status

Reporting-MTA: dns; lab.test

Final-Recipient: rfc822; alice@lab.test
Action: `+action+`
Status: 4.2.2
Diagnostic-Code: smtp; 452 no room for `+messageID+`

--b
Content-Type: text/rfc822-headers

Message-ID: <`+messageID+`>

--b--
`, "\n", "\r\n"))
}

func TestOnlyAFinalBounceOfTheFirstMailDenies(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.RemindAfter = time.Minute })
	a := l.ask(wire.Request{Summary: "bouncing"})
	first := l.awaitMail(alice, a, store.MailRequest)
	l.awaitTrail(a, store.EventMailed, 1)
	l.jump(time.Minute)
	l.must(l.mail.Deliver(mailbox, bounceOf(first.MessageID, "delayed")))
	l.must(l.mail.Deliver(mailbox, bounceOf(l.awaitMail(alice, a, store.MailReminder).MessageID, "failed")))
	l.awaitTrail(a, store.EventBounced, 1)
	l.wantPending(a)
	l.must(l.mail.Deliver(mailbox, bounceOf(first.MessageID, "failed")))
	if got := l.want(a, wire.StatusDenied, wire.ViaPermanentFailure, "bounced", alice); got.DecidedBy != "system" {
		t.Errorf("decided by %q", got.DecidedBy)
	}
}

func TestMailPastTheLimitsIsSkippedAndTheNextIsRead(t *testing.T) {
	l := newLab(t)
	a := l.ask(wire.Request{Summary: "behind the rubbish"})
	var deep strings.Builder
	for level := range 2000 {
		fmt.Fprintf(&deep, "Content-Type: multipart/mixed; boundary=b%d\r\n\r\n--b%[1]d\r\n", level)
	}
	l.must(l.mail.Deliver(mailbox, []byte("From: "+alice+"\r\n"+deep.String())))
	l.must(l.mail.Deliver(mailbox, []byte("From: friend@lab.test\r\nSubject: private\r\n\r\nlunch?\r\n")))
	l.reply(alice, a, "allow")
	l.want(a, wire.StatusApproved, wire.ViaHuman)
	var export strings.Builder
	l.must(l.as("admin").ExportAudit(t.Context(), &export))
	if !strings.Contains(export.String(), "was skipped") || strings.Contains(export.String(), "friend@") {
		t.Errorf("the audit log should have the skipped mail and not the private one:\n%s", export.String())
	}
}

func TestFailingDNSDelaysAReplyAndThenDenies(t *testing.T) {
	l := prepareLab(t, func(cfg *config.Config) { cfg.Mail.Verify = config.VerifyDKIM })
	var lookups atomic.Int32
	l.lookupTXT = func(context.Context, string) ([]string, error) {
		lookups.Add(1)
		return nil, &net.DNSError{Err: "timed out", IsTimeout: true, IsTemporary: true}
	}
	l.up()
	l.awaitReady()
	a := l.ask(wire.Request{Summary: "signed"})
	l.deliver(l.replyOf(alice, a, "allow"), "DKIM-Signature: v=1; a=rsa-sha256; d=lab.test; s=s; h=from:to:subject:date:message-id:in-reply-to:content-type; bh=AAAA; b=AAAA")
	l.until("a second try", func() bool { return lookups.Load() > 1 })
	l.wantPending(a)
	l.runClock("the reply to be given up", func() bool { return len(l.trail(a, store.EventOutcome)) > 0 })
	l.want(a, wire.StatusDenied, wire.ViaTransport, "DNS")
}

func TestAConditionInTheSubjectOrAboveTheYesDoesNotApprove(t *testing.T) {
	l := newLab(t)
	a, b := l.ask(wire.Request{Summary: "deploy"}), l.ask(wire.Request{Summary: "publish"})
	reply := l.replyOf(alice, a, "yes")
	reply.Subject += " staging alone"
	l.deliver(reply)
	l.deliver(l.awaitMail(alice, a, store.MailConfirm).Reply("yes"))
	if got := l.want(a, wire.StatusApproved, wire.ViaHuman); !strings.Contains(got.Remark, "staging alone") {
		t.Errorf("the agent is told %q", got.Remark)
	}
	l.reply(alice, b, "Internal only\nyes")
	l.want(b, wire.StatusDenied, wire.ViaHuman)
}

func TestThoseWhoAreWaitedForHearOfAWithheldMessage(t *testing.T) {
	l := newLab(t)
	older, latest := l.ask(wire.Request{Summary: "older"}), l.ask(wire.Request{Summary: "latest"})
	l.awaitTrail(latest, store.EventMailed, 1)
	for _, code := range []string{"inbox.malformed", "inbox.withheld"} {
		l.must(l.daemon.service.Skip(l.Context(), store.Cause{Code: "ignored.skipped", Because: []store.Cause{{Code: code}}}))
	}
	l.awaitQuiet()
	if told := l.mails(alice, latest, store.AckNotCounted); len(told) != 1 || !strings.Contains(told[0].Text, "was skipped") || len(l.mails(alice, older, store.AckNotCounted)) > 0 {
		t.Errorf("alice was told %+v", told)
	}
}

func TestWhoeverStoppedASessionResumesItFromAnyThread(t *testing.T) {
	l := newLab(t)
	a, b := l.ask(bash("s", "git push")), l.ask(bash("s", "npm publish"))
	l.awaitMail(alice, b, store.MailRequest)
	l.reply(alice, a, "stop")
	l.reply(alice, b, "resume")
	l.awaitMail(alice, b, store.AckResumed)
}
