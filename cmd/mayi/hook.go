package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/hook"
	"github.com/mayi/mayi/bridge/agent/install"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

func hookCommand() *cobra.Command {
	var flags adapterFlags
	var options hook.Options
	var awayAfter seconds
	cmd := &cobra.Command{
		Use:   "hook HOST",
		Short: "Answer an agent's hook: " + hostList(),
		Long: `Reads one tool call from stdin, as the host sends it to a before-tool or
PermissionRequest hook, asks the daemon, and answers in the host's own format.
Whatever goes wrong denies the call. 'mayi install' sets the hook up.

On Stop or AfterAgent it mails the agent's last message, and a reply continues the
agent. Whatever goes wrong there lets the agent end.`,
		Example:   `  echo '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"make"}}' | mayi hook claude`,
		ValidArgs: install.Hosts(),
		Args:      cobra.ArbitraryArgs, // cobra's own complaint would not be a denial
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return rejectHook(cmd, errors.New("it takes one argument: "+hostList()))
			}
			options.Host, options.Base, options.Connect, options.NoGoal = args[0], flags.base(), hookClient(cmd.Context(), &flags), flags.withoutGoal()
			options.AwayAfter = awayAfter.duration()
			return printResponse(cmd, hook.Answer(cmd.Context(), hookInput(), options))
		},
	}
	flags.register(cmd, install.DefaultTimeout)
	flags.registerGoal(cmd)
	cmd.Flags().BoolVar(&options.JudgeReads, "judge-reads", true, "hold read-only tools against deny and ask rules too")
	cmd.Flags().BoolVar(&options.NoteAfterTool, "note-after-tool", false, "a hook after the tool passes on the note of a yes, for a host that drops it before")
	cmd.Flags().BoolVar(&options.NoReport, "no-report", false, "at the end of a turn, only wait for calls that still wait for a person")
	cmd.Flags().Var(&awayAfter, "away-after", "in an interactive Claude Code, leave the answer to the person at the desk for this long")
	cmd.Flags().BoolVar(&options.Background, "background", false, "this is the hook that reports an interactive session's turn, while you may type on")
	cmd.Flags().BoolVar(&options.Confined, "confined", false, "the sandbox of Claude Code or Codex is on, as under 'mayi start', so an unknown command counts as a build")
	cmd.Flags().StringVar(&options.Event, "event", "", "the event's `name`, in case stdin cannot be read")
	cmd.SetFlagErrorFunc(rejectHook)
	return cmd
}

// hookClient ends a hook that waits for a person once its host has been killed. It would otherwise
// fetch their answer for nobody, and they would never be told.
func hookClient(ctx context.Context, flags *adapterFlags) func() (*client.Client, error) {
	return func() (*client.Client, error) {
		connection, err := flags.agentConfig()
		if err != nil {
			return nil, err
		}
		connection.OnPending = func(wire.Approval) {
			go func() {
				if awaitNoReader() && ctx.Err() == nil { // else it is withdrawing its request
					os.Exit(exitUsage)
				}
			}()
		}
		return client.New(connection)
	}
}

func hostList() string {
	hosts := install.Hosts()
	return strings.Join(hosts[:len(hosts)-1], ", ") + " or " + hosts[len(hosts)-1]
}

// rejectHook turns a mistake on the command line into a denial.
func rejectHook(cmd *cobra.Command, mistake error) error {
	return printResponse(cmd, hook.Reject(cmd.Context(), hookInput(), cmd.Flags().Arg(0), mistake))
}

// hookInput does not wait for someone who has typed the command by hand.
func hookInput() io.Reader {
	if isTerminal(os.Stdin) {
		return strings.NewReader("")
	}
	return os.Stdin
}

func printResponse(cmd *cobra.Command, response hook.Response) error {
	if response.Stderr != "" {
		cmd.PrintErrln(printable(response.Stderr))
	}
	if _, err := cmd.OutOrStdout().Write(response.Stdout); err != nil {
		return usageError(err) // its code, unlike 1, blocks the call
	}
	if response.ExitCode != 0 {
		return exitError{code: response.ExitCode}
	}
	return nil
}
