package main

import (
	"io"
	"os"
)

// openInput opens the file of that name or, for "-", stdin, which it leaves open.
func openInput(name string, stdin io.Reader) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(stdin), nil
	}
	return os.Open(name)
}

// readInput stops one byte past the limit, which is enough to have the input refused.
func readInput(name string, stdin io.Reader, limit int64) ([]byte, error) {
	input, err := openInput(name, stdin)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	return io.ReadAll(io.LimitReader(input, limit+1))
}
