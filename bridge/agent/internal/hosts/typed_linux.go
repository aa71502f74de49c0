package hosts

import (
	"fmt"
	"syscall"
)

// lastTyped is when a process last read from its terminal. Linux notes that once in eight seconds.
func lastTyped(pid int) int64 {
	var terminal syscall.Stat_t
	if syscall.Stat(fmt.Sprintf("/proc/%d/fd/0", pid), &terminal) != nil {
		return 0
	}
	return terminal.Atim.Nano()
}
