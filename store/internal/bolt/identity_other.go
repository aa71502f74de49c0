//go:build !unix

package bolt

// identity has nothing to add here to a file's size and time.
func identity(string) string { return "" }
