package runner

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps a console's signals, and its end, from the process.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
