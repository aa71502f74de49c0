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
	return commandGroup("sessions", "List, steer, stop and resume agents' sessions",
		sessionsListCommand(), sessionsSayCommand(), sessionsLogCommand(), sessionsTakeCommand(),
		sessionActionCommand("stop", "Deny all that a session asks, until it is resumed", "Stopped.", (*client.Client).StopSession),
		sessionActionCommand("resume", "Let a stopped session ask again", "Resumed.", (*client.Client).ResumeSession))
}

func sessionsListCommand() *cobra.Command {
	var query wire.SessionQuery
	cmd := adminCommand(&cobra.Command{
		Use:     "list",
		Short:   "List sessions, the most recently seen first",
		Example: "  mayi sessions list",
		Args:    cobra.NoArgs,
	}, func(cmd *cobra.Command, daemon *client.Client, _ []string) (wire.SessionPage, error) {
		return daemon.Sessions(cmd.Context(), query)
	}, printSessions)
	cmd.Flags().IntVar(&query.Limit, "limit", 0, "the most to list (default 100)")
	cmd.Flags().StringVar(&query.Cursor, "cursor", "", "go on where an earlier list ended")
	return cmd
}

func printSessions(w io.Writer, page wire.SessionPage) {
	if len(page.Sessions) == 0 {
		fmt.Fprintln(w, "No sessions.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SESSION\tKEY\tSTATE\tPROJECT\tTOTAL\tPASSED\tASKED\tREFUSED\tEXPIRED\tWITHDRAWN\tGOAL")
	for _, s := range page.Sessions {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%s\n", oneLine(s.ID), oneLine(s.Key), oneLine(string(s.State)),
			cmp.Or(oneLine(s.ProjectID), "-"), s.Tally.Total, s.Tally.Passed, s.Asked, s.Tally.Refused, s.Tally.Expired, s.Tally.Withdrawn, clip(oneLine(s.Goal), 60))
	}
	if page.Next != "" {
		fmt.Fprintf(table, "There are more: add --cursor %s\n", oneLine(page.Next))
	}
	table.Flush()
}

func sessionActionCommand(name, short, done string, act func(*client.Client, context.Context, string, string) (wire.Session, error)) *cobra.Command {
	var key string
	cmd := adminCommand(&cobra.Command{
		Use:     name + " SESSION",
		Short:   short,
		Example: "  mayi sessions " + name + " 3f2b8c1e-5d47-4a90-b6e2-0c9a7d41f583",
		Args:    cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, daemon *client.Client, args []string) (wire.Session, error) {
		return act(daemon, cmd.Context(), key, args[0])
	}, func(w io.Writer, _ wire.Session) { fmt.Fprintln(w, done) })
	registerSessionKey(cmd, &key)
	return cmd
}

func registerSessionKey(cmd *cobra.Command, key *string) {
	cmd.Flags().StringVar(key, "key", "", "the `name` of the session's key, if several keys have a session with that id")
}
