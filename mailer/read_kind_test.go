package mailer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/mailer"
)

type kindCase struct {
	name, raw string
	kind      mailer.Class
	why       string
}

func kindCases() []kindCase {
	const (
		daemon   = "From: Mail Delivery System <MAILER-DAEMON@example.com>\n"
		returned = "Content-Type: message/rfc822\n\nMessage-ID: <sent@example.com>\nX-Mayi: request\n\n│ Action: delayed\n│ will be retried\n"
		pasted   = "\n\nReceived: by example.com\nMessage-ID:\n <sent@example.com>\n\n│ this is a permanent error\n│ will be retried\n"
	)
	const gateway = "From: gateway@example.com\nSubject: "
	report := func(fields string) string {
		return daemon + multipart("report; report-type=delivery-status", textPart("See below."), "Content-Type: message/delivery-status\n\n"+fields, returned)
	}
	headed := func(header string) string { return replyHead + header + "\n\nyes" }
	titled := func(subject string) string { return "From: alice@example.com\nSubject: " + subject + "\n\nyes" }
	cases := []kindCase{
		{"failed", report("Action: failed\nStatus: 5.1.1\nDiagnostic-Code: smtp; 550 5.1.1 no\n such user\n"), mailer.ClassBounce, ": 550 5.1.1 no such user"},
		{"failed with 4.x.x", report("Action: Failed\nStatus: 4.4.7\n"), mailer.ClassBounce, "failed"},
		{"a long diagnostic", report("Action: failed\nDiagnostic-Code: smtp; " + strings.Repeat("长", 900)), mailer.ClassBounce, "长…"},
		{"delayed", report("Action: delayed\nStatus: 4.4.1\n"), mailer.ClassDelay, "delayed"},
		{"relayed", report("Action: relayed\nStatus: 2.0.0\n"), mailer.ClassAutomatic, "successful"},
		{"plain failure", daemon + "\nalice@example.com:\n451 deferred, try again later" + pasted, mailer.ClassBounce, "451 deferred"},
		{"plain warning", daemon + "\nIt could not be delivered so far. We will keep trying." + pasted, mailer.ClassDelay, "still trying"},
		{"a warning that names failure", daemon + "\nThis is not a permanent failure." + pasted, mailer.ClassDelay, "still trying"},
		{"a warning by its subject", daemon + "Subject: Warning: could not send message for past 4 hours\n\n451 busy" + pasted, mailer.ClassDelay, "451 busy"},
		{"a subject about delays", daemon + "Subject: Undeliverable: [shop] Delivery delayed (delay)\n\nSubject: it will be retried" + pasted, mailer.ClassBounce, "gave up"},
		{"an unknown language", daemon + "\nNi ellid danfon eich neges." + pasted, mailer.ClassBounce, "gave up"},
		{"QQ", "From: PostMaster@qq.com\nSubject: 来自qq.com的退信\n" + multipart("mixed", htmlPart("很抱歉您发送的邮件被退回"), returned), mailer.ClassBounce, "被退回"},
		{"NetEase", "From: Postmaster@163.com\nSubject: 系统退信\n" + multipart("mixed", htmlPart("抱歉"), returned), mailer.ClassBounce, "gave up"},
		{"a Chinese warning", "From: postmaster@example.cn\nSubject: 通知\n\n邮件暂时无法投递，系统将继续尝试。" + pasted, mailer.ClassDelay, "still trying"},
		{"a postmaster's warning in Dutch", "From: postmaster@example.nl\nSubject: Bezorging vertraagd: Push\n\nEven geduld." + pasted, mailer.ClassDelay, "still trying"},
		{"a transient failure", daemon + "Subject: Transient Delivery Failure\n\nThere were errors." + pasted, mailer.ClassDelay, "still trying"},
		{"a postmaster's notice in an unknown language", "From: postmaster@example.com\nSubject: Gwrthodwyd: Push\n\nNi ellid danfon." + pasted, mailer.ClassBounce, "gave up"},
		{"a bounce as a reply", "From: post_master@example.com\nSubject: Re: Push\n\nError: 550 no such user" + pasted, mailer.ClassBounce, "550 no such user"},
		{"a gateway's failure", gateway + "Push\n\nSorry. It could not be delivered." + pasted, mailer.ClassBounce, "gave up"},
		{"a gateway's pasted report", gateway + "Push\n\nReporting-MTA: dns; mx\nAction: failed" + pasted, mailer.ClassBounce, "says failed"},
		{"a gateway's warning", gateway + "Push\n\nThe relay is busy. We will keep trying." + pasted, mailer.ClassDelay, "still trying"},
		{"a failure by its Japanese subject", gateway + "メール送信エラー\n\n宛先不明" + pasted, mailer.ClassBounce, "gave up"},
		{"a German subject that says not yet", gateway + "Nachricht noch nicht zugestellt\n\nBitte warten." + pasted, mailer.ClassDelay, "still trying"},
		{"a warning that supposes failure", daemon + "\nWe will retry, and tell you if there is a permanent failure." + pasted, mailer.ClassDelay, "still trying"},
		{"a warning that names the next attempt", daemon + "\nDelivery failed. Next attempt in 30 minutes." + pasted, mailer.ClassDelay, "still trying"},
		{"a warning that keeps the message", daemon + "\nIt could not be delivered in 4 hours, and will stay in the queue." + pasted, mailer.ClassDelay, "still trying"},
		{"a failure that quotes a promise", daemon + "\n452 full, will retry: retry timeout exceeded" + pasted, mailer.ClassBounce, "gave up"},
		{"a French warning", daemon + "\nVotre message n'a pas encore pu être remis." + pasted, mailer.ClassDelay, "still trying"},
		{"a failure after delays", daemon + "\nIt has been delayed too long." + pasted, mailer.ClassBounce, "gave up"},
		{"a retry date and no action", report("Status: 4.4.1\nWill-Retry-Until: Fri, 5 Mar 2027\n"), mailer.ClassDelay, "delayed"},

		{"an absence that speaks of delay", gateway + "Hello\nAuto-Submitted: auto-replied\n\nMy answer is delayed.", mailer.ClassAutomatic, "Auto-Submitted"},
		{"a plain abuse report", gateway + "Abuse Report\n\nA user complained.", mailer.ClassAutomatic, "subject"},
		{"a plain success report", gateway + "Successful Mail Delivery Report\n\nOK", mailer.ClassAutomatic, "successful"},
		{"a read receipt", replyHead + multipart("report; report-type=disposition-notification", textPart("yes")), mailer.ClassAutomatic, "receipt"},
		{"Gmail's reaction", replyHead + multipart("alternative", textPart("👍"), "Content-Type: text/vnd.google.email-reaction+json\n\n{}"), mailer.ClassAutomatic, "reaction"},
		{"Outlook's reaction", replyHead + textPart("[like]  Alice Wu reacted to your message:\n______\n"+unmarked), mailer.ClassAutomatic, "reaction"},
		{"Outlook's reaction in Dutch", replyHead + textPart("[like]  Alice Wu heeft gereageerd op uw bericht:"), mailer.ClassAutomatic, "reaction"},
		{"a standard reaction", replyHead + "Content-Disposition: reaction\n" + textPart("👍"), mailer.ClassAutomatic, "reaction"},
		{"an absence in German", replyHead + textPart("Guten Tag,\nich bin bis 4.1. nicht im Büro."), mailer.ClassAutomatic, "worded"},
		{"a notice that opens with yes", replyHead + textPart("Yes!\n\nThis is an automatic reply."), mailer.ClassAutomatic, "worded"},
		{"a yes from holiday", replyHead + textPart("同意\n\nI am on vacation with limited access."), mailer.ClassReply, ""},
		{"a bare forward", replyHead + textPart("Begin forwarded message:\n\n"+unmarked), mailer.ClassAutomatic, "forward"},
		{"a forward as an attachment", replyHead + multipart("mixed", textPart(""), returned), mailer.ClassAutomatic, "forward"},
		{"a notice without marks", replyHead + textPart("这是来自QQ邮箱的假期自动回复邮件。"), mailer.ClassAutomatic, "worded"},
		{"an absence without marks", replyHead + textPart("I am out of the office until May, with limited access to mail."), mailer.ClassAutomatic, "worded"},
		{"a receipt from Notes", replyHead + textPart("Return Receipt\n\n  Your document: Push\n  was received by: Alice"), mailer.ClassAutomatic, "worded"},
		{"a receipt in prose", replyHead + textPart("Your message of 3 May was read on 4 May at 09:00."), mailer.ClassAutomatic, "worded"},
		{"a receipt in Chinese", replyHead + textPart("您于5月3日发送的邮件“Push”已被阅读。"), mailer.ClassAutomatic, "worded"},
		{"a help desk's receipt", replyHead + textPart("Thanks for writing. Ticket #4411 has been created."), mailer.ClassAutomatic, "worded"},
		{"a filter's challenge", replyHead + textPart("Your message is on hold. Please confirm that you are a real person.\n\n"+unmarked), mailer.ClassAutomatic, "worded"},
		{"a mail held for a moderator", "From: ops-bounces@example.com\nPrecedence: bulk\nSubject: Push\n\nIt is being held until the moderator approves it." + pasted, mailer.ClassDelay, ""},
		{"a notice that quotes a failure", replyHead + "Auto-Submitted: auto-replied\n\nAway.\n\n> │ 550 5.1.1 user unknown", mailer.ClassAutomatic, "Auto-Submitted"},

		{"a postmaster's answer", "From: postmaster@example.com\nSubject: Re: Push\n\nyes, that 550 5.1.1 user unknown is expected\n\n" + marked, mailer.ClassReply, ""},
		{"an answer from holiday", replyHead + textPart("I'm out of the office with limited access, so no.\n\n"+marked), mailer.ClassReply, ""},
		{"an answer about a bounce", replyHead + textPart("Delivery failed last time.\nAction: failed"), mailer.ClassReply, ""},
		{"an unprefixed answer about a bounce", "From: alice@example.com\nSubject: Push\n\nyes, 550 5.1.1 user unknown is expected\n\n" + marked, mailer.ClassReply, ""},
		{"an answer with the request attached", "From: alice@example.com\nSubject: Push\n" + multipart("mixed", textPart("yes"), returned), mailer.ClassReply, ""},
		{"an answer under an unknown prefix", "From: alice@example.com\nSubject: Odg: Push\nIn-Reply-To: <sent@example.com>\n\nyes, we will retry" + pasted, mailer.ClassReply, ""},
		{"an answer about a ticket", replyHead + textPart("yes, ticket 4411 has been opened for it"), mailer.ClassReply, ""},
		{"an answer about a receipt", replyHead + textPart("no. Your message was read too late"), mailer.ClassReply, ""},
		{"a Chinese yes from one who has read it", replyHead + textPart("同意，你的邮件我已经阅读"), mailer.ClassReply, ""},
		{"a Chinese no before a ticket", replyHead + textPart("拒绝。Ticket 4411 has been opened"), mailer.ClassReply, ""},
		{"an answer about a reaction", replyHead + textPart("yes, sorry that I only reacted to your message"), mailer.ClassReply, ""},
	}
	for _, header := range []string{
		"X-Mayi: request", "Auto-Submitted: Auto-Generated (x)", "Precedence: bulk", "X-Precedence: auto_reply", "X-Autoreply: yes", "X-QQ-AUTO-REPLY: true",
		"X-Apple-Action: VACATION", "X-Auto-Response-Suppress: All", "Return-Path: <>", "Return-Path: <a+auto_=b@qq.com>", "Delivered-To: Autoresponder",
		"X-POST-MessageClass: 9; Autoresponder", "X-Mailer: vacation 1.46",
	} {
		cases = append(cases, kindCase{header, headed(header), mailer.ClassAutomatic, ""})
	}
	for _, header := range []string{"Auto-Submitted: No (a person)", "Feedback-ID: a:b", "Precedence: normal", "X-Auto-Response-Suppress: DR, OOF", "Disposition-Notification-To: a@b"} {
		cases = append(cases, kindCase{header, headed(header), mailer.ClassReply, ""})
	}
	for _, prefix := range []string{
		"Automatic reply: ", "[External] Automatic reply: ", "[Acme] Out of Office: ", "自动回复: ", "Read: ", "Fwd: ", "FW: Re: ", "转发：", "WG: ",
		"Otomatik Yanıt: ", "Trả lời tự động: ", "Automaattinen vastaus: ", "Odpowiedź automatyczna: ", "תשובה אוטומטית: ", "[Auto-Reply] ",
	} {
		cases = append(cases,
			kindCase{prefix, titled(prefix + "[shop] Push [" + code + "]"), mailer.ClassAutomatic, "subject"},
			kindCase{"Re: " + prefix, titled("Re: [shop] " + prefix + "Push [" + code + "]"), mailer.ClassReply, ""})
	}
	for _, subject := range []string{"Re: Fwd: Push", "【自动化部】Re: Push", "Re: Automatic deploy", "Re: Mail could not be delivered", "[shop] Purge undeliverable mail [" + code + "]", "回复：[shop] Undeliverable: Push", "[shop] Read: /etc/passwd [" + code + "]", "[EXT] [shop] Undeliverable mail [" + code + "]"} {
		cases = append(cases, kindCase{subject, titled(subject), mailer.ClassReply, ""})
	}
	return cases
}

func TestReadClassifies(t *testing.T) {
	for _, c := range kindCases() {
		t.Run(c.name, func(t *testing.T) {
			got := read(t, c.raw)
			if got.Class != c.kind || !strings.Contains(got.Why, c.why) || len(got.Why) > 300 {
				t.Errorf("got %s (%s), want %s (%s)", got.Class, got.Why, c.kind, c.why)
			}
			if got.Own != (c.name == "X-Mayi: request") {
				t.Errorf("own is %v", got.Own)
			}
			if (c.kind == mailer.ClassBounce || c.kind == mailer.ClassDelay) && !slices.Equal(got.Refers, []string{"sent@example.com"}) {
				t.Errorf("refers to %q", got.Refers)
			}
		})
	}
}
