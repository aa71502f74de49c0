package main

import (
	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/wire"
)

func notifyCommand() *cobra.Command {
	flags := requestFlags{kind: string(wire.KindReport)}
	cmd := &cobra.Command{
		Use:   "notify SUMMARY",
		Short: "Mail a report, and wait for no answer",
		Long: `Mail a report. Its content is Markdown. The command ends when the mail has gone.

Exit codes: 0 sent; 1 refused; 2 bad usage; 3 or 4 the mail could not be sent.`,
		Example: `  mayi notify "The nightly import is done" --content-file summary.md`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := flags.request(args[0])
			if err != nil {
				return usageError(err)
			}
			request.NoReply = true
			return askAndConclude(cmd, &flags, request)
		},
	}
	flags.registerCommon(cmd)
	cmd.Flags().StringVar(&flags.contentFile, "content-file", "", "a Markdown `file` with the report; - is standard input")
	return cmd
}
