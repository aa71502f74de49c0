package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/driver/acp"
)

func acpCommand() *cobra.Command {
	var flags adapterFlags
	var options acp.Options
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
			if strings.TrimSpace(options.Prompt) == "" || len(args) == 0 || cmd.ArgsLenAtDash() != 0 {
				return errors.New("give a prompt with --prompt, and the agent's command after --")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			options.Cwd, err = os.Getwd()
			if err != nil {
				return err
			}
			options.Daemon, err = flags.agent()
			if err != nil {
				return err
			}
			defer options.Daemon.Close()
			outliveReader()
			options.Command, options.Base, options.NoGoal, options.Version = args, flags.base(), flags.withoutGoal(), version()
			options.Say = func(text string) { fmt.Fprintln(cmd.OutOrStdout(), printable(text)) }
			options.Report = func(line string) { cmd.PrintErrln("mayi: " + oneLine(line)) }
			return acp.Run(cmd.Context(), options)
		},
	}
	flags.register(cmd, 0)
	flags.registerGoal(cmd)
	cmd.Flags().StringVar(&options.Prompt, "prompt", "", "the `text` of the task")
	cmd.Flags().BoolVar(&options.FollowUp, "follow-up", false, "mail the agent's last message, and go on with the reply")
	return cmd
}
