package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/wire"
)

func explainCommand() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:   "explain [SUMMARY]",
		Short: "Say how the daemon would judge a request, without asking anyone",
		Example: `  mayi explain --tool Bash --command 'sudo git -C . push'
  mayi explain --tool Write --path .env --tier plan`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := flags.request(cmp.Or(strings.Join(args, ""), "explain"))
			if err != nil {
				return usageError(err)
			}
			daemon, err := flags.daemon.agent()
			if err != nil {
				return usageError(err)
			}
			explanation, err := daemon.Explain(cmd.Context(), request)
			if err != nil {
				return err
			}
			if flags.json {
				return printJSON(cmd.OutOrStdout(), explanation)
			}
			verdict := fmt.Sprintf("%s (%s)", explanation.Status, explanation.Via)
			if explanation.Status == wire.StatusPending {
				verdict = "ask"
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\nLine %d of the judging order applies, in the %s tier.\n",
				oneLine(verdict), oneLine(explanation.Reason), explanation.Line, oneLine(explanation.Tier))
			return err
		},
	}
	flags.register(cmd)
	return cmd
}
