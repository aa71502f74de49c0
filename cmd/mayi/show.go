package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/terminal"
	"github.com/mayi/mayi/bridge/wire"
)

func showCommand() *cobra.Command {
	return adminCommand(&cobra.Command{
		Use:               "show ID",
		Short:             "Show one request whole",
		Example:           "  mayi show 0000000ck3v1m8qa",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completePending,
	}, func(cmd *cobra.Command, daemon *client.Client, args []string) (wire.Approval, error) {
		return daemon.Get(cmd.Context(), args[0], 0)
	}, printApproval)
}

func printApproval(w io.Writer, a wire.Approval) {
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(w, "%-11s%s\n", name, indented(value, strings.Repeat(" ", 11)))
		}
	}
	when := func(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05 MST") }

	field("Request", a.ID)
	field("Summary", a.Summary)
	field("Kind", string(a.Kind))
	field("Asked by", fmt.Sprintf("%s, in the %s tier, at %s", a.RequestedBy, a.Tier, when(a.CreatedAt)))
	field("Project", a.ProjectID)
	field("Task", a.TaskID)
	field("Session", a.SessionID)
	field("Tool", a.Tool)
	field("Folder", a.Cwd)
	field("Command", a.Command)
	for _, path := range a.Paths {
		field("Path", oneLine(path))
	}
	for _, fact := range a.Facts {
		name := "Fact"
		if fact.Warning {
			name = "Warning"
		}
		field(name, oneLine(fact.Label)+"\n"+fact.Body)
	}
	field("Why", a.Why)
	field("Detail", terminal.Detail(a.Detail))
	field("Content", a.Content)
	if len(a.Approvers) > 0 {
		field("Approvers", fmt.Sprintf("%s (%d needed)", strings.Join(a.Approvers, ", "), a.Quorum))
	}
	for _, vote := range a.Votes {
		field("Vote", fmt.Sprintf("%s by %s at %s", vote.Decision, vote.Approver, when(vote.At)))
	}
	if a.DecidedAt == nil {
		field("Status", fmt.Sprintf("%s, until %s (%s)", a.Status, when(a.ExpiresAt), timeLeft(a.ExpiresAt)))
	} else {
		field("Status", fmt.Sprintf("%s (%s) by %s at %s", a.Status, a.Via, a.DecidedBy, when(*a.DecidedAt)))
	}
	field("Reason", a.Reason)
	field("Note", a.Note)
}
