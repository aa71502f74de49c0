// Package run runs a command that was approved, and reports how it ended.
package run

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// Command is a program with its arguments. No shell stands in between.
type Command struct {
	// Line is the command as a shell would read it, for the person and the rules.
	Line string

	program string
	argv    []string
}

// Find looks the program up. Do it before asking, so that nobody approves what cannot run.
func Find(argv []string) (Command, error) {
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return Command{}, err
	}
	words := make([]string, len(argv))
	for i, argument := range argv {
		words[i], err = syntax.Quote(argument, syntax.LangBash)
		if err != nil {
			return Command{}, err
		}
	}
	return Command{strings.Join(words, " "), program, argv}, nil
}

// Ask is [client.Client.Ask] with the facts of the request's command, which still hold when it returns a yes.
func Ask(ctx context.Context, daemon *client.Client, request wire.Request) (wire.Approval, error) {
	if request.Command == "" {
		return daemon.Ask(ctx, request)
	}
	return adapt.Decide(ctx, daemon, request)
}

// exitCode is what a shell would give.
func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
