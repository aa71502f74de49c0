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

	"github.com/mayi/mayi/cmd/internal/install"
	"github.com/mayi/mayi/config"
)

func installCommand() *cobra.Command {
	var flags adapterFlags
	var everyCall bool
	cmd := &cobra.Command{
		Use:   "install HOST",
		Short: "Add mayi's hook to the settings of claude, codex, gemini or zcode",
		Long: `Adds 'mayi hook HOST' to your own settings for that host, and changes nothing else in
them. Run it again to change the hook. Flags such as --url and --tier are passed on to it.

Claude Code and Codex then ask by mail whenever they would have asked you. With
--every-call, and always in Gemini CLI and ZCode, mayi judges every call that is not read-only.`,
		Example: `  mayi install claude
  mayi install claude --every-call --timeout 12h`,
		ValidArgs: install.Hosts(),
		Args:      oneHost,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains([]config.Tier{"", config.TierPlan, config.TierWorkspace, config.TierFull}, config.Tier(flags.tierFlag)) {
				return usageError(errors.New("--tier must be plan, workspace or full"))
			}
			return runInstall(cmd, args[0], install.Hook{Timeout: time.Duration(flags.timeout) * time.Second, EveryCall: everyCall})
		},
	}
	flags.register(cmd, install.DefaultTimeout)
	cmd.Flags().BoolVar(&everyCall, "every-call", false, "judge every call that is not read-only, also where the host would not ask")
	return cmd
}

func runInstall(cmd *cobra.Command, host string, hook install.Hook) (err error) {
	if hook.Program, err = ownPath(); err != nil {
		return err
	}
	if hook.Flags, err = passedFlags(cmd); err != nil {
		return err
	}
	changes, err := install.Install(host, hook)
	if printChanges(cmd, changes, err, "The hook is already installed; nothing changed."); err != nil {
		return err
	}
	if limits := config.Default().Limits; hook.Timeout < limits.MinTimeout || hook.Timeout > limits.MaxTimeout {
		fmt.Fprintln(cmd.OutOrStdout(), "This timeout is outside the daemon's default [limits]. Unless they are widened, every call will be denied.")
	}
	for _, fault := range install.Check(host, hook.Program, ".").Faults {
		cmd.PrintErrln(printable("Warning: " + fault.Problem + "\n  " + fault.Fix))
	}
	return nil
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
			if value, err = filepath.Abs(value); err != nil {
				return nil, err
			}
		}
		passed = append(passed, "--"+name, value)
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
