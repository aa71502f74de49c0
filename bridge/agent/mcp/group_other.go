//go:build !unix

package mcp

import "os/exec"

// ownGroup has no process groups to use here: cancelling kills the shell alone.
func ownGroup(*exec.Cmd) {}
