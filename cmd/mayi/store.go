package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/daemon/stores"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

func storeCommand() *cobra.Command {
	return commandGroup("store", "Check the records, or move them between a file and PostgreSQL", storeCopyCommand(), storeCheckCommand())
}

func storeCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check [STORE]",
		Short: "Read the whole store, and verify its audit chain",
		Long: `Read every page and record of the store's file, and verify the audit chain. The daemon
checks a large file only after a crash, or when it has changed. Stop the daemon first.

On PostgreSQL only the chain is verified, and replicas may keep running. STORE is
as for 'mayi store copy'; the default is the one that the settings use.`,
		Example: "  mayi store check",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			place, err := placeOf(cmd, strings.Join(args, ""))
			if err != nil {
				return err
			}
			chain, err := stores.Check(cmd.Context(), place)
			if err == nil && place.URL == "" {
				fmt.Fprintln(cmd.OutOrStdout(), "The file is sound.")
			}
			return printChain(cmd, chain, err, false)
		},
	}
}

func storeCopyCommand() *cobra.Command {
	return resultCommand(&cobra.Command{
		Use:   "copy FROM TO",
		Short: "Copy all records into an empty store, and verify the copy",
		Long: `Copy all records, and the mailbox's OAuth token, into an empty store. The copy is
then compared with the source row by row, and its audit chain is verified. The
source then counts as a backup: a daemon that starts on it first ends its pending
requests and grants. Stop the daemons of both first.

FROM and TO are each one of:
  file          data_dir of the settings
  postgres      store.url of the settings
  a folder      that holds, or is to hold, mayi.db
  postgres://…  keep the password off the command line, in PGPASSWORD or ~/.pgpass`,
		Example: `  mayi store copy file postgres
  mayi store copy postgres file
  mayi store copy /var/lib/mayi postgres://mayi@db.example.com/mayi`,
		Args: cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, args []string) (stores.Result, error) {
		from, fromErr := placeOf(cmd, args[0])
		to, toErr := placeOf(cmd, args[1])
		if err := cmp.Or(fromErr, toErr); err != nil {
			return stores.Result{}, err
		}
		return stores.Copy(cmd.Context(), from, to)
	}, func(w io.Writer, result stores.Result) {
		fmt.Fprintf(w, "Copied and verified %d rows (requests: %d, grants: %d, audit entries: %d, OAuth token: %t).\nLast hash: %s\n",
			result.Rows, result.Requests, result.Grants, result.Audit.Entries, result.OAuthToken, result.Audit.LastHash)
	})
}

// placeOf takes no name for the store that the settings use.
func placeOf(cmd *cobra.Command, name string) (stores.Place, error) {
	switch {
	case strings.HasPrefix(name, "postgres://"), strings.HasPrefix(name, "postgresql://"):
		return stores.Place{URL: config.Secret(name)}, nil
	case strings.Contains(name, "://"):
		return stores.Place{}, usageError(errors.New("a store's URL begins with postgres://"))
	case filepath.Base(name) == store.FileName:
		return stores.Place{Dir: filepath.Dir(name)}, nil
	case filepath.Ext(name) == ".db":
		return stores.Place{}, usageError(fmt.Errorf("a store's file is named %s: put it in a folder under that name", store.FileName))
	case name != "file" && name != "postgres" && name != "":
		return stores.Place{Dir: filepath.Clean(name)}, nil
	}
	settings, err := settingsOf(cmd, config.Load)
	switch {
	case err != nil:
		return stores.Place{}, err
	case name == "file" || name == "" && settings.Store.URL == "":
		return stores.Place{Dir: settings.DataDir}, nil
	case settings.Store.URL == "":
		return stores.Place{}, errors.New("store.url is not set in the settings")
	}
	return stores.Place{URL: settings.Store.URL}, nil
}
