package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mayi/mayi/bridge/daemon/backup"
)

func backupCommand() *cobra.Command {
	var daemon daemonFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the running daemon's store to a new file",
		Long: `Copy the running daemon's store to a new file, which appears only once it has
been opened and checked. With - the copy goes to standard output, unchecked.

A backup holds reply tokens: keep it as secret as the data folder. It holds no
settings or keys. Put it back with 'mayi restore'.`,
		Example: `  mayi backup "mayi-$(date +%F).db"
  mayi backup - | zstd > mayi.db.zst`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" && term.IsTerminal(int(os.Stdout.Fd())) {
				return usageError(errors.New("a backup is not text: name a file, or redirect standard output"))
			}
			connection, err := daemon.admin(cmd)
			if err != nil {
				return err
			}
			download := func(w io.Writer) error { return connection.Backup(cmd.Context(), w) }
			if args[0] == "-" {
				return download(cmd.OutOrStdout())
			}
			contents, err := backup.Save(cmd.Context(), args[0], download)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), contents)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote and checked %s (%s).\n", oneLine(contents.Path), lastChange(contents))
			return err
		},
	}
	daemon.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func lastChange(contents backup.Contents) string {
	if contents.LastEntryAt.IsZero() {
		return "no records"
	}
	return "last audit entry: " + contents.LastEntryAt.Local().Format(time.RFC3339)
}
