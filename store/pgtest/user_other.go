//go:build !linux

package pgtest

import "syscall"

// Outside Linux the server runs as the caller, who must not be root.

func unprivileged() *syscall.SysProcAttr { return nil }

func handOver(string) error { return nil }
