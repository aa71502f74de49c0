package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/runner"
	"github.com/mayi/mayi/config"
)

// setupFlags say how an agent is run, for start and for a listed project.
type setupFlags struct {
	sessionFlags
	agent                       string
	timeout, parkAfter          seconds
	worktree, noGoal, noSandbox bool
	hosts, folders              []string
}

func (f *setupFlags) register(cmd *cobra.Command) {
	f.parkAfter = 5 * 60
	f.registerTier(cmd)
	cmd.Flags().StringVar(&f.agent, "agent", "", "the agent's `name`: "+strings.Join(runner.Agents(), ", ")+" (default $MAYI_AGENT, else the first that is installed)")
	cmd.Flags().Var(&f.timeout, "timeout", "how long a person has to answer a request, such as 12h or 1d (default: the longest that the daemon allows)")
	cmd.Flags().Var(&f.parkAfter, "park-after", "how long the agent waits for an answer before it goes on with other work")
	cmd.Flags().BoolVar(&f.worktree, "worktree", false, "work in a Git worktree and branch of its own, as a task by mail always does")
	cmd.Flags().BoolVar(&f.noGoal, "no-goal", false, "keep your instructions out of requests and mail (default: if $MAYI_NO_GOAL is set)")
	cmd.Flags().BoolVar(&f.noSandbox, "no-sandbox", false, "confine no command, and so ask about each that mayi does not know")
	cmd.Flags().StringSliceVar(&f.hosts, "allow-host", nil, "a `host` that confined commands may reach, beside the package registries; may be repeated")
	cmd.Flags().StringArrayVar(&f.folders, "allow-folder", nil, "a `folder` in which confined commands may write, beside the project; may be repeated")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(runner.Agents(), cobra.ShellCompDirectiveNoFileComp))
}

func (f *setupFlags) setup(cmd *cobra.Command, dir string, agentArgs []string) runner.Setup {
	setup := runner.Setup{
		Dir: dir, Agent: cmp.Or(f.agent, os.Getenv("MAYI_AGENT")), Args: agentArgs, Tier: f.tier(),
		TimeoutSeconds: int(f.timeout), ParkAfterSeconds: int(f.parkAfter), Worktree: f.worktree, NoGoal: f.noGoal || os.Getenv("MAYI_NO_GOAL") != "",
		NoSandbox: f.noSandbox,
	}
	settings, _ := configPath(cmd) // without a folder for settings there are none
	setup.Sandbox.Hosts, setup.Sandbox.Folders, setup.Sandbox.OwnFiles = f.hosts, f.folders, config.OwnFiles(settings)
	if keyFile := cmd.Flag("key-file"); keyFile != nil && keyFile.Changed {
		path, _ := filepath.Abs(keyFile.Value.String())
		setup.Sandbox.OwnFiles = append(setup.Sandbox.OwnFiles, path)
	}
	return setup
}

// tellOfSandbox says so if a setup that wants a sandbox will have none.
func tellOfSandbox(cmd *cobra.Command, setup runner.Setup) {
	if err := setup.CheckSandbox(cmd.Context()); err != nil {
		cmd.PrintErrln(printable(fmt.Sprintf("There is no sandbox, so each command that mayi does not know brings a mail: %v.", err)))
	}
}

// splitAtDash parts a command's own arguments from the agent's.
func splitAtDash(cmd *cobra.Command, args []string) (own, agents []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

func startCommand() *cobra.Command {
	var daemon daemonFlags
	var flags setupFlags
	cmd := &cobra.Command{
		Use:   "start TASK [-- ARGS…]",
		Short: "Run an agent on this project, and steer it by mail",
		Long: `Gives the task to an agent in this folder, prints the session's id, and returns. The agent
runs on without this terminal, and nothing is installed into its settings.

Its requests and its reports come by mail, and a reply goes on with the same conversation
for a week. ARGS go to the agent; with --agent acp they are its whole command.`,
		Example: `  mayi start "upgrade the dependencies and open a pull request"
  mayi start --agent codex --worktree "fix the flaky test"
  mayi start "review the last commit" --tier plan -- --model opus`,
		Args: func(cmd *cobra.Command, args []string) error {
			if own, _ := splitAtDash(cmd, args); len(own) != 1 {
				return errors.New("give the task as one argument, in quotes, and the agent's own arguments after --")
			}
			return runner.CheckTask(args[0])
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			setup, err := flags.setup(cmd, ".", args[1:]).Resolve(cmd.Context())
			if err != nil {
				return usageError(err)
			}
			return startTask(cmd, &daemon, setup, args[0])
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if !strings.HasPrefix(err.Error(), "invalid argument") {
			err = fmt.Errorf("%w\nIf that is the task, put a space before its dash. The agent's own flags go after --", err)
		}
		return err
	})
	daemon.register(cmd)
	flags.register(cmd)
	return cmd
}

func startTask(cmd *cobra.Command, daemon *daemonFlags, setup runner.Setup, task string) error {
	connection, err := daemon.agentConfig()
	if err != nil {
		return err
	}
	if err := runner.CheckDaemon(cmd.Context(), connection, setup); errors.Is(err, runner.ErrNoDaemon) {
		return exitError{exitUnreachable, err}
	} else if err != nil {
		return err
	}
	home, noHome := runner.FindHome()
	launch, err := runnerCommandLine(daemon)
	if err := cmp.Or(noHome, err); err != nil {
		return err
	}
	status, err := home.Start(cmd.Context(), connection, setup, task, launch)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), status.Session)
	tellOfSandbox(cmd, setup)
	if status.Behind {
		cmd.PrintErrf("Queued: it starts when there is room. At work: %d; queued: %d.\n", status.Working, status.Queued)
	}
	cmd.PrintErrf("Its report will come by mail. To watch: mayi sessions log %s --follow\n", status.Session)
	return nil
}
