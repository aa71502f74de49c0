package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/daemon/stores"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
)

func loginCommand() *cobra.Command {
	var browser bool
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Sign in to a Microsoft or Google mailbox with OAuth",
		Long: `Sign in to the mailbox named in the settings, which must have a [mail.oauth] table.
Run it as the daemon's user. A running daemon takes up the new sign-in by itself, and keeps it fresh.

Microsoft's sign-in shows a code to enter on any device. Entra's security defaults block
that in tenants made since July 2026: use --browser there.`,
		Example: "  mayi login\n  sudo -u mayi mayi login --config /etc/mayi/mayi.toml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := settingsOf(cmd, config.Load)
			if err != nil {
				return err
			}
			if oauth := settings.Mail.OAuth; browser && oauth != nil {
				if oauth.AuthURL == "" {
					return usageError(errors.New("--browser needs mail.oauth.auth_url"))
				}
				oauth.DeviceURL = ""
			}
			ctx, cancel := context.WithTimeoutCause(cmd.Context(), 20*time.Minute, errors.New("nobody signed in within 20 minutes"))
			defer cancel()
			show := func(step mailer.SignInStep) { printSignInStep(cmd.OutOrStdout(), settings.Mail.Address, step) }
			if err := mailer.SignIn(ctx, settings.Mail, stores.Tokens(settings), show); err != nil {
				return err
			}
			return say(cmd, "Signed in. 'mayi doctor' checks that the mailbox takes it.")
		},
	}
	cmd.Flags().BoolVar(&browser, "browser", false, "sign in through a browser, not with a code")
	return cmd
}

func printSignInStep(w io.Writer, address string, step mailer.SignInStep) {
	fmt.Fprintf(w, "To sign in as %s, open\n\n    %s\n\n", oneLine(address), oneLine(step.URL))
	if step.Code != "" {
		fmt.Fprintf(w, "on any device, and enter the code %s\nIf your organisation blocks such codes, use 'mayi login --browser'.\n", oneLine(step.Code))
	} else {
		fmt.Fprintln(w, "A browser on another machine ends at an address that does not load: copy that, and fetch it here with curl.")
	}
}
