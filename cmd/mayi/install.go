package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/install"
	"github.com/mayi/mayi/config"
)

func installCommand() *cobra.Command {
	var flags adapterFlags
	var hook install.Hook
	awayAfter := seconds(install.DefaultAwayAfter / time.Second)
	cmd := &cobra.Command{
		Use:   "install HOST",
		Short: "Add mayi's hook to the settings of " + hostList(),
		Long: `Adds 'mayi hook HOST' to your own settings for that host, and changes nothing else in
them. Run it again to change the hook. Flags such as --url and --tier are passed on to it.

mayi then judges every call, reads too. With --follow-up, the agent's last message is
mailed, and your reply is its next instruction.`,
		Example: `  mayi install claude --follow-up --timeout 12h
  mayi install codex`,
		ValidArgs: install.Hosts(),
		Args:      oneHost,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains([]config.Tier{"", config.TierPlan, config.TierWorkspace, config.TierFull}, config.Tier(flags.tierFlag)) {
				return usageError(errors.New("--tier must be plan, workspace or full"))
			}
			hook.Timeout = time.Duration(flags.timeout) * time.Second
			hook.AwayAfter = awayAfter.duration()
			return runInstall(cmd, args[0], hook)
		},
	}
	flags.register(cmd, install.DefaultTimeout)
	flags.registerGoal(cmd)
	cmd.Flags().BoolVar(&hook.EveryCall, "every-call", true, "judge every call; with =false, no reads, and only what the host would ask you if it can ask")
	cmd.Flags().BoolVar(&hook.FollowUp, "follow-up", false, "mail the agent's last message, and go on with the reply")
	cmd.Flags().Var(&awayAfter, "away-after", "how long Claude Code's own prompt, or a finished turn, waits for you at the desk before mail takes over")
	return cmd
}

func runInstall(cmd *cobra.Command, host string, hook install.Hook) (err error) {
	hook.Program, err = ownPath()
	if err != nil {
		return err
	}
	hook.Flags, err = passedFlags(cmd)
	if err != nil {
		return err
	}
	changes, err := install.Install(host, hook)
	printChanges(cmd, changes, err, "The hook is already installed; nothing changed.")
	if err != nil {
		return err
	}
	limits, whose := daemonLimits(cmd)
	if hook.Timeout < limits.MinTimeout || hook.Timeout > limits.MaxTimeout {
		fmt.Fprintf(cmd.OutOrStdout(), "This timeout is outside the daemon's %s. Unless they are widened, every call will be denied.\n", whose)
	}
	fmt.Fprintln(cmd.OutOrStdout(), hook.Interactive(host))
	report := install.Check(host, hook.Program, ".")
	for _, notice := range report.Notices {
		fmt.Fprintln(cmd.OutOrStdout(), notice.Limit, notice.Advice)
	}
	for _, fault := range report.Faults {
		cmd.PrintErrln(printable("Warning: " + fault.Problem + "\n  " + fault.Fix))
	}
	return nil
}

// daemonLimits are the default ones, unless the daemon's settings are on this machine.
func daemonLimits(cmd *cobra.Command) (limits config.Limits, whose string) {
	if settings, err := settingsOf(cmd, config.Load); err == nil {
		return settings.Limits, "[limits]"
	}
	return config.Default().Limits, "default [limits]"
}

func oneHost(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || cobra.OnlyValidArgs(cmd, args) != nil {
		return errors.New("name one host: " + strings.Join(install.Hosts(), ", "))
	}
	return nil
}

// passedFlags are those that were given for the hook's sake. It will run in other folders, so files get absolute paths.
func passedFlags(cmd *cobra.Command) ([]string, error) {
	var passed []string
	for _, name := range []string{"url", "key-file", "ca-file", "session", "tier", "project", "task"} {
		value := cmd.Flag(name).Value.String()
		if value == "" {
			continue
		}
		if strings.HasSuffix(name, "-file") {
			var err error
			value, err = filepath.Abs(value)
			if err != nil {
				return nil, err
			}
		}
		passed = append(passed, "--"+name, value)
	}
	if cmd.Flag("no-goal").Value.String() == "true" {
		passed = append(passed, "--no-goal")
	}
	return passed, nil
}

// ownPath prefers the name on PATH: a package manager's link outlives the version behind it.
func ownPath() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if named, err := exec.LookPath("mayi"); err == nil && filepath.IsAbs(named) {
		running, _ := os.Stat(program)
		if found, err := os.Stat(named); err == nil && os.SameFile(found, running) {
			return named, nil
		}
	}
	return program, nil
}

func printChanges(cmd *cobra.Command, changes []install.Change, err error, ifNone string) {
	if len(changes) == 0 && err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), ifNone)
	}
	for _, change := range changes {
		fmt.Fprintln(cmd.OutOrStdout(), oneLine(change.File))
		for _, line := range change.Lines {
			fmt.Fprintln(cmd.OutOrStdout(), "  "+oneLine(line))
		}
	}
}
