package main

import (
	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/install"
)

func uninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "uninstall HOST",
		Short:     "Remove mayi's hook from the settings of " + hostList(),
		Example:   "  mayi uninstall claude",
		ValidArgs: install.Hosts(),
		Args:      oneHost,
		RunE: func(cmd *cobra.Command, args []string) error {
			program, err := ownPath()
			if err != nil {
				return err
			}
			changes, err := install.Uninstall(args[0], program)
			printChanges(cmd, changes, err, "The hook is not installed; nothing changed.")
			return err
		},
	}
}
