//go:build !unix

package main

import (
	"errors"
	"os"
	"os/exec"
)

// become runs the program and ends as it does. The console sends Ctrl-C to both.
func become(program string, argv []string) error {
	child := &exec.Cmd{Path: program, Args: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err := child.Run()
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		return exitError{code: exit.ExitCode()}
	} else if err != nil {
		return exitError{exitNotRun, err}
	}
	return nil
}
