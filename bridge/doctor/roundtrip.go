package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/daemon"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/mailer"
)

func (e *exam) checkMailToItself(ctx context.Context, account *mailer.Account) {
	const check = "mail to itself"
	address, began := e.settings.Mail.Address, time.Now()
	m := mailer.Message{From: address, To: address, Subject: "mayi doctor: test mail", Text: "'mayi doctor' sent this to check the mailbox. You can delete it.\n"}
	e.Waiting("Sending a mail to " + address + " and waiting for it.")
	mail, err := e.newProbe().run(ctx, account, m, e.SelfWait, func(mail arrival) bool { return mail.Class != mailer.ClassDelay })
	switch {
	case errors.Is(err, errNoMail):
		e.found(check, Fail, "the mail was accepted, but "+err.Error(), "Check that mail.imap and mail.username open the mailbox of "+address+", and that no filter moves its mail.")
	case err != nil:
		e.found(check, Fail, err.Error(), e.probeFix(err, "mail.address"))
	case mail.Class == mailer.ClassBounce:
		e.found(check, Fail, "the mail bounced: "+mail.Why, "Check mail.address, and that the mailbox is not full.")
	case mail.folder != "INBOX":
		e.found(check, Warn, "the mail was filed in "+mail.folder+", so requests may be taken for spam too", "Have approvers add "+address+" to their safe senders, and check the domain's SPF and DKIM.")
	default:
		e.ok(check, "sent, and read back %v later", time.Since(began).Round(time.Millisecond))
	}
}

// probeFix is for a probe that could not be sent or looked for. The setting names its recipient.
func (e *exam) probeFix(err error, setting string) string {
	failure, sending := errors.AsType[*mailer.SendError](err)
	switch {
	case !sending:
		return e.serverFix("imap", e.settings.Mail.IMAP, err)
	case !failure.Permanent:
		return "The failure may pass: try again."
	case failure.AllMail:
		return "Check that the account may send as mail.address. Most servers allow only the address that logged in."
	}
	return "Check the address in " + setting + ", and that the account may send to it."
}

func (e *exam) checkReply(ctx context.Context, account *mailer.Account) {
	approver := e.ReplyFrom
	if approver == "" && len(e.settings.Approvers) > 0 {
		approver = e.settings.Approvers[0]
	}
	if !e.settings.IsApprover(approver) {
		e.found("reply", Fail, strings.TrimSpace("there is no approver "+approver), "Add the person's address to approvers.")
		return
	}
	p := e.newProbe()
	e.Waiting(fmt.Sprintf("Mailing %s. Reply \"yes\" from the mail program that you will use; waiting up to %v.", approver, e.ReplyWait))
	mail, err := p.run(ctx, account, e.replyRequest(approver), e.ReplyWait, func(mail arrival) bool {
		answers := mail.Class == mailer.ClassReply || mail.Class == mailer.ClassBounce
		if !answers && !mail.Own {
			e.Waiting("Passed over a mail that is no answer: " + mail.Why)
		}
		return answers
	})
	if errors.Is(err, errNoMail) && e.foundElsewhere(ctx, account, p) {
		return
	}
	switch {
	case errors.Is(err, errNoMail):
		e.found("reply", Fail, fmt.Sprintf("the mail to %s was accepted, but %v", approver, err), "Look in the approver's spam folder, and keep the subject when replying. --timeout waits longer.")
	case err != nil:
		e.found("reply", Fail, err.Error(), e.probeFix(err, "approvers"))
	case mail.Class == mailer.ClassBounce:
		e.found("reply", Fail, fmt.Sprintf("the mail to %s bounced: %s", approver, mail.Why), "Correct the address in approvers, or have its server accept mail from "+e.settings.Mail.Address+".")
	default:
		e.judgeWords(mail)
		e.judgeSender(ctx, mail, approver, p.code)
	}
}

// foundElsewhere looks for a reply that a filter has moved out of the daemon's sight.
func (e *exam) foundElsewhere(ctx context.Context, account *mailer.Account, p *probe) bool {
	e.Waiting("Looking for the reply in the other folders.")
	found, _ := account.FindElsewhere(ctx, p.code) // the caller then reports that nothing came
	for _, delivery := range found {
		if mail, err := mailer.ReadStart(delivery.Start, p.banners); err == nil && mail.Class == mailer.ClassReply && !mail.Own && strings.Contains(mail.Searchable, p.code) {
			e.found("reply", Fail, fmt.Sprintf("the reply is in the folder %s, which mayi does not read", delivery.Folder),
				fmt.Sprintf("Add folders = [%q] under [mail], or change the filter that moved it.", delivery.Folder))
			return true
		}
	}
	return false
}

