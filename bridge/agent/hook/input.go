package hook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/hosts"
)

const (
	// maxInput holds the old and new text of a 1 MiB file at their most escaped, twice, as ZCode sends them.
	maxInput    = 32 << 20
	inputWithin = 10 * time.Second
)

// readCall returns as much of the call as it could decode, even with an error. host may be nil.
func readCall(ctx context.Context, stdin io.Reader, host *hosts.Host) (call hosts.Call, err error) {
	text, err := readInput(ctx, stdin)
	if err == nil {
		call, err = host.Read(bytes.TrimPrefix(text, []byte("\ufeff"))) // PowerShell writes a byte-order mark
	}
	if err != nil {
		return call, fmt.Errorf("reading the call from stdin: %w", err)
	}
	return call, nil
}

func readInput(ctx context.Context, stdin io.Reader) ([]byte, error) {
	type result struct {
		text []byte
		err  error
	}
	read := make(chan result, 1)
	go func() {
		text, err := io.ReadAll(io.LimitReader(stdin, maxInput+1))
		read <- result{text, err}
	}()
	select {
	case got := <-read:
		if len(got.text) > maxInput {
			return nil, fmt.Errorf("it is over %d MiB", maxInput>>20)
		}
		return got.text, got.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(inputWithin):
		return nil, errors.New("it did not end")
	}
}
