//go:build unix

package runner

import "syscall"

// detached keeps a terminal's signals, and its end, from the process.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
