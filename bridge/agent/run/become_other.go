//go:build !unix

package run

import (
	"os"
	"os/exec"
)

// Become runs the command, and returns its exit code. The console sends Ctrl-C to both.
func (c Command) Become() (code int, err error) {
	cmd := &exec.Cmd{Path: c.program, Args: c.argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return exitCode(cmd.ProcessState), nil
}
