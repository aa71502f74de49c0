package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/driver/acp"
)

func acpCommand() *cobra.Command {
	var flags promptFlags
	cmd := &cobra.Command{
		Use:   "acp --prompt TEXT [--follow-up] -- AGENT…",
		Short: "Run any Agent Client Protocol agent, and answer it by mail",
		Long: `Starts the agent in this folder, gives it the prompt, and prints what it says. Whatever it
asks permission for is judged, and mailed if need be. A crash or an API error is mailed too.

The agent decides what it asks about: set it to ask for every command and edit. The
exit code is 0 if the last turn completed, even if something was refused on the way.`,
		Example: `  mayi acp --prompt "upgrade the dependencies" --follow-up --timeout 12h -- gemini --acp
  mayi acp --prompt "fix the flaky test" -- copilot --acp`,
		Args: func(cmd *cobra.Command, args []string) error {
			if strings.TrimSpace(flags.prompt) == "" || len(args) == 0 || cmd.ArgsLenAtDash() != 0 {
				return errors.New("give a prompt with --prompt, and the agent's command after --")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return flags.converse(cmd, acp.Any, args) },
	}
	flags.register(cmd)
	return cmd
}
