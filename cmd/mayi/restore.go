package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/daemon/backup"
	"github.com/mayi/mayi/config"
)

func restoreCommand() *cobra.Command {
	var dataDir string
	cmd := resultCommand(&cobra.Command{
		Use:   "restore FILE",
		Short: "Make a backup the store of a stopped daemon",
		Long: `Make a backup (- is standard input) the store of a stopped daemon. Run it as the
daemon's user, after moving any old mayi.db aside: it replaces nothing.

The history comes back. Requests that were pending are cancelled and grants are
revoked, because the backup cannot know which were refused or revoked since.`,
		Example: `  mayi restore mayi-2026-03-01.db
  zstdcat mayi.db.zst | mayi restore - --data-dir /var/lib/mayi`,
		Args: cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, args []string) (none backup.Contents, err error) {
		if args[0] == "-" && isTerminal(os.Stdin) {
			return none, usageError(errors.New("name the backup's file, or pipe it in"))
		}
		settings, err := restoreSettings(cmd, dataDir)
		if err != nil {
			return none, err
		}
		source, err := openInput(args[0], cmd.InOrStdin())
		if err != nil {
			return none, err
		}
		defer source.Close()
		return backup.Restore(cmd.Context(), source, settings.DataDir, settings.Language)
	}, func(w io.Writer, contents backup.Contents) {
		fmt.Fprintf(w, "Restored %s (%s).\nPending requests cancelled: %d. Grants revoked: %d.\n",
			oneLine(contents.Path), lastChange(contents), contents.Pending, contents.Grants)
	})
	cmd.Flags().StringVar(&dataDir, "data-dir", "", "the `folder` to restore into, with no need of the settings (default: their data_dir)")
	return cmd
}

func restoreSettings(cmd *cobra.Command, dataDir string) (*config.Config, error) {
	if dataDir != "" {
		settings := config.Default()
		settings.DataDir = dataDir
		return settings, nil
	}
	settings, err := settingsOf(cmd, config.Load)
	if err != nil {
		return nil, fmt.Errorf("finding the data folder (--data-dir would do instead): %w", err)
	}
	if settings.Store.URL != "" {
		return nil, errors.New("store.url is set, so the daemon reads no file: restore with --data-dir, then move that into an empty database with 'mayi store copy'")
	}
	return settings, nil
}
