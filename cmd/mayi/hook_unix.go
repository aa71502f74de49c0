//go:build unix

package main

import (
	"errors"

	"golang.org/x/sys/unix"
)

// awaitNoReader blocks until nobody reads standard output any more. It reports false if that cannot be known.
func awaitNoReader() bool {
	stdout := []unix.PollFd{{Fd: int32(unix.Stdout), Events: unix.POLLHUP}}
	for {
		if _, err := unix.Poll(stdout, -1); !errors.Is(err, unix.EINTR) {
			return stdout[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0
		}
	}
}
