//go:build !linux

package child

import "syscall"

// endsWithUs can do nothing here: if this process is killed, the program only sees its input end.
func endsWithUs() *syscall.SysProcAttr { return nil }
