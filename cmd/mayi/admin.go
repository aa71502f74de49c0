package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
)

// admin returns a client for the commands that look at or decide the queue. With
// no key given it takes the admin key beside the daemon's settings and, failing
// that, the agent's, which sees its own requests and can decide nothing.
func (f *daemonFlags) admin(cmd *cobra.Command) (*client.Client, error) {
	given, err := f.given()
	if err != nil {
		return nil, err
	}
	if path, err := configPath(cmd); err == nil {
		if err := fromDaemonFiles(&given, path); err != nil {
			return nil, err
		}
	}
	connection, err := complete(given)
	if err != nil {
		return nil, err
	}
	return client.New(connection)
}

// fromDaemonFiles fills in what the daemon's own files say, if this user has them.
func fromDaemonFiles(given *config.Client, settings string) error {
	notOurs := func(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) }
	if given.Key == "" {
		key, err := readKey(filepath.Join(filepath.Dir(settings), config.AdminKeyFile))
		if err != nil && !notOurs(err) {
			return err
		}
		given.Key = config.Secret(key)
	}
	if given.URL == "" {
		url, caFile, err := config.LoadAddress(settings)
		if err != nil && !notOurs(err) {
			return fmt.Errorf("finding the daemon's address (--url would do instead): %w", err)
		}
		given.URL = url
		if given.CAFile == "" {
			given.CAFile = caFile
		}
	}
	return nil
}

// completePending offers the IDs of pending requests.
func (f *daemonFlags) completePending(cmd *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if daemon, err := f.admin(cmd); err == nil && len(args) == 0 {
		page, _ := daemon.List(cmd.Context(), wire.Query{Status: wire.StatusPending}) // no daemon, no offers
		for _, a := range page.Approvals {
			ids = append(ids, cobra.CompletionWithDesc(a.ID, clip(oneLine(a.Summary), 60)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
