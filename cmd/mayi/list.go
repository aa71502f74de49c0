package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/terminal"
	"github.com/mayi/mayi/bridge/wire"
)

func listCommand() *cobra.Command {
	query := wire.Query{NewestFirst: true}
	var all bool
	cmd := adminCommand(&cobra.Command{
		Use:   "list",
		Short: "List requests, newest first",
		Example: `  mayi list --status pending
  mayi list --project shop --limit 200 --json`,
		Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, daemon *client.Client, _ []string) (wire.Page, error) {
		list := wire.Page{Approvals: []wire.Approval{}}
		if query.Limit < 1 {
			return list, usageError(errors.New("--limit must be above zero"))
		}
		for more := true; more; more = list.Next != "" && (all || query.Limit > 0) {
			page, err := daemon.List(cmd.Context(), query)
			if err != nil {
				return list, err
			}
			for _, approval := range page.Approvals {
				list.Approvals = append(list.Approvals, terminal.Redacted(approval))
			}
			list.Next, query.Cursor = page.Next, page.Next
			query.Limit = max(query.Limit-len(page.Approvals), 0)
		}
		return list, nil
	}, printList)
	flags := cmd.Flags()
	flags.StringVar((*string)(&query.Status), "status", "", "only pending, approved, denied, expired or answered ones")
	flags.StringVar(&query.ProjectID, "project", "", "only this project's")
	flags.StringVar(&query.TaskID, "task", "", "only this task's")
	flags.StringVar(&query.SessionID, "session", "", "only this session's")
	flags.IntVar(&query.Limit, "limit", 50, "the most to list")
	flags.BoolVar(&all, "all", false, "list them all")
	statuses := []string{"pending", "approved", "denied", "expired", "answered"}
	_ = cmd.RegisterFlagCompletionFunc("status", cobra.FixedCompletions(statuses, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func printList(w io.Writer, list wire.Page) {
	if len(list.Approvals) == 0 {
		fmt.Fprintln(w, "No requests.")
		return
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
	table.Flush()
}

func timeLeft(end time.Time) string {
	return max(time.Until(end), 0).Round(time.Second).String() + " left"
}
