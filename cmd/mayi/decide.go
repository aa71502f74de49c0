package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

func approveCommand() *cobra.Command {
	ruling := &wire.Ruling{Decision: wire.Approved}
	cmd := decideCommand(ruling, &cobra.Command{
		Use:   "approve ID",
		Short: "Approve a pending request, or answer a question, as an admin",
		Example: `  mayi approve 0000000ck3v1m8qa
  mayi approve 0000000ck3v1m8qa --always --note "fine for this session"`,
	})
	cmd.Flags().BoolVar(&ruling.Always, "always", false, "also allow the same for the rest of the session")
	return cmd
}

func denyCommand() *cobra.Command {
	return decideCommand(&wire.Ruling{Decision: wire.Denied}, &cobra.Command{
		Use:     "deny ID",
		Short:   "Deny a pending request, as an admin",
		Example: `  mayi deny 0000000ck3v1m8qa --note "use the staging database"`,
	})
}

func decideCommand(ruling *wire.Ruling, cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&ruling.Note, "note", "", "`text` for the agent")
	cmd.Args, cmd.ValidArgsFunction = cobra.ExactArgs(1), completePending
	return adminCommand(cmd, func(cmd *cobra.Command, daemon *client.Client, args []string) (wire.Approval, error) {
		approval, err := daemon.Decide(cmd.Context(), args[0], *ruling)
		if err == nil && ruling.Always && !approval.Always {
			cmd.PrintErrln("No grant was made: this request can be allowed only once.")
		}
		return approval, err
	}, func(w io.Writer, approval wire.Approval) { _ = printOutcome(w, approval, false) })
}
