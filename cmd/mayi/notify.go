package main

import (
	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/wire"
)

func notifyCommand() *cobra.Command {
	flags := requestFlags{fields: wire.Request{Kind: wire.KindReport, NoReply: true}}
	cmd := &cobra.Command{
		Use:   "notify SUMMARY",
		Short: "Mail a report, and wait for no answer",
		Long: `Mail a report. Its content is Markdown. The command ends when the mail has gone.

Exit codes: 0 sent; 1 refused; 2 bad usage; 3 or 4 the mail could not be sent.`,
		Example: `  mayi notify "The nightly import is done" --content-file summary.md`,
		Args:    cobra.ExactArgs(1),
		RunE:    flags.ask,
	}
	flags.registerCommon(cmd)
	cmd.Flags().StringVar(&flags.contentFile, "content-file", "", "a Markdown `file` with the report; - is standard input")
	return cmd
}
