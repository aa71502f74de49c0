package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// asAdmin makes cmd run with an admin's client.
func asAdmin(cmd *cobra.Command, run func(*cobra.Command, *client.Client, []string) error) *cobra.Command {
	var flags daemonFlags
	flags.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		daemon, err := flags.admin(cmd)
		if err != nil {
			return err
		}
		return run(cmd, daemon, args)
	}
	return cmd
}

// adminCommand is resultCommand for one call of the daemon, as an admin.
func adminCommand[T any](cmd *cobra.Command, call func(*cobra.Command, *client.Client, []string) (T, error), text func(io.Writer, T)) *cobra.Command {
	show := printer(cmd, text)
	return asAdmin(cmd, func(cmd *cobra.Command, daemon *client.Client, args []string) error {
		return show(call(cmd, daemon, args))
	})
}

// admin returns a client for the commands that look at or decide the queue. With
// no key given it takes the admin key beside the daemon's settings and, failing
// that, the agent's, which sees its own requests and can decide nothing.
func (f *daemonFlags) admin(cmd *cobra.Command) (*client.Client, error) {
	given, err := f.given()
	if err != nil {
		return nil, err
	}
	if path, err := configPath(cmd); err == nil {
		given, err = given.AsAdmin(path)
		if err != nil {
			return nil, err
		}
	}
	connection, err := complete(given)
	if err != nil {
		return nil, err
	}
	return client.New(connection)
}

// completePending offers the IDs of pending requests.
func completePending(cmd *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	f := daemonFlags{cmd.Flag("url").Value.String(), cmd.Flag("key-file").Value.String(), cmd.Flag("ca-file").Value.String()}
	if daemon, err := f.admin(cmd); err == nil && len(args) == 0 {
		page, _ := daemon.List(cmd.Context(), wire.Query{Status: wire.StatusPending}) // no daemon, no offers
		for _, a := range page.Approvals {
			ids = append(ids, cobra.CompletionWithDesc(a.ID, clip(oneLine(a.Summary), 60)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
