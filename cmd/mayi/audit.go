package main

import (
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/daemon/history"
	"github.com/mayi/mayi/store"
)

func auditCommand() *cobra.Command {
	return commandGroup("audit", "Export and verify the audit log", auditExportCommand(), auditVerifyCommand())
}

func auditExportCommand() *cobra.Command {
	var filter history.AuditFilter
	cmd := asAdmin(&cobra.Command{
		Use:   "export",
		Short: "Print the audit log as JSON Lines",
		Long: `Print the audit log as JSON Lines. A filter leaves entries out, so only
an export without one is a chain that 'mayi audit verify' can check.`,
		Example: `  mayi audit export > audit.jsonl
  mayi audit export --since 2026-10-01 --until 2026-12-31 --project shop --key ci`,
		Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, daemon *client.Client, _ []string) error {
		return filter.Export(cmd.Context(), daemon, cmd.OutOrStdout())
	})
	cmd.Flags().Func("since", "leave out what is before this `day` (in UTC), or time in RFC 3339", func(text string) (err error) {
		filter.Since, _, err = parsePeriod(text)
		return err
	})
	cmd.Flags().Func("until", "leave out what is after this `day` or time", func(text string) (err error) {
		_, filter.Before, err = parsePeriod(text)
		return err
	})
	cmd.Flags().StringVar(&filter.Project, "project", "", "only the entries of this `project`")
	cmd.Flags().StringVar(&filter.Key, "key", "", "only the entries of the agent key with this `name`")
	cmd.Flags().Bool("json", true, "print JSON, as it always does")
	return cmd
}

func auditVerifyCommand() *cobra.Command {
	var daemon daemonFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check the hash chain, and name the first bad entry",
		Long: `Check the hash chain of the running daemon's audit log, or of an exported
file (- is standard input), and name the first bad entry.

Keep the last hash somewhere else: it is what shows a log rewritten whole.`,
		Example: `  mayi audit verify
  mayi audit verify audit.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			export, err := openExport(cmd, &daemon, args)
			if err != nil {
				return err
			}
			defer export.Close()
			chain, err := store.VerifyAudit(export)
			return printChain(cmd, chain, err, asJSON)
		},
	}
	daemon.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func openExport(cmd *cobra.Command, daemon *daemonFlags, args []string) (io.ReadCloser, error) {
	if len(args) == 1 {
		return openInput(args[0], cmd.InOrStdin())
	}
	connection, err := daemon.admin(cmd)
	if err != nil {
		return nil, err
	}
	return history.Audit(cmd.Context(), connection), nil
}

// parsePeriod reads a day or a moment, and returns its start and the first moment after it.
func parsePeriod(text string) (start, after time.Time, err error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return start, after, errors.New("give a day such as 2026-12-31, or a time such as 2026-12-31T18:00:00+01:00")
	}
	return moment, moment.Add(time.Nanosecond), nil
}

// printChain reports the result of a verification, and passes its error on.
func printChain(cmd *cobra.Command, chain store.Chain, fault error, asJSON bool) error {
	broken, isBroken := errors.AsType[*store.BrokenChain](fault)
	switch {
	case asJSON && isBroken:
		return errors.Join(fault, printJSON(cmd.OutOrStdout(), broken))
	case fault != nil:
		return fault
	case asJSON:
		return printJSON(cmd.OutOrStdout(), chain)
	case chain.Entries == 0:
		return say(cmd, "The audit log is empty.")
	}
	return say(cmd, "The audit log is whole: %d entries, %d to %d.\nLast hash: %s", chain.Entries, chain.FirstSeq, chain.LastSeq, chain.LastHash)
}
