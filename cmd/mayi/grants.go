package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

func grantsCommand() *cobra.Command {
	return commandGroup("grants", `List and revoke what "always" has granted`, grantsListCommand(), grantsRevokeCommand())
}

func grantsListCommand() *cobra.Command {
	return adminCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the live grants",
		Example: "  mayi grants list",
		Args:    cobra.NoArgs,
	}, func(cmd *cobra.Command, daemon *client.Client, _ []string) (wire.GrantList, error) {
		grants, err := daemon.Grants(cmd.Context())
		return wire.GrantList{Grants: grants}, err
	}, printGrants)
}

func printGrants(w io.Writer, list wire.GrantList) {
	if len(list.Grants) == 0 {
		fmt.Fprintln(w, "No grants.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKEY\tSESSION\tCOVERS\tGRANTED BY\tTIME")
	for _, g := range list.Grants {
		covers := describeReach(g.Tool, g.Reach)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", g.ID, oneLine(g.Key), oneLine(g.SessionID), oneLine(covers), oneLine(cmp.Or(strings.Join(g.Grantors, ", "), g.GrantedBy)), timeLeft(g.ExpiresAt))
	}
	table.Flush()
}

// describeReach is the tool, and what it is narrowed to.
func describeReach(tool string, reach []wire.Reach) string {
	var narrowed []string
	for _, each := range reach {
		switch store.ReachKind(each.Kind) {
		case store.ReachTool:
		case store.ReachProject:
			narrowed = append(narrowed, "files in the project")
		case store.ReachFolder:
			narrowed = append(narrowed, "files in "+each.Folder)
		case store.ReachArguments:
			narrowed = append(narrowed, "the same arguments")
		case store.ReachExact:
			narrowed = append(narrowed, "exactly "+clip(oneLine(each.Command), 80))
		default:
			narrowed = append(narrowed, strings.TrimSuffix(each.Command+" in "+each.Folder, " in "))
		}
	}
	return strings.Trim(tool+": "+strings.Join(narrowed, ", "), ": ")
}

func grantsRevokeCommand() *cobra.Command {
	return asAdmin(&cobra.Command{
		Use:     "revoke ID",
		Short:   "End a grant, so that its tool is asked about again",
		Example: "  mayi grants revoke 0000000d9f2k7b1c",
		Args:    cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, daemon *client.Client, args []string) error {
		if err := daemon.Revoke(cmd.Context(), args[0]); err != nil {
			return err
		}
		return say(cmd, "Revoked.")
	})
}
