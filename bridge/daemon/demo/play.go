package demo

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback/mua"
	"github.com/mayi/mayi/store"
)

// say picks the text in the demo's language.
func (d *Demo) say(english, chinese string) string {
	if d.language == config.Chinese {
		return chinese
	}
	return english
}

func (d *Demo) request() wire.Request {
	return wire.Request{
		Summary: d.say("Force-push the release branch", "强制推送 release 分支"),
		Detail:  wire.Text(d.say("The rebase is done, and the tests pass.", "变基已完成，测试全部通过。")),
		Goal:    d.say("Rebase the release branch onto main", "把 release 分支变基到 main 上"),
		Kind:    wire.KindCommand, Tool: "Bash", Command: "git push --force-with-lease origin release", Cwd: "/srv/shop",
		ProjectID: Project, SessionID: "demo", Branch: "release",
	}
}

// RoundTrip plays an agent that asks once. answer plays the approver, and its context ends if the request does.
func (d *Demo) RoundTrip(ctx context.Context, answer func(context.Context, mua.Mail) string) (wire.Approval, error) {
	asking, abort := context.WithCancel(ctx)
	defer abort()
	failed := make(chan error, 1)
	go func() {
		var err error
		for err == nil {
			var mail mua.Mail
			if mail, err = d.nextMail(asking); err == nil && asks(mail) {
				err = d.send(asking, mail.Reply(answer(asking, mail)))
			}
		}
		if asking.Err() != nil {
			err = nil // the request ended first, and its outcome says how
		} else if err != nil {
			abort()
		}
		failed <- err
	}()
	approval, _ := d.agent.Ask(asking, d.request()) // the outcome tells of any error
	abort()
	return approval, <-failed
}

// asks reports whether a mail waits for an answer. After "diff" or "status", its request still does.
func asks(mail mua.Mail) bool {
	switch store.MailKind(mail.Mark) {
	case store.MailRequest, store.MailConfirm, store.MailPatch:
		return true
	case store.MailStatus:
		return strings.Contains(mail.Subject, "[mayi-") // else it answers a new mail
	default:
		return false
	}
}

// isSubject matches the lines that are sent as a new mail.
var isSubject = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*(status\s*$|状态\s*$|` + Project + `\s*(\(\w+\))?\s*[:：])`)
})

// Converse shows each mail until ctx ends. A line that is a task or "status" becomes a new mail, and "play"
// has start begin a sample task. Any other line answers the oldest mail that is unanswered.
func (d *Demo) Converse(ctx context.Context, lines <-chan string, start func(task string) error, show func(mua.Mail), tell func(news string)) error {
	arrived := make(chan mua.Mail)
	go func() {
		defer close(arrived)
		for mail, err := d.nextMail(ctx); err == nil; mail, err = d.nextMail(ctx) {
			arrived <- mail
		}
	}()
	var unanswered []mua.Mail
	var typed []string // a line that is typed early waits for its mail
	for {
		select {
		case mail, open := <-arrived:
			if !open {
				return nil
			}
			show(mail)
			if asks(mail) {
				unanswered = append(unanswered, mail)
			}
		case line, open := <-lines:
			switch {
			case !open:
				lines = nil
			case strings.TrimSpace(line) == "play" && len(unanswered) == 0:
				if err := start(d.request().Goal); err != nil {
					return err
				}
			case isSubject().MatchString(line):
				if err := d.send(ctx, mailer.Message{From: Approver, To: Bridge, Subject: line}); err != nil {
					return err
				}
				tell("Sent a new mail: " + line)
			default:
				typed = append(typed, line)
			}
		}
		for ; len(typed) > 0 && len(unanswered) > 0; typed, unanswered = typed[1:], unanswered[1:] {
			if err := d.send(ctx, unanswered[0].Reply(typed[0])); err != nil {
				return err
			}
			tell("Replied to: " + unanswered[0].Subject)
		}
	}
}
