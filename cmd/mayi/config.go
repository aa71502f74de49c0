package main

import (
	"github.com/spf13/cobra"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

func configCommand() *cobra.Command {
	return commandGroup("config", "Work with the daemon's settings", configCheckCommand())
}

// commandGroup is a command that only holds others. A misspelt one is an error, not a help page that exits 0.
func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	group.AddCommand(commands...)
	group.Example = commands[0].Example
	return group
}

func configCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check [FILE]",
		Short: "Check the settings, and list every fault with its line",
		Long: `Check the settings as the daemon would read them, without touching the network.
Faults make the exit status 1. Warnings do not.`,
		Example: "  mayi config check\n  mayi config check /etc/mayi/mayi.toml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := configPath(cmd)
			if len(args) > 0 {
				path, err = args[0], nil
			}
			if err != nil {
				return err
			}
			settings, err := config.Load(path)
			if err != nil {
				return err
			}
			printWarnings(cmd, grants.Warnings(settings))
			return say(cmd, "%s is valid (mailbox: %s, approvers: %d, keys: %d, rules: %d)",
				oneLine(path), oneLine(settings.Mail.Address), len(settings.Approvers), len(settings.Keys), len(settings.Rules))
		},
	}
}

func printWarnings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", oneLine(warning))
	}
}
