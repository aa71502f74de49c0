package demo

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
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
		ProjectID: "shop", SessionID: "demo", Branch: "release",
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
				err = d.reply(asking, mail, answer(asking, mail))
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

// asks reports whether a mail waits for an answer.
func asks(mail mua.Mail) bool {
	return mail.Mark == string(store.MailRequest) || mail.Mark == string(store.MailConfirm)
}

// Converse shows each mail until ctx ends. Each line answers the oldest that is unanswered, and "play" starts a scripted agent.
func (d *Demo) Converse(ctx context.Context, lines <-chan string, show func(mua.Mail), tell func(news string)) error {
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
				go func() {
					d.playAgent(ctx)
					tell("The scripted agent has ended.")
				}()
			default:
				typed = append(typed, line)
			}
		}
		for ; len(typed) > 0 && len(unanswered) > 0; typed, unanswered = typed[1:], unanswered[1:] {
			if err := d.reply(ctx, unanswered[0], typed[0]); err != nil {
				return err
			}
			tell("Replied to: " + unanswered[0].Subject)
		}
	}
}

// playAgent asks once, and then reports until a report gets no instruction.
func (d *Demo) playAgent(ctx context.Context) {
	request := d.request()
	request.SessionID = "demo-" + rand.Text()[:6]
	defer func() { _ = d.agent.EndSession(ctx, request.SessionID) }() // its grants end with the demo anyway
	outcome, _ := d.agent.Ask(ctx, request)                           // the outcome tells of any error

	report := wire.Request{Kind: wire.KindReport, SessionID: request.SessionID, ProjectID: request.ProjectID, Branch: request.Branch}
	report.Summary = d.say("The release branch is rebased, but not pushed", "release 分支已变基，但没有推送")
	if outcome.Allowed {
		report.Summary = d.say("The release branch is rebased and pushed", "release 分支已变基并推送")
	}
	report.Content = d.say("- Resolved two conflicts in `cart.go`.\n- All **214** tests pass.", "- 解决了 `cart.go` 中的两处冲突。\n- **214** 个测试全部通过。")
	for !outcome.Stop {
		outcome, _ = d.agent.Ask(ctx, report)
		if outcome.Status != wire.StatusAnswered {
			break
		}
		report.Summary, report.Content = d.say("Done: ", "已完成：")+lifecycle.Shorten(outcome.Note, 100), d.say(`A real agent would have worked on it. Reply "stop" to end.`, "真正的智能体会照此继续工作。回复“停止”即可结束。")
	}
}
