package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/demo"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/loopback/mua"
	"github.com/mayi/mayi/store"
)

// serveDemo makes the terminal the approver's mail client until ctx ends.
func serveDemo(ctx context.Context, d *demo.Demo, language config.Language, out io.Writer) error {
	admin, err := client.New(client.Config{URL: d.URL, Key: d.AdminKey.Reveal()})
	if err != nil {
		return err
	}
	defer admin.Close()
	link, err := admin.ConsoleLink(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, `The demo daemon is up. In another terminal:

  export MAYI_URL=%s
  export MAYI_KEY=%s
  mayi ask "May I deploy?"

The console: %s
That link works once. Later, sign in with the admin key %s

The daemon's mail appears here. Type a line to reply; Ctrl-C ends the demo.
Type "play" for a scripted agent that asks, reports, and takes your next instruction.
`, d.URL, d.AgentKey.Reveal(), link.URL, d.AdminKey.Reveal())
	arrived := make(chan mua.Mail)
	go func() {
		defer close(arrived)
		for mail, err := d.NextMail(ctx); err == nil; mail, err = d.NextMail(ctx) {
			arrived <- mail
		}
	}()
	var unanswered []mua.Mail
	var typed []string // a line that is typed early waits for its mail
	for lines := linesOf(ctx, os.Stdin); ; {
		select {
		case mail, open := <-arrived:
			if !open {
				return nil
			}
			printMail(out, mail)
			if mail.Mark == string(store.MailRequest) || mail.Mark == string(store.MailConfirm) {
				unanswered = append(unanswered, mail)
			}
		case line, open := <-lines:
			switch {
			case !open:
				lines = nil
			case strings.TrimSpace(line) == "play" && len(unanswered) == 0:
				go playAgent(ctx, d, language, out)
			default:
				typed = append(typed, line)
			}
		}
		for ; len(typed) > 0 && len(unanswered) > 0; typed, unanswered = typed[1:], unanswered[1:] {
			if err := d.Reply(ctx, unanswered[0], typed[0]); err != nil {
				return err
			}
			fmt.Fprintf(out, "Replied to: %s\n", oneLine(unanswered[0].Subject))
		}
	}
}

// playAgent asks once, and then reports until a report gets no instruction.
func playAgent(ctx context.Context, d *demo.Demo, language config.Language, out io.Writer) {
	agent, err := client.New(client.Config{URL: d.URL, Key: d.AgentKey.Reveal()})
	if err != nil {
		fmt.Fprintln(out, "The scripted agent cannot start:", err)
		return
	}
	defer agent.Close()
	say := func(english, chinese string) string {
		if language == config.Chinese {
			return chinese
		}
		return english
	}
	request := demoRequest(language)
	request.SessionID = "demo-" + rand.Text()[:6]
	defer func() { _ = agent.EndSession(ctx, request.SessionID) }() // its grants end with the demo anyway
	outcome, _ := agent.Ask(ctx, request)                           // the outcome tells of any error

	report := wire.Request{Kind: wire.KindReport, SessionID: request.SessionID, ProjectID: request.ProjectID, Branch: request.Branch}
	report.Summary = say("The release branch is rebased, but not pushed", "release 分支已变基，但没有推送")
	if outcome.Allowed {
		report.Summary = say("The release branch is rebased and pushed", "release 分支已变基并推送")
	}
	report.Content = say("- Resolved two conflicts in `cart.go`.\n- All **214** tests pass.", "- 解决了 `cart.go` 中的两处冲突。\n- **214** 个测试全部通过。")
	for !outcome.Stop {
		outcome, _ = agent.Ask(ctx, report)
		if outcome.Status != wire.StatusAnswered {
			break
		}
		report.Summary, report.Content = say("Done: ", "已完成：")+clip(outcome.Note, 100), say(`A real agent would have worked on it. Reply "stop" to end.`, "真正的智能体会照此继续工作。回复“停止”即可结束。")
	}
	fmt.Fprintln(out, "The scripted agent has ended.")
}
