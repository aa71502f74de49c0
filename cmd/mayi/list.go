package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/wire"
)

func listCommand() *cobra.Command {
	var (
		daemon      daemonFlags
		query       wire.Query
		status      string
		all, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List requests, newest first",
		Example: `  mayi list --status pending
  mayi list --project shop --limit 200 --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if query.Limit < 1 {
				return usageError(errors.New("--limit must be above zero"))
			}
			connection, err := daemon.admin(cmd)
			if err != nil {
				return err
			}
			query.Status, query.NewestFirst = wire.Status(status), true
			list := wire.Page{Approvals: []wire.Approval{}}
			for more := true; more; more = list.Next != "" && (all || query.Limit > 0) {
				page, err := connection.List(cmd.Context(), query)
				if err != nil {
					return err
				}
				list.Approvals, list.Next, query.Cursor = append(list.Approvals, page.Approvals...), page.Next, page.Next
				query.Limit = max(query.Limit-len(page.Approvals), 0)
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), list)
			}
			return printList(cmd.OutOrStdout(), list)
		},
	}
	daemon.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&status, "status", "", "only pending, approved, denied, expired or answered ones")
	flags.StringVar(&query.ProjectID, "project", "", "only this project's")
	flags.StringVar(&query.TaskID, "task", "", "only this task's")
	flags.StringVar(&query.SessionID, "session", "", "only this session's")
	flags.IntVar(&query.Limit, "limit", 50, "the most to list")
	flags.BoolVar(&all, "all", false, "list them all")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	statuses := []string{"pending", "approved", "denied", "expired", "answered"}
	_ = cmd.RegisterFlagCompletionFunc("status", cobra.FixedCompletions(statuses, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func printList(w io.Writer, list wire.Page) error {
	if len(list.Approvals) == 0 {
		_, err := fmt.Fprintln(w, "No requests.")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tASKED\tKEY\tSTATUS\tVIA\tSUMMARY")
	for _, a := range list.Approvals {
		status := string(a.Status)
		if a.Status == wire.StatusPending {
			status += ", " + timeLeft(a.ExpiresAt)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", a.ID, a.CreatedAt.Local().Format("Jan _2 15:04"),
			oneLine(a.RequestedBy), status, cmp.Or(a.Via, "-"), clip(oneLine(a.Summary), 60))
	}
	if list.Next != "" {
		fmt.Fprintln(table, "There are more: use --limit or --all.")
	}
	return table.Flush()
}

func timeLeft(end time.Time) string {
	return max(time.Until(end), 0).Round(time.Second).String() + " left"
}
