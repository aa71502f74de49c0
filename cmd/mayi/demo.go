package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/demo"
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

The demo leaves the setting "confirm" off, so a yes that says more than the word
can approve at once. The settings that 'mayi init' writes hold such a yes.

With --serve it stays up for real agents. Each mail is printed, and each line
that you type answers the oldest request that you have not answered. Type "play"
for a scripted agent that asks, reports, and takes your next instruction.`,
		Example: `  echo allow | mayi demo
  echo 同意 | mayi demo --language zh
  mayi demo --serve`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if language != string(config.English) && language != string(config.Chinese) {
				return usageError(errors.New("--language must be en or zh"))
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
				return serveDemo(cmd.Context(), d, config.Language(language), cmd.OutOrStdout())
			}
			story := cmd.OutOrStdout()
			if asJSON {
				story = cmd.ErrOrStderr()
			}
			approval, err := roundTrip(cmd.Context(), d, demoRequest(config.Language(language)), story)
			if err != nil {
				return err
			}
			return conclude(cmd.OutOrStdout(), approval, asJSON)
		},
	}
	cmd.Flags().BoolVar(&stayUp, "serve", false, "stay up for real agents and the console")
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:0", "the daemon's `address`; port 0 picks a free one")
	cmd.Flags().StringVar(&language, "language", "en", "of the mail: en or zh")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the outcome as JSON, and the rest to standard error")
	return cmd
}

func demoRequest(language config.Language) wire.Request {
	request := wire.Request{
		Summary: "Force-push the release branch", Detail: wire.Text("The rebase is done, and the tests pass."),
		Kind: wire.KindCommand, Tool: "Bash", Command: "git push --force-with-lease origin release", Cwd: "/srv/shop",
		ProjectID: "shop", SessionID: "demo", Branch: "release", Goal: "Rebase the release branch onto main",
	}
	if language == config.Chinese {
		request.Summary, request.Detail = "强制推送 release 分支", wire.Text("变基已完成，测试全部通过。")
		request.Goal = "把 release 分支变基到 main 上"
	}
	return request
}

// roundTrip plays the agent, and lets the user play the approver.
func roundTrip(ctx context.Context, d *demo.Demo, request wire.Request, out io.Writer) (wire.Approval, error) {
	agent, err := client.New(client.Config{URL: d.URL, Key: d.AgentKey.Reveal()})
	if err != nil {
		return wire.Approval{}, err
	}
	defer agent.Close()
	asking, abort := context.WithCancel(ctx)
	defer abort()
	failed := make(chan error, 1)
	go func() {
		err := answerOnce(asking, d, out)
		if asking.Err() != nil {
			err = nil // the request ended first, and its outcome says how
		} else if err != nil {
			abort()
		}
		failed <- err
	}()
	approval, _ := agent.Ask(asking, request)
	abort()
	return approval, <-failed
}

func answerOnce(ctx context.Context, d *demo.Demo, out io.Writer) error {
	mail, err := d.NextMail(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "An agent is waiting for approval, and this mail has reached you:")
	printMail(out, mail)
	fmt.Fprint(out, "Your reply: ")
	select {
	case typed := <-linesOf(ctx, os.Stdin):
		if !term.IsTerminal(int(os.Stdin.Fd())) {
			fmt.Fprintln(out, oneLine(typed))
		}
		fmt.Fprint(out, "\nSent over SMTP. The daemon reads it over IMAP, and tells the agent:\n")
		return d.Reply(ctx, mail, typed)
	case <-ctx.Done():
		fmt.Fprintln(out)
		return ctx.Err()
	}
}

func printMail(out io.Writer, mail mua.Mail) {
	rule := strings.Repeat("─", 72)
	fmt.Fprintf(out, "%s\nFrom:    %s\nTo:      %s\nSubject: %s\n\n%s\n%s\n",
		rule, mail.From, mail.To, oneLine(mail.Subject), printable(strings.TrimSpace(mail.Text)), rule)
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
