//go:build unix

package main

import (
	"fmt"
	"os"
	"syscall"
)

// become replaces this process with the program, so its signals and its exit status are its own.
func become(program string, argv []string) error {
	return exitError{exitNotRun, fmt.Errorf("starting %s: %w", program, syscall.Exec(program, argv, os.Environ()))}
}
