package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/driver/codex"
)

func codexCommand() *cobra.Command {
	var flags adapterFlags
	var turn codex.Turn
	sandboxes := []string{"read-only", "workspace-write", "danger-full-access"}
	cmd := &cobra.Command{
		Use:   "codex [-- APP-SERVER COMMAND…]",
		Short: "Answer the approval requests of codex app-server by mail",
		Long: `Starts 'codex app-server' and stands between it and your client, on stdio. Approval
requests and questions go out by mail; everything else passes through untouched.

With --prompt there is no client: mayi runs one turn in this folder, asking about
every command and patch, and prints what the agent says. It exits 0 if the turn
completed, even if something was refused on the way.`,
		Example: `  mayi codex --prompt "upgrade the dependencies and run the tests"
  mayi codex --timeout 12h -- codex app-server -c model=gpt-5.5`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 0 && cmd.ArgsLenAtDash() != 0:
				return errors.New("give a prompt with --prompt, and the app-server's command after --")
			case cmd.Flags().Changed("prompt") && strings.TrimSpace(turn.Prompt) == "":
				return errors.New("--prompt is empty")
			case cmd.Flags().Changed("sandbox") && turn.Prompt == "":
				return errors.New("--sandbox needs --prompt: otherwise the client chooses")
			case turn.FollowUp && turn.Prompt == "":
				return errors.New("--follow-up needs --prompt")
			case !slices.Contains(sandboxes, turn.Sandbox):
				return fmt.Errorf("--sandbox must be one of %s", strings.Join(sandboxes, ", "))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runCodex(cmd, &flags, turn, args) },
	}
	flags.register(cmd, 0)
	flags.registerGoal(cmd)
	cmd.Flags().BoolVar(&turn.FollowUp, "follow-up", false, "with --prompt, mail the agent's last message, and go on with the reply")
	cmd.Flags().StringVar(&turn.Prompt, "prompt", "", "run one turn with this `text`, instead of serving a client")
	cmd.Flags().StringVar(&turn.Sandbox, "sandbox", "workspace-write", "with --prompt, Codex's sandbox `mode`")
	_ = cmd.RegisterFlagCompletionFunc("sandbox", cobra.FixedCompletions(sandboxes, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func runCodex(cmd *cobra.Command, flags *adapterFlags, turn codex.Turn, command []string) error {
	daemon, err := flags.agent()
	if err != nil {
		return err
	}
	defer daemon.Close()
	if len(command) == 0 {
		command = []string{"codex", "app-server"}
	}
	outliveReader()
	options := codex.Options{Command: command, Daemon: daemon, Base: flags.base(), Report: func(line string) { cmd.PrintErrln("mayi: " + oneLine(line)) }}
	if turn.Prompt == "" {
		return exitAsChild(codex.Proxy(cmd.Context(), os.Stdin, os.Stdout, options))
	}
	turn.NoGoal = flags.withoutGoal()
	turn.Cwd, err = os.Getwd()
	if err != nil {
		return err
	}
	turn.Version, turn.Say = version(), func(text string) { fmt.Fprintln(cmd.OutOrStdout(), printable(text)) }
	return codex.RunTurn(cmd.Context(), turn, options)
}
