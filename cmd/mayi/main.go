// Command mayi lets an unattended agent ask a person for approval by mail.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/wire"
)

// Exit codes. A failure that is none of the others exits with exitFailed.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitTimeout     = 3
	exitUnreachable = 4
	exitNotRun      = 126
)

// exitError ends the program with a given code. With a nil cause, nothing more is printed.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }
func (e exitError) Unwrap() error { return e.cause }

func usageError(cause error) error { return exitError{exitUsage, cause} }

func main() { os.Exit(execute()) }

func execute() int {
	root := rootCommand()
	// The process ends with the command. Letting go of the signals first would only delay each hook.
	ctx, _ := signal.NotifyContext(context.Background(), endingSignals(root)...)

	// Cobra reports bad flags and arguments before this hook, and a command's own errors after it.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit, chosen := errors.AsType[exitError](err)
	switch {
	case chosen:
	case !started:
		exit = exitError{exitUsage, fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())}
	default:
		exit = exitError{exitFailed, err}
	}
	if exit.cause != nil {
		fmt.Fprintln(os.Stderr, "mayi:", printable(exit.cause.Error()))
	}
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Suggestion != "" {
		fmt.Fprintln(os.Stderr, printable(refusal.Suggestion))
	}
	return exit.code
}

// endingSignals end a command in good order, so that it withdraws what it has asked.
// The daemon reloads on a hang-up, and a command under nohup ignores one.
func endingSignals(root *cobra.Command) []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if cmd, _, _ := root.Find(os.Args[1:]); cmd.Name() != "serve" && !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}
