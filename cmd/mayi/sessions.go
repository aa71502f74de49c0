package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

func sessionsCommand() *cobra.Command {
	return commandGroup("sessions", "List, stop and resume agents' sessions", sessionsListCommand(),
		sessionActionCommand("stop", "Deny all that a session asks, until it is resumed", "Stopped.", (*client.Client).StopSession),
		sessionActionCommand("resume", "Let a stopped session ask again", "Resumed.", (*client.Client).ResumeSession))
}

func sessionsListCommand() *cobra.Command {
	var daemon daemonFlags
	var query wire.SessionQuery
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List sessions, the most recently seen first",
		Example: "  mayi sessions list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			connection, err := daemon.admin(cmd)
			if err != nil {
				return err
			}
			page, err := connection.Sessions(cmd.Context(), query)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), page)
			}
			return printSessions(cmd.OutOrStdout(), page)
		},
	}
	daemon.register(cmd)
	cmd.Flags().IntVar(&query.Limit, "limit", 0, "the most to list (default 100)")
	cmd.Flags().StringVar(&query.Cursor, "cursor", "", "go on where an earlier list ended")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printSessions(w io.Writer, page wire.SessionPage) error {
	if len(page.Sessions) == 0 {
		_, err := fmt.Fprintln(w, "No sessions.")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SESSION\tKEY\tSTATE\tPROJECT\tPASSED\tASKED\tREFUSED\tEXPIRED\tGOAL")
	for _, s := range page.Sessions {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%d\t%d\t%s\n", oneLine(s.ID), oneLine(s.Key), oneLine(string(s.State)),
			cmp.Or(oneLine(s.ProjectID), "-"), s.Passed, s.Asked, s.Refused, s.Expired, clip(oneLine(s.Goal), 60))
	}
	if page.Next != "" {
		fmt.Fprintf(table, "There are more: add --cursor %s\n", oneLine(page.Next))
	}
	return table.Flush()
}

func sessionActionCommand(name, short, done string, act func(*client.Client, context.Context, string, string) (wire.Session, error)) *cobra.Command {
	var daemon daemonFlags
	var key string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     name + " SESSION",
		Short:   short,
		Example: "  mayi sessions " + name + " 3f2b8c1e-5d47-4a90-b6e2-0c9a7d41f583",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			connection, err := daemon.admin(cmd)
			if err != nil {
				return err
			}
			session, err := act(connection, cmd.Context(), key, args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), session)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), done)
			return err
		},
	}
	daemon.register(cmd)
	cmd.Flags().StringVar(&key, "key", "", "the `name` of the session's key, if several keys have a session with that id")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
