package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/cmd/internal/demo"
	"github.com/mayi/mayi/mailer/loopback/mua"
	"github.com/mayi/mayi/store"
)

// serveDemo makes the terminal the approver's mail client until ctx ends.
func serveDemo(ctx context.Context, d *demo.Demo, out io.Writer) error {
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
`, d.URL, d.AgentKey.Reveal(), link.URL, d.AdminKey.Reveal())
	arrived := make(chan mua.Mail)
	go func() {
		defer close(arrived)
		for mail, err := d.NextMail(ctx); err == nil; mail, err = d.NextMail(ctx) {
			arrived <- mail
		}
	}()
	var unanswered []mua.Mail
	for lines := linesOf(ctx, os.Stdin); ; {
		var typing <-chan string
		if len(unanswered) > 0 {
			typing = lines // a line typed early waits for its mail
		}
		select {
		case mail, open := <-arrived:
			if !open {
				return nil
			}
			if printMail(out, mail); mail.Mark == string(store.MailRequest) {
				unanswered = append(unanswered, mail)
			}
		case typed, open := <-typing:
			if !open {
				lines = nil
			} else if err := d.Reply(ctx, unanswered[0], typed); err != nil {
				return err
			} else {
				fmt.Fprintf(out, "Replied to: %s\n", oneLine(unanswered[0].Subject))
				unanswered = unanswered[1:]
			}
		}
	}
}
