package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/cmd/internal/install"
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
			program, err := ownPath()
			if err != nil {
				return err
			}
			passed, err := passedFlags(cmd)
			if err != nil {
				return err
			}
			changes, err := install.Install(args[0], install.Hook{Program: program, Flags: passed, Timeout: time.Duration(flags.timeout) * time.Second, EveryCall: everyCall})
			printChanges(cmd, changes, err, "The hook is already installed; nothing changed.")
			if err == nil {
				for _, fault := range install.Check(args[0], program, ".").Faults {
					cmd.PrintErrln(printable("Warning: " + fault.Problem + "\n  " + fault.Fix))
				}
			}
			return err
		},
	}
	flags.register(cmd, install.DefaultTimeout)
	cmd.Flags().BoolVar(&everyCall, "every-call", false, "judge every call that is not read-only, also where the host would not ask")
	return cmd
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
