//go:build unix

package bolt

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// identity is what a program that keeps a file's time of modification cannot keep.
func identity(path string) string {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return fmt.Sprint(stat.Ino, stat.Ctim.Nano(), err)
}
