//go:build !linux

package hosts

// lastTyped is not known here, so only an answer or a new prompt shows that the person is there.
func lastTyped(int) int64 { return 0 }
