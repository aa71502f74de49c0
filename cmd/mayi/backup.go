package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/daemon/backup"
)

func backupCommand() *cobra.Command {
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
	}
	show := printer(cmd, func(w io.Writer, contents backup.Contents) {
		fmt.Fprintf(w, "Wrote and checked %s (%s).\n", oneLine(contents.Path), lastChange(contents))
	})
	return asAdmin(cmd, func(cmd *cobra.Command, daemon *client.Client, args []string) error {
		download := func(w io.Writer) error { return daemon.Backup(cmd.Context(), w) }
		switch {
		case args[0] != "-":
			return show(backup.Save(cmd.Context(), args[0], download))
		case isTerminal(os.Stdout):
			return usageError(errors.New("a backup is not text: name a file, or redirect standard output"))
		}
		return download(cmd.OutOrStdout())
	})
}

func lastChange(contents backup.Contents) string {
	if contents.LastEntryAt.IsZero() {
		return "no records"
	}
	return "last audit entry: " + contents.LastEntryAt.Local().Format(time.RFC3339)
}
