package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/runner"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/daemon/demo"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/loopback/mua"
)

func demoCommand() *cobra.Command {
	var listen, language string
	var stayUp, asJSON bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try a whole round trip, with no mail account",
		Long: `Start the real daemon with embedded SMTP and IMAP servers, ask for one approval,
print the mail, and send the line on standard input as the reply. It exits as
ask does, and leaves nothing behind.

A yes that says more than the word brings a second mail, which asks you to
confirm. The next line answers that; if there is none, the request is denied.

With --serve it stays up for real agents. Each mail is printed, and each line
that you type answers the oldest request that you have not answered. Type
"shop: fix the login bug" to mail a task to a scripted agent, and then steer it.`,
		Example: `  echo allow | mayi demo
  echo 同意 | mayi demo --language zh
  mayi demo --serve`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := config.Language(language).Check(); err != nil {
				return usageError(fmt.Errorf("--language %w", err))
			}
			log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
			d, err := demo.Start(cmd.Context(), listen, config.Language(language), log)
			if err != nil {
				return err
			}
			defer func() {
				if closing := d.Close(); closing != nil {
					log.Warn("cleaning up", "error", closing)
				}
			}()
			if stayUp {
				return serveDemo(cmd.Context(), d, cmd.OutOrStdout(), log)
			}
			story := cmd.OutOrStdout()
			if asJSON {
				story = cmd.ErrOrStderr()
			}
			approval, err := demoOnce(cmd.Context(), d, story)
			if err != nil {
				return err
			}
			return conclude(cmd.OutOrStdout(), approval, asJSON)
		},
	}
	cmd.Flags().BoolVar(&stayUp, "serve", false, "stay up for real agents and the console")
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:0", "the daemon's `address`; port 0 picks a free one")
	cmd.Flags().StringVar(&language, "language", "en", "of the mail: "+config.LanguageNames())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the outcome as JSON, and the rest to standard error")
	return cmd
}

// demoOnce lets the user answer the mail of one request.
func demoOnce(ctx context.Context, d *demo.Demo, out io.Writer) (wire.Approval, error) {
	lines := linesOf(ctx, os.Stdin)
	return d.RoundTrip(ctx, func(ctx context.Context, mail mua.Mail) string {
		fmt.Fprintln(out, "An agent is waiting for approval, and this mail has reached you:")
		printMail(out, mail)
		fmt.Fprint(out, "Your reply: ")
		select {
		case typed := <-lines:
			if !isTerminal(os.Stdin) {
				fmt.Fprintln(out, oneLine(typed))
			}
			fmt.Fprint(out, "\nSent over SMTP. The daemon reads it over IMAP.\n")
			return typed
		case <-ctx.Done():
			fmt.Fprintln(out)
			return ""
		}
	})
}

// serveDemo makes the terminal the approver's mail client until ctx ends, beside a runner with a scripted agent.
func serveDemo(ctx context.Context, d *demo.Demo, out io.Writer, log *slog.Logger) error {
	link, err := d.ConsoleLink(ctx)
	if err != nil {
		return err
	}
	scratch, err := runner.StartScratch(ctx, demo.Project, runner.Options{Daemon: client.Config{URL: d.URL, Key: d.AgentKey.Reveal()}, Version: version(), Log: log})
	if err != nil {
		return err
	}
	defer scratch.Close()
	fmt.Fprintf(out, `The demo daemon is up, with a scripted agent that only pretends. Its mail appears here.

  Type "shop: fix the login bug" to mail it a task, or "play" to start a sample one.
  Type "status" for a list of the sessions. Any other line is your reply. Ctrl-C ends the demo.

Or, in another terminal:

  export MAYI_URL=%s MAYI_KEY=%s
  export MAYI_RUNNER_DIR=%s MAYI_AGENT=demo
  mayi start "fix the login bug"    # add --agent claude for a real agent
  mayi ask "May I deploy?"

The console: %s
That link works once. Later, sign in with the admin key %s
`, d.URL, d.AgentKey.Reveal(), scratch.Dir, link, d.AdminKey.Reveal())
	return d.Converse(ctx, linesOf(ctx, os.Stdin), scratch.Start, func(mail mua.Mail) { printMail(out, mail) }, func(news string) { fmt.Fprintln(out, oneLine(news)) })
}

func printMail(out io.Writer, mail mua.Mail) {
	rule := strings.Repeat("─", 72)
	fmt.Fprintf(out, "%s\nFrom:    %s\nTo:      %s\nSubject: %s\n\n%s\n%s\n",
		rule, mail.From, mail.To, printable(mail.Subject), printable(strings.TrimSpace(mail.Text)), rule)
}

// linesOf yields lines until the input ends, and is then closed.
func linesOf(ctx context.Context, input io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(input); scanner.Scan(); {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}
