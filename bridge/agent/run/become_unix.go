//go:build unix

package run

import (
	"fmt"
	"os"
	"syscall"
)

// Become replaces this process with the command, so its signals and its exit status are its own.
// It returns only if the command could not be started.
func (c Command) Become() (code int, err error) {
	return 0, fmt.Errorf("starting %s: %w", c.program, syscall.Exec(c.program, c.argv, os.Environ()))
}
