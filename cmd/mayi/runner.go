package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/runner"
)

// inHome gives a command the runner's folders.
func inHome(run func(cmd *cobra.Command, home runner.Home, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		home, err := runner.FindHome()
		if err != nil {
			return err
		}
		return run(cmd, home, args)
	}
}

// runnerFlags are those of the runner, in the foreground or as a service.
type runnerFlags struct {
	daemonFlags
	atOnce uint8
}

func (f *runnerFlags) register(cmd *cobra.Command) {
	f.daemonFlags.register(cmd)
	cmd.Flags().Uint8Var(&f.atOnce, "at-once", runner.DefaultAtOnce, "how many agents work at a time, while the rest queue")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if f.atOnce == 0 {
			return errors.New("--at-once must be at least 1")
		}
		return cobra.NoArgs(cmd, args)
	}
}

// runnerCommandLine starts a runner that finds the daemon as this command does, wherever it is run from.
func runnerCommandLine(f *daemonFlags) ([]string, error) {
	given, err := f.given()
	if err != nil {
		return nil, err
	}
	program, err := ownPath()
	command := []string{program, "runner"}
	if given.URL != "" {
		command = append(command, "--url", given.URL)
	}
	for _, file := range [][2]string{{"--key-file", f.keyFile}, {"--ca-file", given.CAFile}} {
		if path, err := filepath.Abs(file[1]); file[1] != "" && err == nil {
			command = append(command, file[0], path)
		}
	}
	return command, err
}

func runnerCommand() *cobra.Command {
	var flags runnerFlags
	cmd := &cobra.Command{
		Use:   "runner",
		Short: "Hold this user's agents, in the foreground or as a service",
		Long: `The runner starts agents, reports how they end, and resumes them on a reply. There is one
for each user and machine. 'mayi start' starts it if need be; install it as a service
so that it is back after a reboot.`,
		Example: "  mayi runner install\n  mayi runner --at-once 5",
		RunE: inHome(func(cmd *cobra.Command, home runner.Home, _ []string) error {
			connection, err := flags.agentConfig()
			if err != nil {
				return err
			}
			outliveReader()
			return runner.Run(cmd.Context(), runner.Options{
				Home: home, Daemon: connection, AtOnce: int(flags.atOnce), Version: version(), Log: slog.New(slog.NewTextHandler(os.Stderr, nil)),
			})
		}),
	}
	flags.register(cmd)
	cmd.AddCommand(runnerInstallCommand(), runnerUninstallCommand(), runnerStopCommand())
	return cmd
}

func runnerInstallCommand() *cobra.Command {
	var flags runnerFlags
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Make the runner a service of this user, with systemd or launchd",
		Long: `Makes the runner a service of this user, and starts it. The service gets your PATH, but
no secret from your environment: agents must be signed in by their own means.`,
		Example: "  mayi runner install",
		RunE: inHome(func(cmd *cobra.Command, home runner.Home, _ []string) error {
			if flags.keyFile == "" && os.Getenv("MAYI_KEY") != "" {
				return usageError(errors.New("a service cannot have the key from MAYI_KEY: pass --key-file, or unset it to use the client file"))
			}
			if _, err := flags.agentConfig(); err != nil {
				return err
			}
			command, err := runnerCommandLine(&flags.daemonFlags)
			if err != nil {
				return err
			}
			if err := home.Install(cmd.Context(), append(command, "--at-once", strconv.Itoa(int(flags.atOnce)))); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "The runner is installed and started.")
			if runtime.GOOS == "linux" {
				fmt.Fprintln(cmd.OutOrStdout(), "To keep it running while you are logged out: loginctl enable-linger")
			}
			return nil
		}),
	}
	flags.register(cmd)
	return cmd
}

func runnerUninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "uninstall",
		Short:   "Stop and remove the service; sessions and projects stay",
		Example: "  mayi runner uninstall",
		Args:    cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, home runner.Home, _ []string) error {
			if err := home.Uninstall(); err != nil {
				return err
			}
			return say(cmd, "The service is removed.")
		}),
	}
}

func runnerStopCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "stop",
		Short:   "End the runner and its agents; reports that wait go on waiting",
		Example: "  mayi runner stop",
		Args:    cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, home runner.Home, _ []string) error {
			status, err := home.Stop(cmd.Context())
			if errors.Is(err, runner.ErrAway) {
				return say(cmd, "The runner is not running.")
			} else if err != nil {
				return err
			}
			return say(cmd, "Stopped. Sessions interrupted: %d; kept for the next runner: %d.", status.Working, status.Working+status.Queued+status.Resting)
		}),
	}
}
