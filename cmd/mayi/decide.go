package main

import (
	"github.com/spf13/cobra"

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
	cmd.Flags().BoolVar(&ruling.Always, "always", false, "also grant the tool for the rest of the session")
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
	var daemon daemonFlags
	var asJSON bool
	daemon.register(cmd)
	cmd.Flags().StringVar(&ruling.Note, "note", "", "`text` for the agent")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Args, cmd.ValidArgsFunction = cobra.ExactArgs(1), daemon.completePending
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		connection, err := daemon.admin(cmd)
		if err != nil {
			return err
		}
		approval, err := connection.Decide(cmd.Context(), args[0], *ruling)
		if err != nil {
			return err
		}
		if ruling.Always && !approval.Always {
			cmd.PrintErrln("No grant was made: this request can be allowed only once.")
		}
		return printOutcome(cmd.OutOrStdout(), approval, asJSON)
	}
	return cmd
}
