package main

import (
	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/driver/relay"
)

func relayCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "relay SOCKET",
		Short:  "Be the hook of an agent that mayi has started",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return printResponse(cmd, relay.Forward(cmd.Context(), args[0], hookInput()))
		},
	}
}
