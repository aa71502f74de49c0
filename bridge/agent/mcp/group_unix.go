//go:build unix

package mcp

import (
	"os/exec"
	"syscall"
)

// ownGroup makes cancelling kill the command's children too, and keeps them all from the user's terminal.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