func (e *exam) replyRequest(approver string) mailer.Message {
	m := mailer.Message{
		From: e.settings.Mail.Address, To: approver, Subject: "[mayi doctor] please reply to this test",
		Text: "Someone is checking that your replies reach mayi.\nPlease reply with the word \"yes\". That approves nothing.\n",
	}
	if e.settings.Language == config.Chinese {
		m.Subject, m.Text = "[mayi doctor] 请回复这封测试邮件", "有人正在检查 mayi 能否收到你的回复。\n请回复“同意”。这不会批准任何操作。\n"
	}
	return m
}

func (e *exam) judgeWords(mail arrival) {
	read, _ := daemon.Inspect(mail.raw, e.settings.Replies) // the probe has read it once
	firstLine, _, _ := strings.Cut(read.Typed, "\n")
	switch {
	case read.Held && e.settings.Confirm:
		e.found("reply", Warn, fmt.Sprintf("%.80q came, and would be held until it is confirmed: it says more than the word", firstLine),
			"If the rest is only a signature or footer, tap the button for that in the first mail that asks to confirm. mayi then knows it.")
	case read.Held:
		e.found("reply", Warn, fmt.Sprintf("%.80q came, and would deny: it says more than the word, and confirm is false", firstLine),
			"Reply with the word alone. If the rest is a footer, set confirm = true, or add its lines to replies.banners.")
	case read.Answer == grants.Allow.String(), read.Answer == grants.Always.String():
		e.ok("reply", "%.80q came to %s, and reads as %s", firstLine, mail.folder, read.Answer)
	default:
		e.found("reply", Warn, fmt.Sprintf("%.80q came, and reads as %s: %s", firstLine, read.Answer, read.Why),
			"If a yes was typed above the quote, save the reply and run 'mayi inspect FILE'. replies.banners removes a gateway's banner, and replies.allow adds words.")
	}
}

func (e *exam) judgeSender(ctx context.Context, mail arrival, approver, code string) {
	if len(mail.From) == 1 && !e.settings.Speaks(mail.From[0], approver) {
		e.found("sender", Fail, fmt.Sprintf("the reply is from %s, not %s, and would be ignored", mail.From[0], approver),
			fmt.Sprintf("If that is the same person, add to the settings: aliases = { %q = [%q] }", approver, mail.From[0]))
		return
	}
	verify := func(mode config.Verify) (mailer.Finding, error) {
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		return mailer.Verifier{Mode: mode, TrustedReceivers: e.settings.Mail.TrustedReceivers, LookupTXT: e.LookupTXT}.Check(ctx, mail.raw, code)
	}
	if _, err := verify(config.VerifyToken); err != nil {
		e.found("sender", Fail, "the reply would be ignored: "+err.Error(), "Reply from the address's own provider, without a forwarder or a mailing list between.")
		return
	}
	e.ok("sender", "verified by token and address (%s)", mail.From[0])
	e.reportDKIM(verify(config.VerifyDKIM))
}

func (e *exam) reportDKIM(how mailer.Finding, err error) {
	demanded := e.settings.Mail.Verify == config.VerifyDKIM
	switch {
	case err == nil && demanded:
		e.ok("dkim", "verified: %s vouches for the reply", how.Text)
	case err == nil:
		e.ok("dkim", `verify = "dkim" would work for this approver: %s vouches for the reply`, how.Text)
	case errors.Is(err, mailer.ErrLookup):
		status := Warn
		if demanded {
			status = Fail
		}
		e.found("dkim", status, `cannot tell whether verify = "dkim" works: `+err.Error(), "Check this machine's DNS, and try again.")
	case demanded:
		e.found("dkim", Fail, "the reply would be ignored: "+err.Error(),
			`Have the approver's domain sign its mail, name your provider in mail.trusted_receivers, or set verify = "token".`)
	default:
		e.skip("dkim", `verify = "dkim" would not work for this approver: `+err.Error())
	}
}
