package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/driver/codex"
)

func codexCommand() *cobra.Command {
	var flags promptFlags
	var setup codex.Setup
	sandboxes := []string{"read-only", "workspace-write", "danger-full-access"}
	cmd := &cobra.Command{
		Use:   "codex [-- APP-SERVER COMMAND…]",
		Short: "Answer the approval requests of codex app-server by mail",
		Long: `Starts 'codex app-server' and stands between it and your client, on stdio. Approval
requests and questions go out by mail; everything else passes through untouched.

With --prompt there is no client: mayi runs one turn in this folder, judging every
tool call, and prints what the agent says. A crash or an API error is mailed. It exits 0
if the turn completed, even if something was refused on the way.`,
		Example: `  mayi codex --prompt "upgrade the dependencies and run the tests"
  mayi codex --timeout 12h -- codex app-server -c model=gpt-5.5`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 0 && cmd.ArgsLenAtDash() != 0:
				return errors.New("give a prompt with --prompt, and the app-server's command after --")
			case cmd.Flags().Changed("prompt") && strings.TrimSpace(flags.prompt) == "":
				return errors.New("--prompt is empty")
			case cmd.Flags().Changed("sandbox") && flags.prompt == "":
				return errors.New("--sandbox needs --prompt: otherwise the client chooses")
			case flags.followUp && flags.prompt == "":
				return errors.New("--follow-up needs --prompt")
			case !slices.Contains(sandboxes, setup.Sandbox):
				return fmt.Errorf("--sandbox must be one of %s", strings.Join(sandboxes, ", "))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runCodex(cmd, &flags, setup, args) },
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&setup.Sandbox, "sandbox", "workspace-write", "with --prompt, Codex's sandbox `mode`")
	_ = cmd.RegisterFlagCompletionFunc("sandbox", cobra.FixedCompletions(sandboxes, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func runCodex(cmd *cobra.Command, flags *promptFlags, setup codex.Setup, command []string) error {
	setup.HookOptional = len(command) > 0 || runtime.GOOS == "windows"
	if len(command) == 0 {
		command = codex.Driver.Command
	}
	if flags.prompt != "" {
		return flags.converse(cmd, setup.Driver(), command)
	}
	daemon, err := flags.agent()
	if err != nil {
		return err
	}
	defer daemon.Close()
	outliveReader()
	report := func(line string) { cmd.PrintErrln("mayi: " + oneLine(line)) }
	return exitAsChild(codex.Proxy(cmd.Context(), os.Stdin, os.Stdout, codex.ProxyOptions{Command: command, Daemon: daemon, Base: flags.base(), Report: report}))
}
