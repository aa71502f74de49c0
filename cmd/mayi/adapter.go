package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/wire"
)

// adapterFlags are those of every command that stands in front of an agent.
type adapterFlags struct {
	daemonFlags
	sessionFlags
	project, task string
	timeout       seconds
	noGoal        bool
}

// register takes the default timeout. Zero leaves it to the daemon.
func (f *adapterFlags) register(cmd *cobra.Command, timeout time.Duration) {
	f.daemonFlags.register(cmd)
	f.sessionFlags.register(cmd)
	cmd.Flags().StringVar(&f.project, "project", "", "the project's `name`, for subjects and rules (default: that of the agent's repository or folder)")
	cmd.Flags().StringVar(&f.task, "task", "", "a `label` to filter requests by")
	usage := "how long a person has to answer, such as 90s or 12h"
	if timeout == 0 {
		usage += " (default: the daemon's)"
	}
	f.timeout = seconds(timeout / time.Second)
	cmd.Flags().Var(&f.timeout, "timeout", usage)
}

// registerGoal is for the commands that know what the user asked of the agent.
func (f *adapterFlags) registerGoal(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.noGoal, "no-goal", false, "keep your prompt out of requests and mail (default: if $MAYI_NO_GOAL is set)")
}

func (f *adapterFlags) withoutGoal() bool { return f.noGoal || os.Getenv("MAYI_NO_GOAL") != "" }

// base is what all of an adapter's requests have in common.
func (f *adapterFlags) base() wire.Request {
	return wire.Request{
		SessionID: f.session(), Tier: f.tier(), ProjectID: f.project, TaskID: f.task,
		TimeoutSeconds: int(f.timeout),
	}
}

// outliveReader makes a write to a closed stdout an error instead of the end of
// the process, which still has requests to withdraw when its host has gone.
func outliveReader() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// exitAsChild gives a proxy the exit code of the program behind it.
func exitAsChild(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		return exitError{exit.ExitCode(), err}
	}
	return err
}
